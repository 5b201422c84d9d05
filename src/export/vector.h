/* vector.h: a picture's shapes as PDF pages or an SVG, through cairo. */
#pragma once

#include "draw/paint/shape.h"

typedef enum { VECTOR_PDF, VECTOR_SVG } VectorFormat;
typedef struct Vector Vector;

/* Writes to `file`, which the caller closes. A pixel is 1/96 inch. `title` may be NULL. */
Vector *vector_create(VectorFormat format, FILE *file, int width, int height, const char *title);
/* Takes the shapes of the page in hand. All pages must come from one Painter. */
Surface vector_surface(Vector *vector);
void vector_end_page(Vector *vector);
/* Ends the document and frees it. A failed write is left on the FILE. */
bool vector_finish(Vector *vector, Error *error);
