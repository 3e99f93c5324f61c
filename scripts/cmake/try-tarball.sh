#!/usr/bin/env bash
# try-tarball.sh BUILD
# Builds the tarball, and runs it in an otherwise empty chroot. Exits with 77 (skipped) if chroot is not permitted.
set -euo pipefail
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT

root_prefix=()
((EUID == 0)) || root_prefix=(unshare --map-root-user)
PATH=$PATH:/usr/sbin
"${root_prefix[@]}" chroot / true || exit 77

cpack --config "$1/CPackConfig.cmake" -G TGZ -B "$temporary_directory" >/dev/null
mkdir "$temporary_directory/root"
tar -x -f "$temporary_directory"/*.tar.gz -C "$temporary_directory/root" --strip-components=1
"${root_prefix[@]}" chroot "$temporary_directory/root" /bin/pooltune recommend --wait 1ms --sizes 1..2 | grep 'tasks/s'
