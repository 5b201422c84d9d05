# embed_files(TABLE FILE...) makes a library, heapreel_TABLE, that holds the files' bytes as
# `const EmbeddedFile TABLE[]` (see src/base/embedded.h), in the order given.
function(embed_files table)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${table}.c")
  add_custom_command(OUTPUT "${source}" DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -Dtable=${table} "-Dpaths=${ARGN}" "-Dsource=${source}"
                             -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  add_library(heapreel_${table} STATIC "${source}")
  target_include_directories(heapreel_${table} PRIVATE ${PROJECT_SOURCE_DIR}/src)
endfunction()

# The build runs this file as a script to write the source. Compilers read one long string far
# faster than a list of numbers.
if(CMAKE_SCRIPT_MODE_FILE)
  set(rows "")
  file(WRITE "${source}" "#include \"base/embedded.h\"\n")
  foreach(path IN LISTS paths)
    get_filename_component(name "${path}" NAME_WE)
    string(MAKE_C_IDENTIFIER "file_${name}" symbol)
    file(READ "${path}" bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    file(APPEND "${source}" "static const char ${symbol}[] = \"${bytes}\";\n")
    string(APPEND rows "    {\"${name}\", ${symbol}, ${symbol} + sizeof ${symbol} - 1},\n")
  endforeach()
  file(APPEND "${source}" "const EmbeddedFile ${table}[] = {\n${rows}    {0}};\n")
endif()
