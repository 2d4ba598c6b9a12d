#!/usr/bin/env bash
# Type-checks and lints all code, tests included, for macOS and Windows.
#
# .ci/run calls it with no arguments. It uses rustup's targets if both are installed. Otherwise it
# installs a toolchain from conda-forge, once, into KALAH_CI_TOOLS (default: ~/.cache/kalah-ci).
set -euo pipefail
cd "$(dirname "$0")/.."

targets=(aarch64-apple-darwin x86_64-pc-windows-msvc)
toolchain=${KALAH_CI_TOOLS:-$HOME/.cache/kalah-ci}/rust-cross

has_targets() {
    local target
    for target in "${targets[@]}"; do
        [ -d "$1/lib/rustlib/$target" ] || return 1
    done
}

if ! has_targets "$(rustc --print sysroot)"; then
    if ! has_targets "$toolchain"; then
        if ! command -v micromamba >/dev/null; then
            echo "run: rustup target add ${targets[*]}   (or install micromamba)" >&2
            exit 1
        fi
        micromamba create --quiet --yes --prefix "$toolchain" --channel conda-forge \
            rust=1.96.0 "${targets[@]/#/rust-std-}"
    fi
    # Another compiler gets its own build folder, and links build scripts with the system's cc.
    export PATH=$toolchain/bin:$PATH
    export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/cross
    export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
fi

# Nothing is linked, and this machine has no C compiler for those systems, so SQLite is not compiled.
export LIBSQLITE3_SYS_USE_PKG_CONFIG=1

status=0
for target in "${targets[@]}"; do
    echo "checking $target" >&2
    cargo clippy --locked --keep-going --all-targets --target "$target" "$@" -- -D warnings || status=1
done
exit $status
