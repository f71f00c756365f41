# shellcheck shell=bash
# Sourced by the scripts in tools/, which first set $root to the repository.

# Brings a CMake preset up to date. Writes only to standard error, and nothing if it already is.
build_preset() (
  local preset=$1 directory=build/$1
  [[ $preset != release ]] || directory=build
  cd "${root:?}" || exit
  exec </dev/null >&2

  # Ninja notices every change but one to the presets.
  if [[ ! $directory/build.ninja -nt CMakePresets.json ]]; then
    cmake --preset "$preset" --log-level=WARNING >/dev/null || exit
  fi
  # One job a core, because each compiler can take a gigabyte.
  cmake --build --preset "$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" |
    sed -u -E '/Re-checking globbed directories|^ninja: no work to do/d'
)
