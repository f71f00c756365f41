# How a directory of sources becomes a target.

# Stands in where CMake wants a source file and there is none.
set(TRONC_EMPTY_SOURCE ${TRONC_GENERATED_DIR}/empty.cc)
file(CONFIGURE OUTPUT ${TRONC_EMPTY_SOURCE} CONTENT "")

# None of the project's own headers, so that editing one rebuilds only the files that use it.
set(TRONC_COMMON_HEADERS
  <algorithm> <array> <functional> <map> <memory> <memory_resource> <mutex> <optional> <span>
  <string> <variant> <vector>
  <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h>
  <absl/functional/function_ref.h> <absl/status/statusor.h> <absl/strings/ascii.h>
  <absl/strings/match.h> <absl/strings/str_cat.h> <absl/strings/str_format.h>
  <absl/strings/str_join.h> <absl/strings/str_split.h> <absl/time/time.h>)

if(TRONC_PRECOMPILE)
  add_library(tronc_headers OBJECT ${TRONC_EMPTY_SOURCE})
  target_link_libraries(tronc_headers PRIVATE tronc_options)
  target_precompile_headers(tronc_headers PRIVATE ${TRONC_COMMON_HEADERS})
endif()

# Gives a target every .cc file below `directory`, except those listed after it. A unity build makes
# one batch of each directory. Without optimisation, and in clang-tidy, a batch's time goes mostly to
# library headers, so there a batch takes in the directories below it too. File-local names must
# therefore differ within each folder of a layer, such as compiler/diff or tools/cli.
function(tronc_add_sources target directory)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
    ${CMAKE_CURRENT_SOURCE_DIR}/${directory}/*.cc)
  list(REMOVE_ITEM sources ${ARGN} "")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    if(CMAKE_BUILD_TYPE STREQUAL Debug)
      string(REGEX REPLACE "/.*" "" folder "${folder}")
    endif()
    string(MAKE_C_IDENTIFIER "${target}/${folder}" batch)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${batch})
  endforeach()
  if(NOT sources)
    set(sources ${TRONC_EMPTY_SOURCE})
  endif()
  target_sources(${target} PRIVATE ${sources})
  target_link_libraries(${target} PRIVATE tronc_options)
  set_target_properties(${target} PROPERTIES UNITY_BUILD "${TRONC_UNITY}" UNITY_BUILD_MODE GROUP)
endfunction()

# An object library, with the arguments of tronc_add_sources.
function(tronc_add_layer target directory)
  add_library(${target} OBJECT)
  tronc_add_sources(${target} ${directory} ${ARGN})
  add_dependencies(${target} tronc_embedded)
  if(TRONC_PRECOMPILE)
    target_precompile_headers(${target} REUSE_FROM tronc_headers)
  endif()
endfunction()
