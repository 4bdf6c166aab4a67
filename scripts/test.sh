#!/usr/bin/env bash
# Installs what is missing, builds everything and runs all the tests. Arguments go to CTest, such as -R cli.
# FLOPCAST_WERROR=ON makes warnings errors.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

ensure_packages "${build_packages[@]}" "${gui_packages[@]}" "${test_packages[@]}"
configure -DFLOPCAST_TESTS=ON -DFLOPCAST_PYTHON=REQUIRED -DFLOPCAST_WERROR="${FLOPCAST_WERROR:-OFF}"
build all
ctest --test-dir "$root/build" --parallel "$jobs" --output-on-failure --no-tests=error "$@"
