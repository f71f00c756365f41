# A script: writes the text of the file INPUT to the file OUTPUT as a C++ raw string literal.

file(READ "${INPUT}" text)
string(FIND "${text}" ")embedded\"" delimiter)
if(NOT delimiter EQUAL -1)
  message(FATAL_ERROR "${INPUT} contains )embedded\", which would end its string literal")
endif()
file(WRITE "${OUTPUT}" "R\"embedded(${text})embedded\"\n")
