# All of the program but main(), so that the unit tests can link it.
tronc_add_layer(tronc_cli . cli/main.cc)
target_link_libraries(tronc_cli PUBLIC
  tronc::tronc Boost::filesystem Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json
  utf8::cpp utf8proc::utf8proc)
# Boost.Process is slow to compile, so an edit to a neighbour should not compile it again.
set_source_files_properties(host/process.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(tronc_program cli/main.cc)
target_link_libraries(tronc_program PRIVATE tronc_cli tronc_options)
target_link_options(tronc_program PRIVATE ${TRONC_PROGRAM_LINK_OPTIONS})
set_target_properties(tronc_program PROPERTIES
  OUTPUT_NAME tronc RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
