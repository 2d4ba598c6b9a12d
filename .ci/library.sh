#!/usr/bin/env bash
# Checks that the library builds without the program's dependencies, as a Rust bot would use it.
set -euo pipefail
cd "$(dirname "$0")/.."

crates=$(cargo tree --locked --no-default-features --target all --edges no-dev --prefix none)
if grep -E '^(tokio|axum|clap|zip) ' <<<"$crates"; then
    echo "the library must not depend on the crates above" >&2
    exit 1
fi
# A crate that this calls unused belongs in the `cli` feature of Cargo.toml.
cargo rustc --locked --profile check --lib --no-default-features -- -D warnings -D unused-crate-dependencies
