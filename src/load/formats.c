/* The formats that are read, by the extensions of their names. */
#include "load/formats.h"

static bool has_extension(const char *name, const char *extensions)
{
    return ew_token_in_nocase(ew_token_of(ew_extension(name)), extensions);
}

const ew_mesh_format *ew_mesh_format_of(const char *name)
{
    static const ew_mesh_format formats[] = {
        {".obj", ew_read_obj},
        {".ply", ew_read_ply},
        {".stl", ew_read_stl, .is_self_contained = true},
        {".json", ew_read_json_mesh},
        {".gltf|.glb", ew_read_gltf},
        {".3mf", ew_read_3mf, .is_self_contained = true},
        {".step|.stp", ew_read_step, .is_tessellated = true},
        {".iges|.igs", ew_read_iges, .is_self_contained = true, .is_tessellated = true},
        {".off|.dae|.fbx", ew_read_through_assimp},
    };
    for (size_t i = 0; i < EW_COUNT(formats); i++)
        if (has_extension(name, formats[i].extensions))
            return &formats[i];
    return NULL;
}

bool ew_is_model_file_name(const char *name)
{
    static const char suffix[] = ".mesh.json";
    size_t length = strlen(name);
    if (has_extension(name, ".json"))
        return length >= sizeof suffix && !strcasecmp(name + length - strlen(suffix), suffix);
    return has_extension(name, ".dat|.ldr|.mpd|.io") || ew_mesh_format_of(name);
}

bool ew_is_cache_file_name(const char *name)
{
    return has_extension(name, ".ewc");
}

bool ew_is_asset_file_name(const char *name)
{
    return has_extension(name, ".mtl|.bin|.png|.jpg|.jpeg|.webp|.tga|.bmp");
}

ew_status ew_refuse_unknown_format(const char *path, ew_error *error)
{
    return EW_FAIL_AT(error, EW_BAD_INPUT, path, 0,
                      "is of an unknown format; Edgewise reads LDraw, Studio, STL, OBJ, PLY, glTF, "
                      "3MF, STEP, IGES, OFF, DAE and FBX, by their extensions%s",
                      *ew_extension(path) ? "" : "; --stdin-name gives standard input one");
}
