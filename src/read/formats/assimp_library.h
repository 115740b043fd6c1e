/* Assimp, loaded at first use, and kept to the files of a source's folder. */
#ifndef EW_FORMATS_ASSIMP_LIBRARY_H
#define EW_FORMATS_ASSIMP_LIBRARY_H

#include "read/source.h"

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>

typedef struct {
    __typeof__(aiImportFileEx) *aiImportFileEx;
    __typeof__(aiReleaseImport) *aiReleaseImport;
    __typeof__(aiGetErrorString) *aiGetErrorString;
    __typeof__(aiGetMaterialColor) *aiGetMaterialColor;
    __typeof__(aiGetMaterialFloatArray) *aiGetMaterialFloatArray;
    __typeof__(aiGetMaterialIntegerArray) *aiGetMaterialIntegerArray;
    __typeof__(aiGetMaterialString) *aiGetMaterialString;
    __typeof__(aiGetMaterialTexture) *aiGetMaterialTexture;
} ew_assimp;

/* The caller gives the scene to aiReleaseImport. Its indices have been checked. */
ew_status ew_assimp_import(const struct aiScene **scene, const ew_assimp **assimp,
                           const ew_source *source);

#endif
