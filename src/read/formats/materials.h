/* The colours and textures of a surface. */
#ifndef EW_FORMATS_MATERIALS_H
#define EW_FORMATS_MATERIALS_H

#include "read/formats/surface.h"

/* From 0..1 to a byte. */
static inline uint8_t ew_color_byte(double share)
{
    return share >= 1 ? 255 : share > 0 ? (uint8_t)lround(share * 255) : 0;
}

/* The texture's bytes may be NULL. */
ew_status ew_material_add(uint32_t *material, ew_surface *surface, ew_color color,
                          ew_texture texture, uint32_t flags);

/* A plain two-sided material; the same one for the same colour. */
ew_status ew_material_of_color(uint32_t *material, ew_surface *surface, ew_rgba color);

/* Reads a file that the source names. Programs often write a path of the machine that they ran on,
 * or a URI, so its last part and its percent-decoded form are tried too. The data is NULL if none
 * is found. */
ew_status ew_read_referred(ew_bytes *bytes, const ew_surface *surface, const char *name);

/* These give a repeating texture, or a note and NULL bytes. A name is looked at only once. The
 * folder, which is tried first, is that of the file that names it: empty, or ended by a slash. */
ew_status ew_texture_from_file(ew_texture *texture, ew_surface *surface, const char *folder,
                               const char *name);
ew_status ew_texture_from_bytes(ew_texture *texture, ew_surface *surface, const char *name,
                                ew_bytes bytes);

/* Gives a soup of the surface's faces and lines just the materials and textures that they use,
 * and renumbers theirs to match. Its arrays come from the surface's scratch. */
ew_status ew_materials_gather(ew_soup *soup, ew_surface *surface);

#endif
