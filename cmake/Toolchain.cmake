# tronc_options: what every file of the project is compiled with.

add_library(tronc_options INTERFACE)
target_compile_features(tronc_options INTERFACE cxx_std_20)
target_compile_definitions(tronc_options INTERFACE TRONC_VERSION="${PROJECT_VERSION}")

set(TRONC_GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
target_include_directories(tronc_options INTERFACE
  ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/schema/include
  ${PROJECT_SOURCE_DIR}/compiler/include
  ${TRONC_GENERATED_DIR})

target_link_libraries(tronc_options INTERFACE
  absl::cleanup absl::cord absl::flat_hash_map absl::flat_hash_set absl::function_ref absl::hash
  absl::inlined_vector absl::int128 absl::node_hash_map absl::node_hash_set absl::status
  absl::statusor absl::str_format absl::strings absl::time Threads::Threads)

# A designated initialiser leaves fields out on purpose.
target_compile_options(tronc_options INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${TRONC_WERROR}>:-Werror>)



# The library must link into a position-independent executable. Most compilers default to that.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__PIC__ cstddef TRONC_PIC_BY_DEFAULT)
if(NOT TRONC_PIC_BY_DEFAULT)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()

if(TRONC_SANITIZE)
  target_compile_options(tronc_options INTERFACE
    -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # The tests start the program thousands of times, and relocating it takes a fifth of each run.
  target_link_options(tronc_options INTERFACE -fsanitize=address,undefined -no-pie)
endif()

if(TRONC_FUZZ)
  target_compile_options(tronc_options INTERFACE -fsanitize=fuzzer-no-link)
endif()

if(TRONC_ACCELERATE)
  find_program(TRONC_CCACHE ccache)
  if(TRONC_CCACHE)
    # Without these two settings ccache passes over any file that uses a precompiled header.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${TRONC_CCACHE})
    target_compile_options(tronc_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
  endif()

  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=mold TRONC_HAS_MOLD)
  if(TRONC_HAS_MOLD)
    target_link_options(tronc_options INTERFACE -fuse-ld=mold)
  endif()
endif()

# When it optimises, GCC 12 sees overflows inside its own std::string that cannot happen (GCC bug 105329).
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(tronc_options INTERFACE
    "$<$<NOT:$<CONFIG:Debug>>:-Wno-array-bounds;-Wno-restrict;-Wno-stringop-overflow;-Wno-stringop-overread>")
endif()

# GCC 13 and later take a range over a temporary Node to dangle, but a Node is a view into an arena.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  target_compile_options(tronc_options INTERFACE -Wno-dangling-reference)
endif()
