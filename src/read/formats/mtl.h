/* The material libraries of an OBJ file. */
#ifndef EW_READ_FORMATS_MTL_H
#define EW_READ_FORMATS_MTL_H

#include "read/formats/mtl_map.h"

/* Starts zeroed, but for its table. */
typedef struct {
    ew_material_table *table;
    ew_map files, materials, textures;
    bool lacks_a_file;
} ew_mtl_library;

/* Reads the files that the rest of an mtllib line names. */
ew_status ew_mtl_read(ew_mtl_library *library, ew_scanner *line);

/* The table's material of that name; failing that, a warning and the plain one. */
ew_status ew_mtl_use(uint32_t *material, ew_mtl_library *library, ew_bytes name);

#endif
