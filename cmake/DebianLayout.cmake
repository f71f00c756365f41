# A script that CPack runs on the staged files: moves some to where Debian looks for them.

if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
file(RENAME ${share}/doc/tronc/LICENSE ${share}/doc/tronc/copyright)

# A build without the program has neither of these.
if(EXISTS ${share}/man/man1/tronc.1)
  execute_process(COMMAND gzip -9n ${share}/man/man1/tronc.1 COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
endif()
