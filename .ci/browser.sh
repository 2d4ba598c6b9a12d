#!/bin/sh
# Installs the browsers and the npm packages that are missing, lints and type-checks all JavaScript,
# and checks that the page's bundle is up to date. `.ci/run` calls it without arguments before
# `cargo test`, which runs the browser tests.
set -eu
cd "$(dirname "$0")/../.config"

missing=
command -v chromium >/dev/null || [ -n "${CHROMIUM:-}" ] || missing="chromium fonts-liberation"
command -v firefox >/dev/null || [ -n "${FIREFOX:-}" ] || missing="$missing firefox-esr"
command -v npm >/dev/null || missing="$missing nodejs npm"
if [ -n "$missing" ]; then
    apt-get update -qq
    # shellcheck disable=SC2086 # one word for each package
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
fi

if ! cmp -s package-lock.json node_modules/.installed-lock.json; then
    npm ci --no-audit --no-fund --ignore-scripts
    cp package-lock.json node_modules/.installed-lock.json
fi

npm run --silent lint
