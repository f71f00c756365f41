# Read by find_package(tronc). Defines tronc::tronc, and finds the libraries that it links.

include(CMakeFindDependencyMacro)
find_dependency(absl)
find_dependency(Threads)
find_dependency(yaml-cpp)

# yaml-cpp's target gained its namespace in 0.8.
if(NOT TARGET tronc::yaml-cpp)
  add_library(tronc::yaml-cpp INTERFACE IMPORTED)
  target_link_libraries(tronc::yaml-cpp INTERFACE
    $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
endif()

# These two ship no CMake package.
foreach(_tronc_name IN ITEMS md yaml)
  find_library(TRONC_${_tronc_name}_LIBRARY ${_tronc_name})
  if(NOT TRONC_${_tronc_name}_LIBRARY)
    set(tronc_FOUND FALSE)
    set(tronc_NOT_FOUND_MESSAGE
      "tronc needs lib${_tronc_name}. Install it, or set TRONC_${_tronc_name}_LIBRARY.")
    return()
  endif()
  if(NOT TARGET tronc::lib${_tronc_name})
    add_library(tronc::lib${_tronc_name} UNKNOWN IMPORTED)
    set_target_properties(tronc::lib${_tronc_name} PROPERTIES
      IMPORTED_LOCATION ${TRONC_${_tronc_name}_LIBRARY})
  endif()
endforeach()

include(${CMAKE_CURRENT_LIST_DIR}/troncTargets.cmake)
