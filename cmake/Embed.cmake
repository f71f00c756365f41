# Builds data files into the program. Each becomes one raw string literal:
#
#   constexpr string_view kTable =
#   #include "system_config/instance_types.csv.inc"
#       ;

# Makes a target that generates `<path>.inc` for each file that matches one of the patterns.
function(tronc_embed target)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE patterns)
  file(GLOB paths CONFIGURE_DEPENDS LIST_DIRECTORIES false RELATIVE ${PROJECT_SOURCE_DIR}
    ${patterns})
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/WriteLiteral.cmake)
  set(outputs "")
  foreach(path IN LISTS paths)
    set(input ${PROJECT_SOURCE_DIR}/${path})
    set(output ${TRONC_GENERATED_DIR}/${path}.inc)
    add_custom_command(OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output} -P ${script}
      DEPENDS ${input} ${script}
      COMMENT "Embedding ${path}"
      VERBATIM)
    list(APPEND outputs ${output})
  endforeach()
  add_custom_target(${target} DEPENDS ${outputs})
endfunction()

tronc_embed(tronc_embedded
  compiler/addons/*.yaml system_config/*.csv docs/rules.md tools/render/assets/*)
