# shellcheck shell=bash
# Argo's controller and executor, for tests/cluster/live. Sourced after packages.sh.

# Puts the programs that MODULE/go.mod pins first on PATH, building them if need be. The build takes
# minutes, so it is kept in the user's cache, where every checkout finds it.
need_argo() {
  local module=$1 cache=${XDG_CACHE_HOME:-$HOME/.cache}/tronc key
  key=$(cat "$module"/go.{mod,sum} | sha256sum)
  local prefix=$cache/argo-${key:0:16}
  [[ -d $prefix ]] || build_argo "$module" "$prefix" "$cache/go"
  export PATH=$prefix/bin:$PATH
}

# Usage: build_argo MODULE DIR GO_DIR
# Writes DIR/bin and DIR/manifests, or nothing. Unless PATH has Go, installs it in GO_DIR.
build_argo() (
  local module=$1 prefix=$2 go_prefix=$3 argo=github.com/argoproj/argo-workflows/v4
  exec </dev/null >&2
  PATH=$PATH:$go_prefix/bin
  command -v go >/dev/null || install_from_conda "$go_prefix" go go-nocgo=1.26

  echo "Building Argo's controller and executor in $prefix"
  mkdir -p "${prefix%/*}"
  work=$(mktemp -d "$prefix.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  cp "$module"/go.{mod,sum} "$work"
  cd "$work" || exit
  export CGO_ENABLED=0 GOWORK=off

  # One of the executor's files is a symbolic link, and a Go module cannot hold those.
  go mod vendor
  ln -sf signal_darwin.go "vendor/$argo/workflow/executor/osspecific/signal_linux.go"
  go build -mod=vendor -trimpath -ldflags=-s -o built/bin/ tool
  cp -r --no-preserve=mode "$(go list -mod=readonly -m -f '{{.Dir}}' "$argo")/manifests" built
  # Another checkout may have finished first.
  [[ -d $prefix ]] || mv -T built "$prefix"
)
