# embed_files(TABLE FILE...) makes a library, heapreel_TABLE, that holds the files' bytes as
# `const EmbeddedFile TABLE[]` (see src/base/embedded.h), in the order given.
function(embed_files table)
  set(definitions "")
  set(rows "")
  foreach(path IN LISTS ARGN)
    get_filename_component(name "${path}" NAME_WE)
    string(MAKE_C_IDENTIFIER "${table}_${name}" symbol)
    string(APPEND definitions "EMBED(${symbol}, \"${path}\");\n")
    string(APPEND rows "    {\"${name}\", ${symbol}, ${symbol}_end},\n")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${table}.c")
  file(GENERATE OUTPUT "${source}" CONTENT
       "#include \"base/embedded.h\"\n${definitions}const EmbeddedFile ${table}[] = {\n${rows}    {0}};\n")
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${ARGN}")
  add_library(heapreel_${table} STATIC "${source}")
  # The bytes come from top-level assembler, which link-time optimisation cannot see into.
  set_target_properties(heapreel_${table} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  target_include_directories(heapreel_${table} PRIVATE ${PROJECT_SOURCE_DIR}/src)
endfunction()
