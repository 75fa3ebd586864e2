#!/bin/sh
# Some tests use real programs, and are skipped without them.

# A browser for the report, and Go.
system_programs() {
    missing=
    command -v chromium >/dev/null || command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null ||
        missing=chromium
    command -v go >/dev/null || missing="$missing golang-go"
    [ -z "$missing" ] && return
    [ "$(id -u)" = 0 ] || root="sudo -n"
    { command -v apt-get && $root apt-get update -qq && $root apt-get install -y -qq $missing; } >/dev/null ||
        echo "Could not install $missing, so the tests that need it are skipped." >&2
}

# JavaScript's test runners and compilers, in versions that run on Node 20.
node_programs() {
    packages="jest@30.5.2 mocha@12.0.3 vite@7.3.8 vitest@4.1.12 @vitest/coverage-v8@4.1.12"
    packages="$packages typescript@5.9.3 tsx@4.23.18 @babel/plugin-transform-modules-commonjs@7.29.17"
    folder="$(dirname "$0")/../.node"
    [ "$(cat "$folder/installed" 2>/dev/null)" = "$packages" ] && return
    mkdir -p "$folder"
    if npm install --prefix "$folder" --no-save --no-package-lock --no-audit --no-fund --ignore-scripts $packages; then
        echo "$packages" >"$folder/installed"
    else
        echo "Could not install $packages, so the tests that need them are skipped." >&2
    fi
}

system_programs
node_programs
