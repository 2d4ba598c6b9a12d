#!/usr/bin/env bash
# Gradescope runs this once, as root, while it builds the autograder's image.
set -euo pipefail

languages=(@LANGUAGES@)
# Ubuntu 22.04's own Node and Rust are too old for the kits, so these come from their makers.
node_release=v22.11.0
rust_release=1.85.0

bundle=$(cd "$(dirname "$0")" && pwd)
[ -f "$bundle/kalah" ] || bundle=$bundle/source
export PATH="$PATH:/usr/local/bin"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Whether a command prints a version that is at least $1.
is_at_least() {
  local wanted=$1 found
  shift
  found=$("$@" 2>&1) || return 1
  [[ $found =~ [0-9]+(\.[0-9]+)* ]] && printf '%s\n' "$wanted" "${BASH_REMATCH[0]}" | sort -V -C
}

# Installs the first of these packages that the image's archive has.
install_package() {
  [ -f "$work/updated" ] || { apt-get update; touch "$work/updated"; }
  local package
  for package in "$@"; do
    apt-cache show "$package" > /dev/null 2>&1 && break
  done
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$package"
}

# Fetches $1/$2 into the work folder, and checks it against the checksums in $1/$3.
download() {
  command -v curl > /dev/null || install_package curl
  [ -f /etc/ssl/certs/ca-certificates.crt ] || install_package ca-certificates
  curl -fsSL --retry 3 -o "$work/$2" "$1/$2"
  curl -fsSL --retry 3 "$1/$3" | grep -F " $2" | (cd "$work" && sha256sum -c -)
}

install_node() {
  local name=node-$node_release-linux-x64
  download "https://nodejs.org/dist/$node_release" "$name.tar.gz" SHASUMS256.txt
  tar -xzf "$work/$name.tar.gz" -C /usr/local --strip-components=1 --no-same-owner "$name/bin/node"
}

install_rust() {
  local name=rust-$rust_release-x86_64-unknown-linux-gnu
  download https://static.rust-lang.org/dist "$name.tar.gz" "$name.tar.gz.sha256"
  tar -xzf "$work/$name.tar.gz" -C "$work" --no-same-owner
  "$work/$name/install.sh" --prefix=/usr/local --components=rustc,cargo,rust-std-x86_64-unknown-linux-gnu
}

install_compilers() {
  type cc c++ make > /dev/null 2>&1 || install_package build-essential
}

install_java() {
  # An older JDK runs the kit, but not the records and switches that students have learnt.
  is_at_least 17 javac -version || install_package openjdk-{21,17}-jdk-headless default-jdk-headless
}

# If anything cannot run on this image, the build fails now, and no student's submission later.
chmod +x "$bundle/kalah"
"$bundle/kalah" --version

for language in "${languages[@]}"; do
  case $language in
    python) is_at_least 3.8 python3 --version || install_package python3 ;;
    java) install_java ;;
    javascript) is_at_least 16 node --version || install_node ;;
    c | cpp) install_compilers ;;
    go) is_at_least 1.18 go version || install_package golang-go ;;
    rust)
      install_compilers
      is_at_least 1.81 rustc --version || install_rust
      ;;
    csharp) type dotnet > /dev/null 2>&1 || type mcs > /dev/null 2>&1 || install_package dotnet-sdk-8.0 mono-mcs ;;
    kotlin)
      install_java
      type kotlinc > /dev/null 2>&1 || install_package kotlin
      ;;
    typescript)
      is_at_least 16 node --version || install_node
      type tsc > /dev/null 2>&1 || install_package node-typescript
      ;;
    haskell) type ghc > /dev/null 2>&1 || install_package ghc ;;
    prolog) type swipl > /dev/null 2>&1 || install_package swi-prolog-core ;;
  esac
done

# Only wheels are taken, since installing one runs no code.
libraries=$bundle/bots/libraries
if [ -f "$libraries/requirements.txt" ]; then
  python3 -m pip --version > /dev/null 2>&1 || install_package python3-pip
  mkdir -p "$libraries/python"
  python3 -m pip install --quiet --only-binary :all: --target "$libraries/python" -r "$libraries/requirements.txt"
fi

for language in "${languages[@]}"; do
  case $language in
    csharp | kotlin | typescript | haskell | prolog) ;; # These have no kit.
    *) bash "$bundle/run_autograder" --try-kit "$language" ;;
  esac
done
