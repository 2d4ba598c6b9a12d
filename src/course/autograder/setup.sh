#!/usr/bin/env bash
# Gradescope runs this once, as root, while it builds the autograder's image.
set -euo pipefail

missing=()
for package in @PACKAGES@; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
done
if [ ${#missing[@]} -gt 0 ]; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
fi

# If kalah cannot run on this base image, the build fails now, and no student's submission later.
kalah="$(dirname "$0")/kalah"
[ -f "$kalah" ] || kalah="$(dirname "$0")/source/kalah"
chmod +x "$kalah"
"$kalah" --version
