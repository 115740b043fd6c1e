#include "read/formats/readers.h"

#include <strings.h>

ew_reader *ew_mesh_reader_for(const char *extension)
{
    static const struct {
        const char *extension;
        ew_reader *read;
    } formats[] = {
        {".obj", ew_read_obj},
        {".ply", ew_read_ply},
        {".stl", ew_read_stl},
        {".gltf", ew_read_through_assimp},
        {".glb", ew_read_through_assimp},
        {".off", ew_read_through_assimp},
        {".3mf", ew_read_through_assimp},
        {".dae", ew_read_through_assimp},
        {".fbx", ew_read_through_assimp},
    };
    for (size_t i = 0; i < EW_COUNT(formats); i++)
        if (!strcasecmp(extension, formats[i].extension))
            return formats[i].read;
    return NULL;
}
