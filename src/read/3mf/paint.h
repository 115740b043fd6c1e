/* The colours that a slicer's user paints onto a mesh. */
#ifndef EW_READ_3MF_PAINT_H
#define EW_READ_3MF_PAINT_H

#include "read/3mf/document.h"

typedef struct ew_3mf_painter ew_3mf_painter;

/* The triangles are the shape's, as points of the importer or as EW_NONE. This adds the points at
 * which the paint splits them. The painter is in the document's temporary arena. */
ew_status ew_3mf_painter_new(ew_3mf_painter **result, ew_3mf_document *document,
                             const ew_3mf_shape *shape, const ew_triangle *triangles);

/* Adds one of those triangles in pieces. The surface shows where it is not painted. */
ew_status ew_3mf_paint_triangle(ew_3mf_painter *painter, uint32_t triangle,
                                const ew_3mf_surface *surface);

#endif
