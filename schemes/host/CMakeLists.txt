# One static library for each scheme, heapreel-SCHEME, with its pkg-config file and its CMake
# target, heapreel::SCHEME. Each holds a single object in which only the calls of heapreel/heap.h
# are global, so that the models' names cannot clash with a program's own.
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
add_compile_options(-fno-lto) # Symbols can be made local only in real object code.
include_directories(${PROJECT_SOURCE_DIR})

add_library(host_common OBJECT ${scheme_sources} backing.c complain.c setup.c tracer.c)

set(link_options -pthread ${sanitizer_options})
list(JOIN link_options " " link_flags)
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH prefix_from_pkgconfig /prefix/${pkgconfig_dir} /prefix)
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig ${prefix_from_pkgconfig})

add_custom_target(host_libraries)
foreach(scheme heap_1 heap_2 heap_3 heap_4 heap_5 pool)
  string(TOUPPER SCHEME_${scheme} scheme_id)
  add_library(host_${scheme} OBJECT heap.c)
  target_compile_definitions(host_${scheme} PRIVATE HOST_SCHEME=${scheme_id})

  set(objects $<TARGET_OBJECTS:host_${scheme}> $<TARGET_OBJECTS:host_common>)
  add_custom_command(OUTPUT ${scheme}.o
                     COMMAND ${CMAKE_LINKER} -r -o ${scheme}.o ${objects}
                     COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${scheme}.o
                     DEPENDS host_${scheme} host_common ${objects} COMMAND_EXPAND_LISTS VERBATIM)

  set(library heapreel-${scheme})
  add_library(${library} STATIC ${scheme}.o)
  set_target_properties(${library} PROPERTIES LINKER_LANGUAGE C EXPORT_NAME ${scheme})
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_options(${library} INTERFACE ${link_options})
  add_dependencies(host_libraries ${library})

  configure_file(heapreel.pc.in ${library}.pc @ONLY)
  install(TARGETS ${library} EXPORT heapreel)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${library}.pc DESTINATION ${pkgconfig_dir})
endforeach()

include(CMakePackageConfigHelpers)
# Programs that ask for version 1 still build.
write_basic_package_version_file(heapreel-config-version.cmake COMPATIBILITY AnyNewerVersion)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/heapreel)
install(EXPORT heapreel NAMESPACE heapreel:: FILE heapreel-targets.cmake DESTINATION ${package_dir})
install(FILES heapreel-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/heapreel-config-version.cmake
        DESTINATION ${package_dir})
install(DIRECTORY heapreel TYPE INCLUDE)
