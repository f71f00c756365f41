# Finds the third-party libraries.

find_package(absl REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(nlohmann_json 3 REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
if(TRONC_PROGRAM)
  find_package(CLI11 REQUIRED)
endif()

# For a C library that ships no CMake package.
function(tronc_find_c_library target name header)
  find_path(TRONC_${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(TRONC_${name}_LIBRARY ${name} REQUIRED)
  add_library(${target} UNKNOWN IMPORTED)
  set_target_properties(${target} PROPERTIES
    IMPORTED_LOCATION ${TRONC_${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${TRONC_${name}_INCLUDE_DIR})
endfunction()

tronc_find_c_library(libmd::libmd md md5.h)
tronc_find_c_library(libyaml::libyaml yaml yaml.h)

# yaml-cpp's target gained its namespace in 0.8.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()
