#!/usr/bin/env bash
# Installs what is missing, builds, and runs Flopcast.
#
#   scripts/run.sh              simulates Llama 3 405B on 16,384 H100s
#   scripts/run.sh gui [FILE]   opens the desktop program
#   scripts/run.sh ARGUMENTS    passes them to flopcast
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

program=flopcast
packages=("${build_packages[@]}")
if [[ ${1:-} == gui ]]; then
  shift
  program=flopcast-gui
  packages+=("${gui_packages[@]}")
elif (($# == 0)); then
  set -- simulate "$root/scenarios/llama3-405b-16k.json"
fi

mkdir -p "$root/build"
(
  flock 9  # as when one of these is piped into another
  ensure_packages "${packages[@]}"
  if ! is_configured; then
    configure -DFLOPCAST_TESTS=OFF
  elif [[ ! -x $root/build/bin/$program ]]; then
    configure  # to find what was just installed
  fi
  build "$program"
) 9>"$root/build/run.lock"
exec "$root/build/bin/$program" "$@"
