# shellcheck shell=bash disable=SC2034
# Sourced by the other scripts: what to install, and how to build. It prints only to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Debian's and Ubuntu's names. Where releases differ, "a|b" means whichever exists.
build_packages=(g++ cmake ninja-build libboost-graph-dev libboost-program-options-dev libeigen3-dev nlohmann-json3-dev
  libfmt-dev libhowardhinnant-date-dev libicu-dev libpugixml-dev libtbb-dev libxlsxwriter-dev
  libyaml-cpp-dev libzip-dev)
gui_packages=(qt6-base-dev 'qt6-charts-dev|libqt6charts6-dev' 'libqt6opengl6-dev|qt6-base-dev' libgl-dev qt6-qpa-plugins
  fonts-dejavu-core)
python_packages=(python3-dev pybind11-dev)
test_packages=('libcatch2-dev|catch2' libreoffice-calc python3-openpyxl python3-pandas python3-yaml slurmctld slurm-client
  "${python_packages[@]}")
lint_packages=(clang-format-19 clang-tidy-19 shellcheck)
fuzz_packages=(clang-19 libclang-rt-19-dev)

is_installed() {
  local name
  for name in ${1//|/ }; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] && return 0
  done
  return 1
}

# The first of a package's names that apt can install; failing that the first, for apt to report.
available_name() {
  local name
  for name in ${1//|/ }; do
    if [[ $(LC_ALL=C apt-cache policy "$name") == *"Candidate: "[0-9]* ]]; then
      echo "$name"
      return
    fi
  done
  echo "${1%%|*}"
}

install_with_apt() {
  local package names=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  echo "Installing ${*%%|*}"
  "${apt[@]}" update || true  # one unreachable repository need not stop the rest
  for package; do names+=("$(available_name "$package")"); done
  "${apt[@]}" install -y --no-install-recommends "${names[@]}"
}

# Where it cannot install, it says what is needed and goes on: the packages may be there under other names.
ensure_packages() {
  local package missing=()
  for package; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0
  if command -v apt-get >/dev/null && { ((EUID == 0)) || command -v sudo >/dev/null; }; then
    install_with_apt "${missing[@]}" && return 0
  fi
  echo "Flopcast needs these packages (as Debian names them). If the build fails, install them: ${missing[*]%%|*}"
} >&2 </dev/null

# Arguments go to CMake.
configure() {
  local generator=()
  if [[ ! -f $root/build/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
  cmake -S "$root" -B "$root/build" "${generator[@]}" -DCMAKE_BUILD_TYPE=Release --log-level=WARNING "$@"
} >&2 </dev/null

is_configured() { [[ -f $root/build/build.ninja || -f $root/build/Makefile ]]; }

jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

build() { cmake --build "$root/build" --parallel "$jobs" --target "$@"; } >&2 </dev/null
