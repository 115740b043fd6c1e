/* Gives lines their width, joins, caps and dashes. It works on the screen, after every warp. */
#ifndef EW_LINES_STROKE_STROKER_H
#define EW_LINES_STROKE_STROKER_H

#include "base/status.h"
#include "base/vec.h"

typedef struct {
    double x, y;      /* pixels */
    float carried[7]; /* whatever varies along the line */
} ew_stroke_point;

/* The triangles of a stroke overlap at its joins, and are wound either way. */
typedef ew_status ew_stroke_sink(void *context, const ew_stroke_point corners[3]);

typedef struct {
    const ew_pass *style; /* its line width, join, cap and stipple */
    double width, height; /* of the picture: what cannot reach it is left out */
    ew_stroke_sink *sink;
    void *context;
} ew_stroker;

/* A solid line that ends where it starts is joined there. */
ew_status ew_stroke(const ew_stroker *stroker, const ew_stroke_point *points, size_t count);

#endif
