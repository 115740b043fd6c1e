/* The extensions that a glTF may require. */
#include "read/gltf/reader.h"

static const char *const known[] = {
    /* These are read. */
    "CESIUM_primitive_outline",
    "EXT_mesh_gpu_instancing",
    "EXT_mesh_primitive_edge_visibility",
    "EXT_mesh_primitive_restart",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_primitive_restart",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",

    /* These cannot change a model at rest under our own lights. */
    "AGI_articulations",
    "AGI_stk_metadata",
    "EXT_instance_features",
    "EXT_lights_ies",
    "EXT_lights_image_based",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "KHR_animation_pointer",
    "KHR_audio",
    "KHR_audio_emitter",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "KHR_lights_punctual",
    "KHR_materials_variants",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_physics_rigid_bodies",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_lod",
};

static bool is_known(const char *name)
{
    for (size_t i = 0; i < EW_COUNT(known); i++)
        if (!strcmp(name, known[i]))
            return true;
    return false;
}

ew_status ew_gltf_check_extensions(gltf_reader *reader)
{
    const json_t *required = ew_gltf_array(reader, reader->root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const json_t *name = json_array_get(required, i);
        if (!json_is_string(name))
            return EW_GLTF_REJECT(reader, name, "must be a string");
        if (!is_known(json_string_value(name)))
            return EW_SOURCE_FAIL(reader->source, EW_BAD_INPUT,
                                  "requires the extension %.100s, which Edgewise lacks",
                                  json_string_value(name));
    }
    return reader->status;
}

const char *ew_gltf_lacking_extension(gltf_reader *reader, const json_t *owner)
{
    json_t *extensions = (json_t *)ew_gltf_object(reader, owner, "extensions"), *value;
    const char *name;
    json_object_foreach (extensions, name, value)
        if (!is_known(name))
            return name;
    return NULL;
}
