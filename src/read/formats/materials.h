/* The materials and textures of a mesh file. A reader describes each material once, and the table
 * gives each face the cheapest variant of it that looks the same. */
#ifndef EW_FORMATS_MATERIALS_H
#define EW_FORMATS_MATERIALS_H

#include "mesh/bake.h"
#include "read/source.h"
#include "scene/color.h"
#include "scene/material.h"
#include "scene/texture.h"

#include <math.h>

/* The materials that every table starts with. */
enum {
    EW_PLAIN_FACES, /* these two take their colour from the user */
    EW_PLAIN_LINES,
    EW_COLORED_FACES, /* these two from their vertices */
    EW_CLEAR_COLORED_FACES
};

/* As a reader describes it; values out of range are repaired. The numbers of textures are not read.
 * Without EW_PBR, only the base texture counts, as a decal, and of `pbr` only the transform. With
 * EW_VERTEX_COLORS, those multiply its colour; otherwise they replace it, unless it has a texture.
 */
typedef struct {
    ew_material base;
    ew_pbr pbr;
    ew_texture textures[EW_TEXTURE_SLOTS]; /* their bytes are NULL or the model's */
} ew_file_material;

/* What a face does not need of its material. */
enum {
    EW_WITHOUT_TEXTURES = 1,
    EW_WITHOUT_VERTEX_COLORS = 2,
    EW_WITHOUT_BLENDING = 4,
    EW_VARIANTS = 8
};

typedef struct {
    ew_file_material given;
    bool has_textures;
    const ew_texture_summary *blended_texture; /* of the base texture if it is blended, or NULL */
    uint32_t variants[EW_VARIANTS];            /* 0 until they are made */
    uint32_t in_mesh;                          /* its index in the mesh being baked, else EW_NONE */
} ew_material_entry;

typedef struct {
    const ew_source *source;
    EW_LIST(ew_material_entry) list;
    ew_map by_color, textures_by_name, summaries;
} ew_material_table;

/* From 0..1 to a byte. */
/* Rounds as lround does, without the call. */
static inline uint8_t ew_color_byte(double share)
{
    return share >= 1 ? 255 : share > 0 ? (uint8_t)(((int)(share * 510) + 1) / 2) : 0;
}

/* Some formats let a colour run from 0 to 1 or to 255. This takes it to the first. */
static inline double ew_color_scale(double brightest)
{
    return brightest > 1.5 ? 1.0 / 255 : 1;
}

/* Plain and two-sided. */
ew_file_material ew_file_material_of(ew_color color);

/* Takes away a texture that cannot be used, and the metal or the emission that it was to limit. */
void ew_material_drop_texture(ew_file_material *material, ew_texture_slot slot);

ew_status ew_materials_start(ew_material_table *table, const ew_source *source);
ew_status ew_material_add(uint32_t *material, ew_material_table *table, ew_file_material given);

/* A plain two-sided material; the same one for the same colour. */
ew_status ew_material_of_color(uint32_t *material, ew_material_table *table, ew_rgba color);

/* Replaces a material by its variant, for some EW_WITHOUT_ bits. */
ew_status ew_material_vary(uint32_t *material, ew_material_table *table, unsigned without);

/* These give a repeating texture, or a note and NULL bytes. A name is looked at only once. The
 * folder, which is tried first, is that of the file that names it: empty, or ended by a slash. */
ew_status ew_texture_from_file(ew_texture *texture, ew_material_table *table, const char *folder,
                               const char *name);
ew_status ew_texture_from_bytes(ew_texture *texture, ew_material_table *table, const char *name,
                                ew_bytes bytes);

/* Worked out once for each image. */
ew_status ew_summary_of(const ew_texture_summary **summary, ew_material_table *table,
                        const ew_texture *texture);

/* ---- mesh_materials.c. The faces, lines and colours are the soup's own. ---- */

/* If the coloured faces have one colour each, and few in all, gives them plain materials.
 * Failing that, if the clear ones have one alpha, gives them a material with that. */
ew_status ew_flatten_colors(ew_soup *soup, ew_soup_face *faces, ew_material_table *table);

/* Gives a soup just the materials and textures that it uses, in the source's scratch, and renumbers
 * its faces and lines to match. Many plain colours become vertex colours. */
ew_status ew_materials_compact(ew_soup *soup, ew_soup_face *faces, ew_soup_line *lines,
                               ew_material_table *table);

#endif
