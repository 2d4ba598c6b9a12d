#!/bin/sh
# Installs the languages that have no kit, as root on Debian 12, and pip for the tests of libraries.
# `.ci/run` calls it with no arguments. Kotlin and .NET take too long, so their tests are ignored.
set -eu

missing=
for need in mcs:mono-mcs tsc:node-typescript ghc:ghc swipl:swi-prolog-core /usr/bin/pip3:python3-pip; do
    command -v "${need%%:*}" >/dev/null || missing="$missing ${need#*:}"
done
if [ -n "$missing" ]; then
    apt-get update -qq
    # shellcheck disable=SC2086 # one word for each package
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
fi
