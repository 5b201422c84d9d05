/* libc.h: the POSIX and GNU functions that any file may call, beyond standard C. The build includes
 * this in every file. Where a system lacks one, its file in this folder supplies it.
 *
 * They are: memmem, memrchr, strchrnul, strcasestr, strsep, strcasecmp, strncasecmp, vasprintf,
 * le64toh, and iconv to UTF-8. */
#pragma once

#include <endian.h>
#include <iconv.h>
#include <string.h>
#include <strings.h>

#pragma GCC poison basename /* It differs between systems: use os_path_name. */
