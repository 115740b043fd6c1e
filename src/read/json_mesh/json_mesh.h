/* The diceable mesh in JSON: see edgewise-mesh(5). */
#ifndef EW_READ_JSON_MESH_JSON_MESH_H
#define EW_READ_JSON_MESH_JSON_MESH_H

#include "read/source.h"

ew_reader ew_read_json_mesh;

#endif
