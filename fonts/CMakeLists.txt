# Finds the faces that the picture uses and compiles them into the binary. A file of the same
# name in this folder is used instead of the system's. The order is that of Face in draw/text.h.
set(paths "")
foreach(face Inter-Regular Inter-SemiBold JetBrainsMono-Regular JetBrainsMono-Bold)
  file(GLOB found CONFIGURE_DEPENDS ${face}.otf ${face}.ttf)
  if(NOT found)
    file(GLOB_RECURSE found /usr/share/fonts/${face}.[ot]tf /usr/local/share/fonts/${face}.[ot]tf)
  endif()
  if(NOT found)
    message(FATAL_ERROR "The typeface ${face} was not found. Install fonts-inter and "
                        "fonts-jetbrains-mono, or put ${face}.ttf or ${face}.otf into fonts/.")
  endif()
  list(GET found 0 path)
  list(APPEND paths "${path}")
endforeach()
embed_files(embedded_faces ${paths})
