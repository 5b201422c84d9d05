# libelf and libdw.
set(absent_headers libintl.h error.h)
if(WIN32)
  list(APPEND absent_headers byteswap.h endian.h sys/mman.h)
  set(elf_flags -Duid_t=int -Dgid_t=int)
  supply(libelf/ar.h "#pragma once" "#define ARMAG \"!<arch>\\n\"" "#define SARMAG 8" "#define ARFMAG \"`\\n\""
         "struct ar_hdr { char ar_name[16], ar_date[12], ar_uid[6], ar_gid[6], ar_mode[8], ar_size[10], ar_fmag[2]\; }\;")
endif()
supply(libdw/elfutils/libdw.h "#include <libdw.h>")
# These serve to find debug information in a second file, and to unwind stacks.
supply(libdw/unused.c "long dwelf_elf_gnu_build_id(void *elf, const void **id) { return 0\; }"
       "void ebl_closebackend(void *backend) {}")

library(libelf FOLDER elfutils FILES libelf/*.c HEADERS libelf USES zlib FLAGS ${elf_flags}
        EXCEPT "nlist|elf[0-9]*_update(file|null|\\.)|elf_getarsym"
        CONFIG_FILE ${CMAKE_SOURCE_DIR}/elfutils_config.h)
library(libdw FOLDER elfutils FILES libdw/*.c libdwelf/*_gnu_*.c lib/next_prime.c HEADERS libdw
        USES libelf EXCEPT dwelf_elf_gnu_build_id CONFIG_FILE ${CMAKE_SOURCE_DIR}/elfutils_config.h)
foreach(name libelf libdw)
  target_include_directories(${name} PRIVATE ${SOURCES}/elfutils/lib ${SOURCES}/elfutils/libdwelf
                             ${SOURCES}/elfutils/libebl)
  foreach(header IN LISTS absent_headers)
    supply(${name}/private/${header})
  endforeach()
endforeach()
