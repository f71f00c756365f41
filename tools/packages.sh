# shellcheck shell=bash
# The Debian packages that each script needs. Sourced by the scripts in tools/.

build_packages=(
  g++ cmake ninja-build tzdata
  libabsl-dev libboost-dev libcli11-dev libmd-dev libyaml-cpp-dev libyaml-dev nlohmann-json3-dev
)
test_packages=(
  ccache mold git busybox chromium libgmock-dev libgtest-dev librapidcheck-dev
  python3 python3-croniter python3-jsonschema python3-pytest python3-yaml
)
lint_packages=(
  clang clang-format clang-tidy git libgmock-dev libgtest-dev librapidcheck-dev mypy shellcheck
)
fuzz_packages=(clang libclang-rt-dev llvm)

# Installs those of the named packages that are missing. Writes only to standard error.
install_missing() {
  # Elsewhere the packages have other names, and CMake says which one it lacks.
  command -v dpkg-query >/dev/null || return 0

  local installed package missing=() as_root=()
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n')
  for package in "$@"; do
    [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing missing packages: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq </dev/null >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

need_build_packages() { install_missing "${build_packages[@]}"; }
need_test_packages() { install_missing "${build_packages[@]}" "${test_packages[@]}"; }
need_fuzz_packages() { install_missing "${build_packages[@]}" "${fuzz_packages[@]}"; }
need_lint_packages() { install_missing "${build_packages[@]}" "${lint_packages[@]}"; }
