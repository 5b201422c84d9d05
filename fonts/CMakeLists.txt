# Finds the faces that the picture uses and compiles them into the binary. A file of the same
# name in this folder is used instead of the system's. The order is that of Face in draw/paint/shape.h.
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

# The faces travel inside the binary, so their licences are installed with it. Both families are
# under the SIL Open Font License, as their files say. Debian's copyright file for JetBrains Mono
# names another, so the licence's text is taken from the one for Inter.
set(debian_notice /usr/share/doc/fonts-inter/copyright)
if(EXISTS ${debian_notice})
  file(READ ${debian_notice} notice)
  string(REGEX MATCH "\n PREAMBLE(\n [^\n]*)+" terms "${notice}")
  string(REGEX REPLACE "\n \\.?" "\n" terms "${terms}")
endif()
set(families Inter JetBrainsMono)
set(holders "2016-2022 The Inter Project Authors" "2020 The JetBrains Mono Project Authors")
foreach(family holder IN ZIP_LISTS families holders)
  set(licence ${family}-LICENSE.txt)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${licence})
    configure_file(${licence} ${licence} COPYONLY)
  elseif(terms)
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${licence}
         "Copyright ${holder}\n\nThis Font Software is licensed under the SIL Open Font License, "
         "Version 1.1.\n\nSIL OPEN FONT LICENSE Version 1.1 - 26 February 2007\n${terms}\n")
  else()
    message(WARNING "The licence of ${family} was not found. Before you pass this build on, put "
                    "it into fonts/${licence}.")
  endif()
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${licence} TYPE DOC OPTIONAL)
endforeach()
