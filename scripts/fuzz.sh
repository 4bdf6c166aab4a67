#!/usr/bin/env bash
# scripts/fuzz.sh [SECONDS [NAME...]] runs each fuzz/NAME.cpp under ASan and UBSan, for two minutes by default.
# An input that fails is left in build-fuzz/. Once it is mended, keep it in fuzz/inputs/NAME/, which the tests replay.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
cd "$root"

seconds=${1:-120}
names=("${@:2}")
((${#names[@]} > 0)) || mapfile -t names < <(basename -s .cpp fuzz/*.cpp)

ensure_packages "${build_packages[@]}" "${fuzz_packages[@]}"
cmake --preset fuzz
cmake --build --preset fuzz --parallel "$jobs" --target "${names[@]/#/fuzz_}"
for name in "${names[@]}"; do
  mkdir -p "build-fuzz/corpus/$name"
  "build-fuzz/bin/fuzz_$name" "build-fuzz/corpus/$name" "fuzz/inputs/$name" -max_total_time="$seconds" -timeout=10 \
    -max_len=4096 -verbosity=0 -print_final_stats=1 -artifact_prefix="build-fuzz/$name-"
done
