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

# The faces travel inside the binary, so their licences are installed with it.
set(families Inter JetBrainsMono)
set(packages fonts-inter fonts-jetbrains-mono)
foreach(family package IN ZIP_LISTS families packages)
  set(licence ${CMAKE_CURRENT_SOURCE_DIR}/${family}-LICENSE.txt)
  if(NOT EXISTS ${licence})
    set(licence /usr/share/doc/${package}/copyright)
  endif()
  if(EXISTS ${licence})
    install(FILES ${licence} TYPE DOC RENAME ${family}-LICENSE.txt)
  else()
    message(WARNING "The licence of ${family} was not found. Before you pass this build on, put "
                    "it into fonts/${family}-LICENSE.txt.")
  endif()
endforeach()
