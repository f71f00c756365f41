cmake_minimum_required(VERSION 3.25)
project(tronc VERSION 0.3.0 LANGUAGES CXX
  DESCRIPTION "Compiles Tron and PaaSTA job configs to Kubernetes pods")

option(TRONC_PROGRAM "Build the program, which needs more libraries" ${PROJECT_IS_TOP_LEVEL})
option(TRONC_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
option(TRONC_TESTS "Build the unit tests" OFF)
option(TRONC_FUZZ "Build the libFuzzer programs, which need clang" OFF)
option(TRONC_WERROR "Treat compiler warnings as errors" OFF)
option(TRONC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TRONC_STATIC "Link the program statically where the archives exist" ${PROJECT_IS_TOP_LEVEL})
option(TRONC_UNITY "Compile each folder as one translation unit" OFF)
option(TRONC_PRECOMPILE "Precompile the headers that most files include" ON)
option(TRONC_ACCELERATE "Use ccache and mold if they are installed" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

if(TRONC_TESTS AND NOT TRONC_PROGRAM)
  message(FATAL_ERROR "TRONC_TESTS needs TRONC_PROGRAM")
endif()

include(cmake/Dependencies.cmake)
include(cmake/Toolchain.cmake)
include(cmake/StaticLinking.cmake)
include(cmake/Layers.cmake)
include(cmake/Embed.cmake)

add_subdirectory(schema)
add_subdirectory(system_config)
add_subdirectory(compiler)

add_library(tronc STATIC)
add_library(tronc::tronc ALIAS tronc)
target_compile_features(tronc PUBLIC cxx_std_20)
target_include_directories(tronc PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/schema/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/compiler/include>)
target_link_libraries(tronc PRIVATE
  $<BUILD_INTERFACE:tronc_schema>
  $<BUILD_INTERFACE:tronc_system_config>
  $<BUILD_INTERFACE:tronc_compiler>)

if(TRONC_PROGRAM)
  add_subdirectory(tools)
endif()

if(TRONC_INSTALL)
  include(cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Package.cmake)
  endif()
endif()

if(TRONC_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

if(TRONC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
