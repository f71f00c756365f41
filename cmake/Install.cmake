# Installs the library, the program and the files that go with each, as a tree that can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The layers' objects are in the archive, so a consumer needs only what they link.
get_target_property(dependencies tronc_options INTERFACE_LINK_LIBRARIES)
foreach(dependency IN LISTS dependencies ITEMS tronc::libmd tronc::libyaml tronc::yaml-cpp)
  target_link_libraries(tronc PRIVATE $<INSTALL_INTERFACE:${dependency}>)
endforeach()

install(TARGETS tronc EXPORT tronc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY schema/include/ compiler/include/ TYPE INCLUDE FILES_MATCHING PATTERN *.h)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tronc)
install(EXPORT tronc NAMESPACE tronc:: FILE troncTargets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(${TRONC_GENERATED_DIR}/troncConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES cmake/troncConfig.cmake ${TRONC_GENERATED_DIR}/troncConfigVersion.cmake
  DESTINATION ${package_dir})

install(FILES schema/tron.schema.json schema/system.schema.json
  DESTINATION ${CMAKE_INSTALL_DATADIR}/tronc)
install(DIRECTORY examples/tutorial DESTINATION ${CMAKE_INSTALL_DATADIR}/tronc)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/tronc)

if(NOT TRONC_PROGRAM)
  return()
endif()
install(TARGETS tronc_program)

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "No man page or completions: the program that prints them cannot run here")
  return()
endif()

add_custom_target(tronc_help_files ALL)

# Installs what the program prints, given the remaining arguments, as `directory`/`name`.
function(tronc_install_printed directory name)
  set(output ${TRONC_GENERATED_DIR}/help/${name})
  add_custom_command(OUTPUT ${output}
    COMMAND tronc_program ${ARGN} > ${output}
    DEPENDS tronc_program
    VERBATIM)
  target_sources(tronc_help_files PRIVATE ${output})
  install(FILES ${output} DESTINATION ${directory})
endfunction()

file(MAKE_DIRECTORY ${TRONC_GENERATED_DIR}/help)
tronc_install_printed(${CMAKE_INSTALL_MANDIR}/man1 tronc.1 manual)
tronc_install_printed(${CMAKE_INSTALL_DATADIR}/bash-completion/completions tronc completion bash)
tronc_install_printed(${CMAKE_INSTALL_DATADIR}/zsh/site-functions _tronc completion zsh)
tronc_install_printed(${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d tronc.fish completion fish)
