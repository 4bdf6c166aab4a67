#!/usr/bin/env bash
# scripts/sanitize.sh asan   runs every test under ASan and UBSan
# scripts/sanitize.sh tsan   runs the studies, which are what uses several threads, under TSan
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
cd "$root"

preset=${1:-}
case $preset in
  asan) target=all tests=(ctest --preset asan --parallel "$jobs" --timeout 3600) ;;
  tsan) target=study_tests tests=(build-tsan/bin/study_tests '~[properties]') ;;
  *) echo "Usage: scripts/sanitize.sh asan|tsan" >&2 && exit 2 ;;
esac

ensure_packages "${build_packages[@]}" "${gui_packages[@]}" "${test_packages[@]}"
cmake --preset "$preset"
cmake --build --preset "$preset" --parallel "$jobs" --target "$target"
# Older sanitizer runtimes cannot start under the address randomization of newer kernels.
setarch -R "${tests[@]}"
