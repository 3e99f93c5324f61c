#!/usr/bin/env bash
# try-package.sh BUILD PROJECT [CMAKE OPTION...]
# Installs BUILD, relocates the installation, then builds and tests PROJECT against it.
set -euo pipefail
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT

cmake --install "$1" --prefix "$temporary_directory/original" >/dev/null
mv "$temporary_directory/original" "$temporary_directory/relocated"
cmake -S "$2" -B "$temporary_directory/build" -DCMAKE_PREFIX_PATH="$temporary_directory/relocated" --no-warn-unused-cli "${@:3}"
cmake --build "$temporary_directory/build"
ctest --test-dir "$temporary_directory/build" --output-on-failure --no-tests=error
