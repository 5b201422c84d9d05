cmake_minimum_required(VERSION 3.18)
project(heapreel VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "Draws a microcontroller's heap, frame by frame")

option(HEAPREEL_WERROR "Treat compiler warnings as errors" OFF)
option(HEAPREEL_SANITIZE "Build with ASan and UBSan" OFF)
option(HEAPREEL_TESTS "Build the tests" OFF)
option(HEAPREEL_FUZZ "Build the tests' libFuzzer targets too; needs clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(HEAPREEL_PLATFORM posix CACHE STRING "The file of src/base/os to build")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE HEAPREEL_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat-security -Wstrict-prototypes -Wno-missing-field-initializers
                    -Wmissing-prototypes $<$<BOOL:${HEAPREEL_WERROR}>:-Werror>
                    # Labels and messages are cut to their buffers on purpose.
                    $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>)
if(HEAPREEL_SANITIZE)
  set(sanitizer_options -fsanitize=address,undefined)
  add_compile_options(${sanitizer_options} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(${sanitizer_options})
endif()
if(HEAPREEL_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
# Not with the tests, each of which would optimise the whole program again.
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT HEAPREEL_TESTS)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
endif()

include(GNUInstallDirs)
include(cmake/Libraries.cmake)
include(cmake/Embed.cmake)
add_subdirectory(schemes)
add_subdirectory(fonts)
add_subdirectory(scenarios)
add_subdirectory(src)
add_subdirectory(bench)
add_subdirectory(packaging)

if(HEAPREEL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
