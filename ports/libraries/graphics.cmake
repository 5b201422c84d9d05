# Text, vector output and, on Windows, the window.

# Only the modules that OpenType and TrueType faces need.
supply(freetype2/modules.h
       "FT_USE_MODULE(FT_Module_Class, autofit_module_class)"
       "FT_USE_MODULE(FT_Driver_ClassRec, tt_driver_class)"
       "FT_USE_MODULE(FT_Driver_ClassRec, cff_driver_class)"
       "FT_USE_MODULE(FT_Module_Class, psaux_module_class)"
       "FT_USE_MODULE(FT_Module_Class, psnames_module_class)"
       "FT_USE_MODULE(FT_Module_Class, pshinter_module_class)"
       "FT_USE_MODULE(FT_Module_Class, sfnt_module_class)"
       "FT_USE_MODULE(FT_Renderer_Class, ft_smooth_renderer_class)")
library(freetype2 FOLDER freetype HEADERS include USES zlib
        DEFINES FT2_BUILD_LIBRARY FT_CONFIG_OPTION_SYSTEM_ZLIB "FT_CONFIG_MODULES_H=<modules.h>"
        FILES src/base/ftbase.c src/base/ftbitmap.c src/base/ftdebug.c src/base/ftinit.c
              src/base/ftmm.c src/base/ftsynth.c src/base/ftsystem.c src/autofit/autofit.c
              src/truetype/truetype.c src/cff/cff.c src/psaux/psaux.c src/psnames/psnames.c
              src/pshinter/pshinter.c src/sfnt/sfnt.c src/smooth/smooth.c src/gzip/ftgzip.c)

library(harfbuzz FOLDER harfbuzz FILES src/harfbuzz.cc HEADERS src
        CONFIG HB_MINI HB_NO_CFF HB_NO_COLOR HB_NO_DRAW HB_NO_MATH HB_NO_VAR HB_NO_BITMAP
               HB_NO_BUFFER_SERIALIZE HB_NO_GETENV HB_NO_SETLOCALE HB_NO_OPEN HB_NO_ATEXIT)
target_compile_options(harfbuzz PRIVATE -fno-exceptions -fno-rtti -fno-threadsafe-statics)

configure_file(${SOURCES}/libpng1.6/scripts/pnglibconf.h.prebuilt libpng/pnglibconf.h COPYONLY)
library(libpng FOLDER libpng1.6 FILES png*.c EXCEPT pngtest HEADERS . USES zlib)

library(pixman-1 FOLDER pixman FILES pixman/*.c HEADERS pixman
        EXCEPT "pixman-(arm-|mips-|mmx|sse|ssse|vmx|region\\.)"
        CONFIG "PACKAGE pixman" "TLS __thread" "SIZEOF_LONG __SIZEOF_LONG__")

supply(cairo/cairo-features.h "#define CAIRO_FEATURES_H"
       "#define CAIRO_HAS_IMAGE_SURFACE 1" "#define CAIRO_HAS_RECORDING_SURFACE 1"
       "#define CAIRO_HAS_PDF_SURFACE 1" "#define CAIRO_HAS_SVG_SURFACE 1"
       "#define CAIRO_HAS_PNG_FUNCTIONS 1" "#define CAIRO_HAS_FT_FONT 1" "#define CAIRO_HAS_USER_FONT 1")
set(other_back_ends cogl directfb egl gl glx os2 ps quartz script tee vg wgl xcb xlib xml)
list(JOIN other_back_ends "|" other_back_ends)
library(cairo FOLDER cairo FILES src/cairo*.c HEADERS src USES pixman-1 freetype2 libpng
        EXCEPT "cairo-(${other_back_ends})-" FLAGS -DCAIRO_WIN32_STATIC_BUILD
        CONFIG CAIRO_NO_MUTEX HAVE_STDINT_H HAVE_UINT64_T HAVE_CXX11_ATOMIC_PRIMITIVES HAVE_UNISTD_H
               HAVE_FT_LOAD_SFNT_TABLE HAVE_FT_GET_X11_FONT_FORMAT "SIZEOF_VOID_P __SIZEOF_POINTER__"
               "SIZEOF_INT 4" "SIZEOF_LONG __SIZEOF_LONG__" "SIZEOF_LONG_LONG 8")

if(WIN32)
  foreach(part SHARED TEST AUDIO JOYSTICK HAPTIC HIDAPI POWER SENSOR OPENGL OPENGLES VULKAN DIRECTX)
    set(SDL_${part} OFF CACHE BOOL "")
  endforeach()
  set(SDL_LIBC ON CACHE BOOL "")
  add_subdirectory(${SOURCES}/libsdl2 sdl2 EXCLUDE_FROM_ALL)
  target_compile_options(SDL2-static PRIVATE -O1)
  add_custom_target(sdl2 ALL DEPENDS SDL2-static)
  describe(sdl2 "-I${CMAKE_BINARY_DIR}/sdl2/include -I${CMAKE_BINARY_DIR}/sdl2/include-config-none -DSDL_MAIN_HANDLED"
           "-L${CMAKE_BINARY_DIR}/sdl2 -lSDL2 -lgdi32 -limm32 -lole32 -loleaut32 -lsetupapi -luuid -lversion -lwinmm" "")
endif()
