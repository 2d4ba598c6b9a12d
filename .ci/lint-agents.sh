#!/bin/sh
# Lints all Python in the repository, and the Java, C, C++, Go and Rust of the kits: the samples in
# agents/, the starters that `kalah new` writes, and the tests' drivers. JavaScript is left to
# .ci/browser.sh.
#
# .ci/run calls it with no arguments. It installs what is missing, which needs root on Debian.
set -eu
cd "$(dirname "$0")/.."

missing=
for need in python3:python3 javac:default-jdk-headless gcc:gcc g++:g++ go:golang-go; do
    command -v "${need%%:*}" >/dev/null || missing="$missing ${need#*:}"
done
if [ -n "$missing" ]; then
    apt-get update -q
    # shellcheck disable=SC2086 # one word for each package
    DEBIAN_FRONTEND=noninteractive apt-get install -qy $missing
fi
if ! ruff --version >/dev/null 2>&1 || ! mypy --version >/dev/null 2>&1; then
    linters=$PWD/target/python-linters
    if [ ! -x "$linters/bin/mypy" ]; then
        python3 -m venv "$linters" || { apt-get update -q && apt-get install -qy python3-venv && python3 -m venv --clear "$linters"; }
        "$linters/bin/pip" install -q ruff mypy
    fi
    PATH=$linters/bin:$PATH
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

ruff check --config .config/ruff.toml --no-cache .
ruff format --config .config/ruff.toml --no-cache --check agents src/course/kits tests/bots

# Each kit's board is linted together with each file that takes the student's place.
for bots in agents src/course/kits/starters tests/bots/drivers; do
    echo "Linting the kits with $bots"
    kits=$work/$(basename "$bots")
    cp -R agents "$kits"
    if [ "$bots" != agents ]; then
        for file in python/bot.py java/Bot.java c/bot.c cpp/bot.cpp go/bot.go rust/bot.rs; do
            cp "$bots/${file#*/}" "$kits/$file"
        done
    fi
    case $bots in
        tests/*) ;;
        *) mypy --strict --cache-dir target/mypy "$kits/python" ;;
    esac
    javac -Xlint:all,-options -Werror --release 8 -d "$work" "$kits"/java/*.java
    gcc -std=c99 -pedantic -Wall -Wextra -Werror -O2 -o "$work/bot" "$kits"/c/*.c
    g++ -std=c++17 -pedantic -Wall -Wextra -Werror -fsyntax-only "$kits/cpp/bot.cpp"
    (cd "$kits/go" && go vet . && gofmt -d . >"$work/gofmt" && ! grep . "$work/gofmt")
    rustfmt --edition 2021 --config-path . --style-edition 2024 --check "$kits/rust/bot.rs"
    clippy-driver --edition 2021 -D warnings --emit metadata --out-dir "$work" "$kits/rust/bot.rs"
done

echo "Linting the kits for a student's own rules"
kits=src/course/kits/own-rules
mypy --strict --cache-dir target/mypy "$kits/python"
javac -Xlint:all,-options -Werror --release 8 -d "$work" "$kits"/java/*.java
gcc -std=c99 -pedantic -Wall -Wextra -Werror -O2 -o "$work/bot" "$kits/c/bot.c"
g++ -std=c++17 -pedantic -Wall -Wextra -Werror -fsyntax-only "$kits/cpp/bot.cpp"
(cd "$kits/go" && go vet . && gofmt -d . >"$work/gofmt" && ! grep . "$work/gofmt")
rustfmt --edition 2021 --config-path . --style-edition 2024 --check "$kits/rust/bot.rs"
clippy-driver --edition 2021 -D warnings --emit metadata --out-dir "$work" "$kits/rust/bot.rs"

# Any other Python that is shipped.
others=$(find src benches -name '*.py' ! -path 'src/course/kits/*' 2>/dev/null || true)
for file in $others; do
    mypy --disallow-untyped-defs --cache-dir target/mypy "$file"
done
