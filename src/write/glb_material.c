/* glTF meshes and their materials: the metallic-roughness model, with extensions for glass and for
 * edges. Equal materials and textures are written once. */
#include "write/glb.h"

/* glTF takes these from OpenGL. */
enum {
    LINES = 1,
    TRIANGLES = 4,
    REPEAT = 10497,
    CLAMP_TO_EDGE = 33071
};

static const struct {
    double metallic, roughness;
} finishes[] = {
    [EW_FINISH_PLAIN] = {0, 0.375},
    [EW_FINISH_CHROME] = {1, 0.0625},
    [EW_FINISH_PEARL] = {0.375, 0.375},
    [EW_FINISH_RUBBER] = {0, 0.875},
    [EW_FINISH_MATTE_METAL] = {0.75, 0.75},
    [EW_FINISH_METAL] = {0.875, 0.25},
    [EW_FINISH_GLITTER] = {0, 0.25},
    [EW_FINISH_SPECKLE] = {0.25, 0.5},
    [EW_FINISH_FABRIC] = {0, 1},
};

static double srgb_to_linear(uint8_t srgb)
{
    double value = srgb / 255.0;
    return value <= 0.04045 ? value / 12.92 : fmin(pow((value + 0.055) / 1.055, 2.4), 1);
}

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

static ew_status find_texture(uint32_t *index, glb_writer *writer, const ew_decal *decal,
                              ew_rgba color)
{
    ew_bytes file;
    EW_TRY(ew_decal_composite(&file, writer->exporter, decal, color));
    uint32_t flags = decal->texture.flags;
    ew_digest key = ew_digest_chain(ew_digest_of(file.data, file.size), &flags, sizeof flags);
    size_t count = writer->textures.count;
    EW_TRY(ew_map_intern(index, &writer->textures, &writer->exporter->arena, key, count));
    if (*index < count)
        return EW_OK;
    uint32_t view, image, sampler;
    EW_TRY(ew_glb_view(&view, writer, file.data, file.size, 0));
    EW_TRY(ew_glb_append(&image, writer, GLB_IMAGES,
                         json_pack("{s:i,s:s}", "bufferView", view, "mimeType",
                                   ew_decal_is_jpeg(decal) ? "image/jpeg" : "image/png")));
    EW_TRY(
        ew_glb_append(&sampler, writer, GLB_SAMPLERS,
                      json_pack("{s:i,s:i}", "wrapS", flags & EW_REPEAT_U ? REPEAT : CLAMP_TO_EDGE,
                                "wrapT", flags & EW_REPEAT_V ? REPEAT : CLAMP_TO_EDGE)));
    return ew_glb_append(index, writer, GLB_TEXTURES,
                         json_pack("{s:i,s:i}", "source", image, "sampler", sampler));
}

static ew_status add_material(uint32_t *index, glb_writer *writer, ew_material material,
                              const ew_decal *decal)
{
    ew_color color = material.color;
    ew_rgba factor = color.face;
    uint32_t texture = EW_NONE;
    if (decal) {
        EW_TRY(find_texture(&texture, writer, decal, color.face));
        /* A composite already holds the colour's alpha. */
        factor = (ew_rgba){255, 255, 255, decal->hides_color ? factor.a : 255};
    }
    char name[EW_COLOR_NAME_SIZE];
    ew_color_name(name, writer->exporter->model, color);
    unsigned finish = color.finish < EW_COUNT(finishes) ? color.finish : EW_FINISH_PLAIN;
    json_t *made = json_pack(
        "{s:s,s:{s:[ffff],s:f,s:f},s:s,s:o*}", "name", name, "pbrMetallicRoughness",
        "baseColorFactor", srgb_to_linear(factor.r), srgb_to_linear(factor.g),
        srgb_to_linear(factor.b), factor.a / 255.0, "metallicFactor", finishes[finish].metallic,
        "roughnessFactor", finishes[finish].roughness, "alphaMode",
        color.face.a < 255 ? "BLEND" : "OPAQUE", "doubleSided",
        material.flags & EW_TWO_SIDED && !ew_refracts(material.ior, color.face) ? json_true()
                                                                                : NULL);
    EW_TRY(ew_glb_append(index, writer, GLB_MATERIALS, made));
    if (decal)
        EW_TRY(ew_glb_set(json_object_get(made, "pbrMetallicRoughness"), "baseColorTexture",
                          json_pack("{s:i}", "index", texture)));
    return ew_refracts(material.ior, color.face) ? add_refraction(made, writer, material) : EW_OK;
}

static ew_status find_material(uint32_t *index, glb_writer *writer, ew_material material,
                               const ew_decal *decal, ew_color above)
{
    material.color = ew_color_resolve(material.color, above);
    ew_digest key =
        ew_digest_chain(decal ? decal->key : (ew_digest){0}, &material, sizeof material);
    size_t count = writer->materials.count;
    EW_TRY(ew_map_intern(index, &writer->materials, &writer->exporter->arena, key, count));
    return *index < count ? EW_OK : add_material(index, writer, material, decal);
}

static ew_status add_edge_extension(json_t *made, glb_writer *writer,
                                    const glb_primitive *primitive, ew_color color)
{
    uint32_t material;
    EW_TRY(find_material(&material, writer, (ew_material){primitive->edge_color, EW_NONE}, NULL,
                         color));
    json_t *edges =
        json_pack("{s:i,s:i}", "visibility", primitive->visibility, "material", material);
    EW_TRY(add_extension(made, writer, "EXT_mesh_primitive_edge_visibility", edges));
    return set_index(edges, "silhouetteNormals", primitive->silhouette_normals);
}

static ew_status add_primitive(json_t *list, glb_writer *writer, const glb_primitive *primitive,
                               ew_color color)
{
    ew_material given = primitive->material;
    if (primitive->is_lines)
        given = (ew_material){given.color, EW_NONE};
    uint32_t material;
    EW_TRY(find_material(&material, writer, given, primitive->decal, color));
    json_t *made = json_pack("{s:{s:i},s:i,s:i,s:i}", "attributes", "POSITION",
                             primitive->positions, "indices", primitive->indices, "material",
                             material, "mode", primitive->is_lines ? LINES : TRIANGLES);
    if (json_array_append_new(list, made))
        return EW_NO_MEMORY;
    json_t *attributes = json_object_get(made, "attributes");
    EW_TRY(set_index(attributes, "NORMAL", primitive->normals));
    EW_TRY(set_index(attributes, "TEXCOORD_0", primitive->uvs));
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
