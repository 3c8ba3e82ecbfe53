#!/bin/sh
# Installs Chromium and Node.js from the system's packages, if they are missing. With the argument `firefox`, also
# Firefox, which only the tests use, and the screen and the renderer that give it WebGL without a GPU.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

missing=""
has npm || missing="npm"
browser=""
for name in "${LIMNER_BROWSER:-}" chromium-headless-shell chrome-headless-shell chromium chromium-browser google-chrome; do
    if [ -n "$name" ] && has "$name"; then browser=$name; fi
done
[ -n "$browser" ] || missing="$missing chromium-headless-shell"
if [ "${1:-}" = firefox ]; then
    has firefox-esr || has firefox || missing="$missing firefox-esr"
    has xvfb-run || missing="$missing xvfb xauth"
    /sbin/ldconfig -p | grep -q libEGL_mesa || missing="$missing libegl1 libgl1 libgl1-mesa-dri"
fi
[ -n "$missing" ] || exit 0

root=""
[ "$(id -u)" = 0 ] || root=sudo
if has apt-get && $root apt-get update -qq; then
    # shellcheck disable=SC2086
    $root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing && exit 0
fi
echo "Could not install:$missing. Install them yourself, with Node.js 18 or later; LIMNER_BROWSER may name Chromium's path." >&2
echo "Where Chromium is not packaged, as on Ubuntu: npx @puppeteer/browsers install chrome-headless-shell@stable" >&2
exit 1
