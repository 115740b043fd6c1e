/* The materials and textures of a mesh file. */
#ifndef EW_FORMATS_MATERIALS_H
#define EW_FORMATS_MATERIALS_H

#include "mesh/bake.h"
#include "read/source.h"

#include <math.h>

/* The materials that every table starts with. Both take their colour from the user. */
enum {
    EW_PLAIN_FACES,
    EW_PLAIN_LINES
};

typedef struct {
    ew_color color;
    ew_texture texture; /* its bytes are NULL or the model's */
    uint32_t flags;
    uint32_t in_mesh; /* its index in the mesh being baked, else EW_NONE */
    float ior;
    ew_uv uv_scale, uv_offset;
} ew_file_material;

typedef struct {
    const ew_source *source;
    EW_LIST(ew_file_material) list;
    ew_map by_color, textures_by_name;
} ew_material_table;

/* From 0..1 to a byte. */
static inline uint8_t ew_color_byte(double share)
{
    return share >= 1 ? 255 : share > 0 ? (uint8_t)lround(share * 255) : 0;
}

/* The texture's bytes may be NULL. */
ew_status ew_material_add(uint32_t *material, ew_material_table *table, ew_color color,
                          ew_texture texture, uint32_t flags);

/* A plain two-sided material; the same one for the same colour. */
ew_status ew_material_of_color(uint32_t *material, ew_material_table *table, ew_rgba color);

/* These give a repeating texture, or a note and NULL bytes. A name is looked at only once. The
 * folder, which is tried first, is that of the file that names it: empty, or ended by a slash. */
ew_status ew_texture_from_file(ew_texture *texture, ew_material_table *table, const char *folder,
                               const char *name);
ew_status ew_texture_from_bytes(ew_texture *texture, ew_material_table *table, const char *name,
                                ew_bytes bytes);

/* Gives a soup just the materials and textures that it uses, in the source's scratch, and renumbers
 * those of `faces` and `lines`, which are the soup's own, to match. */
ew_status ew_materials_compact(ew_soup *soup, ew_soup_face *faces, ew_soup_line *lines,
                               ew_material_table *table);

#endif
