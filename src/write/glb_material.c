/* glTF meshes and their materials: the metallic-roughness model, with extensions for glass, light
 * and edges. Equal materials and textures are written once. */
#include "write/glb.h"

/* glTF takes these from OpenGL. */
enum {
    LINES = 1,
    TRIANGLES = 4,
    NEAREST = 9728,
    LINEAR = 9729,
    REPEAT = 10497,
    CLAMP_TO_EDGE = 33071,
    MIRRORED_REPEAT = 33648
};

/* Sets a key, unless the number is EW_NONE. */
static ew_status set_index(json_t *object, const char *key, uint32_t index)
{
    return index == EW_NONE ? EW_OK : ew_glb_set(object, key, json_integer(index));
}

/* Takes the value, which is NULL if memory ran out. */
static ew_status add_extension(json_t *owner, glb_writer *writer, const char *name, json_t *value)
{
    if (!json_object_get(owner, "extensions"))
        json_object_set_new(owner, "extensions", json_object());
    EW_TRY(ew_glb_set(json_object_get(owner, "extensions"), name, value));
    uint32_t index;
    for (index = 0; index < json_array_size(writer->lists[GLB_EXTENSIONS]); index++)
        if (!strcmp(json_string_value(json_array_get(writer->lists[GLB_EXTENSIONS], index)), name))
            return EW_OK;
    return ew_glb_append(&index, writer, GLB_EXTENSIONS, json_string(name));
}

static ew_status add_refraction(json_t *made, glb_writer *writer, ew_material material)
{
    EW_TRY(add_extension(made, writer, "KHR_materials_transmission",
                         json_pack("{s:i}", "transmissionFactor", 1)));
    EW_TRY(
        add_extension(made, writer, "KHR_materials_ior", json_pack("{s:f}", "ior", material.ior)));
    /* Any thickness says that the faces enclose a solid. */
    EW_TRY(add_extension(made, writer, "KHR_materials_volume",
                         json_pack("{s:i}", "thicknessFactor", 1)));
    if (!(material.dispersion > 0))
        return EW_OK;
    return add_extension(made, writer, "KHR_materials_dispersion",
                         json_pack("{s:f}", "dispersion", material.dispersion));
}

/* The flags are those of u. */
static int wrap_mode(uint32_t flags)
{
    return flags & EW_MIRROR_U ? MIRRORED_REPEAT : flags & EW_REPEAT_U ? REPEAT : CLAMP_TO_EDGE;
}

static ew_status add_texture(glb_writer *writer, ew_bytes file, uint32_t flags)
{
    uint32_t view, image, sampler, texture;
    EW_TRY(ew_glb_view(&view, writer, file.data, file.size, 0));
    EW_TRY(ew_glb_append(&image, writer, GLB_IMAGES,
                         json_pack("{s:i,s:s}", "bufferView", view, "mimeType",
                                   ew_is_jpeg(file) ? "image/jpeg" : "image/png")));
    EW_TRY(ew_glb_append(&sampler, writer, GLB_SAMPLERS,
                         json_pack("{s:i,s:i,s:i}", "wrapS", wrap_mode(flags), "wrapT",
                                   wrap_mode(flags >> 1), "magFilter",
                                   flags & EW_NEAREST ? NEAREST : LINEAR)));
    return ew_glb_append(&texture, writer, GLB_TEXTURES,
                         json_pack("{s:i,s:i}", "source", image, "sampler", sampler));
}

/* Sets the key, unless the material has no such texture. */
static ew_status set_texture(json_t *owner, const char *key, glb_writer *writer,
                             const ew_export_material *material, ew_texture_slot slot)
{
    if (!material->textures[slot])
        return EW_OK;
    ew_bytes file;
    EW_TRY(ew_export_image(&file, writer->exporter, material, slot));
    uint32_t index, flags = material->textures[slot]->texture.flags;
    size_t count = writer->textures.count;
    EW_TRY(ew_map_intern(&index, &writer->textures, &writer->exporter->arena,
                         ew_digest_chain((ew_digest){flags}, file.data, file.size), count));
    if (index == count)
        EW_TRY(add_texture(writer, file, flags));
    return ew_glb_set(owner, key, json_pack("{s:i}", "index", index));
}

/* glTF's own factor goes up to 1. */
static ew_status add_emission(json_t *made, glb_writer *writer, const ew_export_material *material)
{
    const float *light = material->pbr.emission;
    float strength = ew_max(ew_max(light[0], light[1]), ew_max(light[2], 1));
    EW_TRY(ew_glb_set(
        made, "emissiveFactor",
        json_pack("[fff]", light[0] / strength, light[1] / strength, light[2] / strength)));
    if (strength > 1)
        EW_TRY(add_extension(made, writer, "KHR_materials_emissive_strength",
                             json_pack("{s:f}", "emissiveStrength", strength)));
    return set_texture(made, "emissiveTexture", writer, material, EW_EMISSION_TEXTURE);
}

/* The base colour, and the rest, of a material that may be a plain one. */
static ew_rgba restate_as_pbr(ew_pbr *pbr, const ew_export_material *material)
{
    ew_color color = material->base.color;
    *pbr = material->pbr;
    if (material->base.flags & EW_PBR)
        return color.face;
    *pbr = ew_pbr_of_finish(color.finish);
    pbr->alpha_mode = color.face.a < 255 ? EW_ALPHA_BLEND : EW_ALPHA_OPAQUE;
    const ew_export_texture *decal = material->textures[EW_BASE_TEXTURE];
    /* A composite already holds the colour's alpha. */
    return decal ? (ew_rgba){255, 255, 255, decal->is_composited ? 255 : color.face.a} : color.face;
}

static ew_status add_material(uint32_t *index, glb_writer *writer,
                              const ew_export_material *material)
{
    static const char *const alpha_modes[] = {"OPAQUE", "MASK", "BLEND"};
    ew_material base = material->base;
    ew_pbr pbr;
    ew_linear_rgba factor = ew_srgb_decode(ew_srgb_table(), restate_as_pbr(&pbr, material));
    bool refracts = ew_refracts(base.ior, base.color.face);
    char name[EW_COLOR_NAME_SIZE];
    ew_color_name(name, writer->exporter->model, base.color);
    json_t *made = json_pack("{s:s,s:{s:[ffff],s:f,s:f},s:s,s:o*}", "name", name,
                             "pbrMetallicRoughness", "baseColorFactor", factor.r, factor.g,
                             factor.b, factor.a, "metallicFactor", pbr.metallic, "roughnessFactor",
                             pbr.roughness, "alphaMode", alpha_modes[pbr.alpha_mode], "doubleSided",
                             base.flags & EW_TWO_SIDED && !refracts ? json_true() : NULL);
    EW_TRY(ew_glb_append(index, writer, GLB_MATERIALS, made));
    json_t *inner = json_object_get(made, "pbrMetallicRoughness");
    EW_TRY(set_texture(inner, "baseColorTexture", writer, material, EW_BASE_TEXTURE));
    EW_TRY(set_texture(inner, "metallicRoughnessTexture", writer, material,
                       EW_METAL_ROUGHNESS_TEXTURE));
    if (pbr.alpha_mode == EW_ALPHA_MASK)
        EW_TRY(ew_glb_set(made, "alphaCutoff", json_real(pbr.alpha_cutoff)));
    if (pbr.unlit)
        return add_extension(made, writer, "KHR_materials_unlit", json_object());
    if (ew_pbr_emits(&pbr))
        EW_TRY(add_emission(made, writer, material));
    return refracts ? add_refraction(made, writer, base) : EW_OK;
}

static ew_status find_material(uint32_t *index, glb_writer *writer, ew_export_material material,
                               ew_color above)
{
    material.base.color = ew_color_resolve(material.base.color, above);
    material.base.flags &= ~(uint32_t)EW_VERTEX_COLORS;
    size_t count = writer->materials.count;
    EW_TRY(ew_map_intern(index, &writer->materials, &writer->exporter->arena,
                         ew_digest_of(&material, sizeof material), count));
    return *index < count ? EW_OK : add_material(index, writer, &material);
}

static ew_status add_edge_extension(json_t *made, glb_writer *writer,
                                    const glb_primitive *primitive, ew_color color)
{
    uint32_t material;
    EW_TRY(
        find_material(&material, writer, ew_export_material_plain(primitive->edge_color), color));
    json_t *edges =
        json_pack("{s:i,s:i}", "visibility", primitive->visibility, "material", material);
    EW_TRY(add_extension(made, writer, "EXT_mesh_primitive_edge_visibility", edges));
    return set_index(edges, "silhouetteNormals", primitive->silhouette_normals);
}

static ew_status add_primitive(json_t *list, glb_writer *writer, const glb_primitive *primitive,
                               ew_color color)
{
    uint32_t material;
    EW_TRY(find_material(&material, writer, primitive->material, color));
    json_t *made = json_pack("{s:{s:i},s:i,s:i,s:i}", "attributes", "POSITION",
                             primitive->positions, "indices", primitive->indices, "material",
                             material, "mode", primitive->is_lines ? LINES : TRIANGLES);
    if (json_array_append_new(list, made))
        return EW_NO_MEMORY;
    json_t *attributes = json_object_get(made, "attributes");
    EW_TRY(set_index(attributes, "NORMAL", primitive->normals));
    EW_TRY(set_index(attributes, "TEXCOORD_0", primitive->uvs));
    EW_TRY(set_index(attributes, "COLOR_0", primitive->colors));
    return primitive->visibility == EW_NONE ? EW_OK
                                            : add_edge_extension(made, writer, primitive, color);
}

ew_status ew_glb_mesh(uint32_t *mesh, glb_writer *writer, const glb_geometry *geometry,
                      ew_color color, const char *name)
{
    json_t *made = json_pack("{s:s,s:[]}", "name", name, "primitives");
    EW_TRY(ew_glb_append(mesh, writer, GLB_MESHES, made));
    for (size_t p = 0; p < geometry->primitives.count; p++)
        EW_TRY(add_primitive(json_object_get(made, "primitives"), writer,
                             &geometry->primitives.items[p], color));
    return EW_OK;
}
