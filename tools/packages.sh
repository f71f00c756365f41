# shellcheck shell=bash
# The packages that each script needs. Sourced by the scripts in tools/.

build_packages=(
  g++ cmake ninja-build tzdata
  libabsl-dev libboost-dev libboost-filesystem-dev libcli11-dev libmd-dev libutf8proc-dev
  libutfcpp-dev libyaml-cpp-dev libyaml-dev nlohmann-json3-dev
)
test_packages=(
  ccache mold git jq busybox chromium openssl libgmock-dev libgtest-dev librapidcheck-dev libre2-dev
  apache2-utils docker-registry pre-commit skopeo
  python3 python3-croniter python3-jsonschema python3-pytest python3-pytest-xdist python3-yaml
)
packaging_packages=(dpkg-dev file fish groff-base zsh)
lint_packages=(
  clang clang-format clang-tidy git libgmock-dev libgtest-dev librapidcheck-dev libre2-dev mypy
  shellcheck
)
fuzz_packages=(clang libclang-rt-dev llvm)
sandbox_packages=(bubblewrap curl iproute2 mount util-linux)
fresh_packages=(debootstrap git procps)
run_packages=(git tzdata)

# Debian has no Kubernetes control plane and no actionlint, so these come from conda-forge.
cluster_programs=(
  etcd kube-apiserver kube-scheduler kube-controller-manager kubectl kyverno argo actionlint
)
cluster_packages=(
  kubernetes-server=1.34 kubernetes-client=1.34 etcd kyverno-cli=1.17 argo-cli=4.0 actionlint
)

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

need_run_packages() { install_missing "${run_packages[@]}"; }
need_build_packages() { install_missing "${build_packages[@]}"; }
need_test_packages() { install_missing "${build_packages[@]}" "${test_packages[@]}"; }
need_packaging_packages() { install_missing "${packaging_packages[@]}"; }
need_fuzz_packages() { install_missing "${build_packages[@]}" "${fuzz_packages[@]}"; }
need_fresh_packages() { install_missing "${fresh_packages[@]}"; }
need_lint_packages() { install_missing "${build_packages[@]}" "${lint_packages[@]}"; }
need_all_packages() {
  install_missing "${build_packages[@]}" "${test_packages[@]}" "${packaging_packages[@]}" \
    "${lint_packages[@]}" "${fuzz_packages[@]}" "${sandbox_packages[@]}"
}

# What the test cluster runs pods with. Debian keeps zic where only root's PATH looks.
need_sandbox_packages() {
  install_missing "${sandbox_packages[@]}"
  export PATH=$PATH:/usr/sbin
}

missing_cluster_programs() {
  local program
  for program in "${cluster_programs[@]}"; do
    command -v "$program" >/dev/null || echo "$program"
  done
}

# Unless PATH has every cluster program, puts DIR/bin first on it, installing them there if need be.
need_cluster_programs() {
  local prefix=$1 missing
  [[ -n $(missing_cluster_programs) ]] || return 0
  export PATH=$prefix/bin:$PATH
  missing=$(missing_cluster_programs)
  [[ -n $missing ]] || return 0
  install_from_conda "$prefix" "$missing" "${cluster_packages[@]}"
}

# Unless PATH has spark-submit, puts DIR/bin last on it, installing Spark there if need be. Call it
# after the build: DIR has its own Abseil, which CMake would find.
need_spark() {
  local prefix=$1
  command -v java >/dev/null || install_missing default-jre-headless
  export PATH=$PATH:$prefix/bin
  command -v spark-submit >/dev/null || install_from_conda "$prefix" spark-submit pyspark=3.5
}

# Unless PATH has it, puts DIR/bin last on it, installing ruff there if need be.
need_ruff() {
  local prefix=$1
  export PATH=$PATH:$prefix/bin
  command -v ruff >/dev/null || install_from_conda "$prefix" ruff ruff=0.16
}

# Usage: install_from_conda DIR MISSING_PROGRAMS PACKAGE...
install_from_conda() {
  local prefix=$1 missing=$2
  shift 2
  if ! command -v micromamba >/dev/null; then
    echo "Not on PATH: ${missing//$'\n'/ }" >&2
    echo "Install them, or install micromamba, which gets conda-forge's $*" >&2
    return 1
  fi
  echo "Installing in $prefix: $*" >&2
  # A prefix from an earlier run may lack only a program that was added since.
  local verb=create
  [[ ! -d $prefix/conda-meta ]] || verb=install
  micromamba "$verb" -y -p "$prefix" -c conda-forge --quiet "$@" </dev/null >&2
}
