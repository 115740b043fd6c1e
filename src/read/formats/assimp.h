/* What the two halves of the Assimp reader share: assimp.c imports a scene and converts its
 * geometry, and assimp_materials.c its materials and colours. */
#ifndef EW_READ_FORMATS_ASSIMP_H
#define EW_READ_FORMATS_ASSIMP_H

#include "read/formats/importer.h"

#ifdef HAVE_ASSIMP_CIMPORT_H

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>
#include <assimp/version.h>

/* Found through dlopen. */
typedef struct {
    __typeof__(aiGetVersionMajor) *aiGetVersionMajor;
    __typeof__(aiImportFileEx) *aiImportFileEx;
    __typeof__(aiGetErrorString) *aiGetErrorString;
    __typeof__(aiGetMaterialColor) *aiGetMaterialColor;
    __typeof__(aiGetMaterialFloatArray) *aiGetMaterialFloatArray;
    __typeof__(aiGetMaterialIntegerArray) *aiGetMaterialIntegerArray;
    __typeof__(aiGetMaterialString) *aiGetMaterialString;
    __typeof__(aiGetMaterialTexture) *aiGetMaterialTexture;
} ew_assimp_api;

typedef struct {
    const ew_assimp_api *api;
    const struct aiScene *scene;
    bool is_gltf;
} ew_assimp_import;

typedef struct {
    uint32_t material; /* in the table */
    unsigned uv_set;
} ew_assimp_material;

ew_status ew_assimp_convert_material(ew_assimp_material *made, ew_material_table *table,
                                     const ew_assimp_import *from, unsigned index);

/* Appends a mesh's vertex colours, if it has any, to the importer's. */
ew_status ew_assimp_add_colors(ew_importer *importer, const ew_assimp_import *from,
                               const struct aiMesh *mesh);

#endif

#endif
