# shellcheck shell=bash
# Sourced by the other scripts: where the project is, and the Debian packages that it needs.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. The build needs the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing Debian packages: ${missing[*]}" >&2
  # Standard input and output belong to the program that is about to be profiled.
  "${as_root[@]}" apt-get update -qq </dev/null >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" \
    </dev/null >&2
}

build_packages=(
  cmake dpkg-dev file g++ ninja-build pkg-config
  libcli11-dev libexpected-dev libfmt-dev libprotozero-dev libsqlite3-dev libxml2-dev libzip-dev libzstd-dev
  libcurl4-openssl-dev libyaml-dev llvm-19-dev nlohmann-json3-dev robin-map-dev zlib1g-dev xdg-utils
)
# Debian's own would conflict with a Node.js from elsewhere.
command -v node >/dev/null || build_packages+=(nodejs)
command -v npm >/dev/null || build_packages+=(npm)

# The web page's libraries and tools. npm leaves a copy of the lock file that it last installed.
install_web_packages() {
  [[ $root/web/node_modules/.package-lock.json -nt $root/web/package-lock.json ]] ||
    (cd "$root/web" && npm ci --include=dev </dev/null >&2)
}

install_for_building() {
  install_packages "${build_packages[@]}"
  install_web_packages
}

install_for_development() {
  local packages=(
    # Tests, and the compilers and real programs that they run.
    libgmock-dev libgtest-dev librapidcheck-dev clang-19 lld-19 llvm-19 sqlite3 xz-utils zip zstd
    libclang-rt-19-dev libjemalloc2 libtcmalloc-minimal4 liburing-dev chromium fonts-dejavu-core
    debuginfod iproute2 golang-1.19-go libxml2-utils make protobuf-compiler valgrind
    # Linters.
    clang-format-19 clang-tidy-19 git shellcheck
    # Benchmarks.
    heaptrack jq linux-perf python3 redis-tools time uftrace unzip
  )
  command -v rustc >/dev/null || packages+=(rustc)
  command -v cargo >/dev/null || packages+=(cargo)
  install_packages "${build_packages[@]}" "${packages[@]}"
  install_web_packages
}

# Builds build/tarry and the example, and says nothing if they are up to date.
build_tarry() (
  cd "$root" || exit
  exec </dev/null >&2
  [[ -f build/build.ninja ]] || cmake --preset default --log-level=WARNING
  cmake --build --preset default | sed -u '/^ninja: no work to do/d; /Re-checking globbed directories/d'
)
