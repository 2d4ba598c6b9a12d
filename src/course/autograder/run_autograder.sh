#!/usr/bin/env bash
# Gradescope copies this to /autograder, and runs it as root for each submission.
# setup.sh runs it with --try-kit LANGUAGE, to play a starter kit in the same way.
set -euo pipefail
cd "$(dirname "$0")"
[ -d source ] || cd ..
export PATH="$PATH:/usr/local/bin"

if [ $# -eq 0 ]; then
  mkdir -p results submission
  chmod go-w .
  chmod 700 results source
  echo '{"score": 0, "output": "The autograder stopped before it had a result. Submit again, and tell the course staff if it happens twice."}' > results/results.json
fi

# kalah gives up root before it builds or starts a bot, so it works from a folder that all can read.
umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R source "$work/bundle"
chmod -R a+rX "$work"
chmod a+x "$work/bundle/kalah"
mkdir -m 1777 "$work/home"

autograder() {
  HOME="$work/home" KALAH_CACHE="$work/home/cache" "$work/bundle/kalah" autograder --bundle "$work/bundle" "$@"
}

if [ $# -eq 0 ]; then
  autograder --score "$PWD/submission" > results/draft.json
  mv results/draft.json results/results.json
else
  autograder "$@"
fi
