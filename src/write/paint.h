/* Our textures are decals, which let a colour through where they are clear and beyond their edges.
 * Other programs know no such thing, so an export paints each one onto its colour. */
#ifndef EW_WRITE_PAINT_H
#define EW_WRITE_PAINT_H

#include "base/file.h"
#include "write/export.h"

/* A painted texture has a border of its colour, so coordinates must be moved to match. */
typedef struct {
    ew_uv scale, offset;
} ew_uv_frame;

static inline ew_uv ew_uv_in_frame(const ew_uv_frame *frame, ew_uv uv)
{
    return (ew_uv){uv.u * frame->scale.u + frame->offset.u,
                   uv.v * frame->scale.v + frame->offset.v};
}

typedef struct {
    ew_bytes file;  /* lasts to the end of the export */
    bool is_jpeg;   /* else it is a PNG */
    bool has_color; /* the colour's alpha is in it too */
} ew_painted;

/* The same for textures with the same content and flags. */
ew_status ew_texture_key(ew_digest *key, ew_exporter *exporter, const ew_texture *texture);
ew_status ew_texture_frame(ew_uv_frame *frame, ew_exporter *exporter, const ew_texture *texture);
ew_status ew_texture_paint(ew_painted *painted, ew_exporter *exporter, const ew_texture *texture,
                           ew_rgba color);

/* Changes the colour to what shows at one place. */
ew_status ew_texture_sample(ew_rgba *color, ew_exporter *exporter, const ew_texture *texture,
                            ew_uv place);

#endif
