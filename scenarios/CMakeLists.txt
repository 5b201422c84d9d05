# Every scenario in this folder is a built-in lesson.
file(GLOB lessons CONFIGURE_DEPENDS *.heap)
embed_files(embedded_lessons ${lessons})
