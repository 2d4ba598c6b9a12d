#!/bin/sh
# Installs Caddy and curl if they are missing, for the ladder's test behind a proxy.
set -eu

if ! command -v caddy >/dev/null || ! command -v curl >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends caddy curl
fi
