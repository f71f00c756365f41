# Installs the program, the library, its headers and a CMake package that can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The layers' objects are in the archive, so a consumer needs only what they link.
get_target_property(dependencies tronc_options INTERFACE_LINK_LIBRARIES)
foreach(dependency IN LISTS dependencies ITEMS tronc::libmd tronc::libyaml tronc::yaml-cpp)
  target_link_libraries(tronc PRIVATE $<INSTALL_INTERFACE:${dependency}>)
endforeach()

install(TARGETS tronc_program)
install(TARGETS tronc EXPORT tronc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY schema/include/ compiler/include/ TYPE INCLUDE FILES_MATCHING PATTERN *.h)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tronc)
install(EXPORT tronc NAMESPACE tronc:: FILE troncTargets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(${TRONC_GENERATED_DIR}/troncConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES cmake/troncConfig.cmake ${TRONC_GENERATED_DIR}/troncConfigVersion.cmake
  DESTINATION ${package_dir})
