/* The texture maps of an MTL: their options, and the textures that they make. */
#ifndef EW_READ_FORMATS_MTL_MAP_H
#define EW_READ_FORMATS_MTL_MAP_H

#include "read/formats/materials.h"
#include "read/formats/scanner.h"

/* From the mesh's coordinates to an image's. In both, v runs upwards. */
typedef struct {
    float scale[2], offset[2];
} ew_mtl_frame;

#define EW_MTL_UNIT_FRAME ((ew_mtl_frame){{1, 1}})

typedef struct {
    const char *name; /* or NULL */
    ew_mtl_frame frame;
    float base, gain; /* a level from 0 to 1 becomes base + gain * level */
    char channel;     /* of a map of numbers: r, g, b, l for luminance, m for alpha; or 0 */
    bool is_clamped;
    ew_texture texture; /* once it is loaded, unless that fails */
} ew_mtl_map;

/* mtl_map.c. Takes the line after its keyword. */
ew_status ew_mtl_map_read(ew_mtl_map *map, ew_scanner *line, ew_arena *arena);

/* ---- mtl_texture.c. A map with no texture counts as white. ---- */

typedef struct {
    const ew_source *source;
    ew_map *made; /* so that each is made once */
} ew_mtl_textures;

typedef struct {
    ew_texture texture; /* with NULL bytes if no map has one */
    ew_mtl_frame frame;
    bool is_cut_out; /* an opacity map has made it clear or solid, but for soft edges */
} ew_mtl_texture;

/* `opacity` may be NULL. */
ew_status ew_mtl_color_texture(ew_mtl_texture *result, ew_mtl_textures textures,
                               const ew_mtl_map *color, const ew_mtl_map *opacity);

/* Packed as in glTF. */
ew_status ew_mtl_metal_texture(ew_mtl_texture *result, ew_mtl_textures textures,
                               const ew_mtl_map *roughness, const ew_mtl_map *metal);

#endif
