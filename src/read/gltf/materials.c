/* glTF's materials, as those of our shader: metal and roughness, emission, cut-outs and glass. */
#include "read/gltf/reader.h"

#define SPECULAR_GLOSSINESS "KHR_materials_pbrSpecularGlossiness"
#define SPECULAR_TEXTURE "specularGlossinessTexture"
#define METAL_TEXTURE "metallicRoughnessTexture"
#define ALPHA_MODES "OPAQUE|MASK|BLEND" /* in the order of ew_alpha_mode */

#define USUAL_IOR 1.5

/* What lets less light through than this is blended, and does not refract. */
#define LEAST_GLASS_TRANSMISSION 0.5

/* Only a colour with alpha is glass, so that which states none gets this. */
#define GLASS_ALPHA 0.5f

/* In the older model, metal has less diffuse colour than the one, and more specular than the other.
 */
#define MOST_METAL_DIFFUSE 0.1
#define LEAST_METAL_SPECULAR 0.2

/* glTF takes these from OpenGL. */
enum {
    NEAREST = 9728,
    CLAMP_TO_EDGE = 33071,
    MIRRORED_REPEAT = 33648
};

typedef struct {
    gltf_reader *reader;
    const json_t *json;
    ew_file_material made;
    uint32_t uv_set; /* of its first texture, which has also set the transform */
} conversion;

/* ---- Textures ---- */

/* NULL unless it names a texture. */
static const json_t *reference_of(gltf_reader *reader, const json_t *owner, const char *key)
{
    const json_t *reference = ew_gltf_object(reader, owner, key);
    return ew_gltf_follow(reader, reference, "index", GLTF_TEXTURES) ? reference : NULL;
}

/* Gives NULL data for one that lies in a file of its own. */
static ew_status find_embedded_image(ew_bytes *found, gltf_reader *reader, uint32_t index)
{
    const json_t *image = ew_gltf_item(reader, GLTF_IMAGES, index);
    const char *uri = ew_gltf_string(reader, image, "uri");
    ew_bytes *bytes = &reader->images[index];
    if (!bytes->data && (!uri || ew_gltf_is_data_uri(uri)) && !reader->source->is_for_fingerprint) {
        EW_TRY(uri ? ew_gltf_decode_data_uri(bytes, reader, uri)
                   : ew_gltf_view_of(bytes, reader, image));
        EW_TRY(ew_gltf_expand(reader, bytes->size)); /* many images may share one view */
        if (!bytes->data)
            *bytes = ew_token_of(""); /* damaged, and so noted as no image */
    }
    *found = *bytes;
    return EW_OK;
}

static ew_status load_image(ew_texture *texture, gltf_reader *reader, uint32_t index)
{
    ew_material_table *table = &reader->importer.materials;
    const char *uri = ew_gltf_string(reader, ew_gltf_item(reader, GLTF_IMAGES, index), "uri");
    if (uri && !ew_gltf_is_data_uri(uri))
        return ew_texture_from_file(texture, table, "", uri);
    ew_bytes bytes;
    EW_TRY(find_embedded_image(&bytes, reader, index));
    char name[32];
    snprintf(name, sizeof name, "images[%u]", index);
    return ew_texture_from_bytes(texture, table, name, bytes);
}

static uint32_t image_of(gltf_reader *reader, const json_t *texture)
{
    const json_t *webp = ew_gltf_extension(reader, texture, "EXT_texture_webp");
    return ew_gltf_index(reader, webp ? webp : texture, "source", GLTF_IMAGES);
}

static uint32_t wrap_flag(uint32_t mode, uint32_t repeat, uint32_t mirror)
{
    return mode == CLAMP_TO_EDGE ? 0 : mode == MIRRORED_REPEAT ? mirror : repeat;
}

/* Gives a note and NULL bytes for one that cannot be had. */
static ew_status load_texture(ew_texture *texture, gltf_reader *reader, const json_t *reference)
{
    *texture = (ew_texture){0};
    const json_t *json = ew_gltf_follow(reader, reference, "index", GLTF_TEXTURES);
    uint32_t image = image_of(reader, json);
    if (image == EW_NONE) {
        const char *lacking = ew_gltf_lacking_extension(reader, json);
        return EW_SOURCE_NOTE(reader->source, EW_NOTE_INCOMPLETE,
                              "left out a texture that %s%.100s",
                              lacking ? "needs " : "has no image", lacking ? lacking : "");
    }
    EW_TRY(load_image(texture, reader, image));
    const json_t *sampler = ew_gltf_follow(reader, json, "sampler", GLTF_SAMPLERS);
    texture->flags =
        wrap_flag(ew_gltf_size(reader, sampler, "wrapS", 0), EW_REPEAT_U, EW_MIRROR_U) |
        wrap_flag(ew_gltf_size(reader, sampler, "wrapT", 0), EW_REPEAT_V, EW_MIRROR_V) |
        (ew_gltf_size(reader, sampler, "magFilter", 0) == NEAREST ? EW_NEAREST : 0);
    return EW_OK;
}

/* A material has one set of coordinates and one transform: those of its first texture. */
static bool shares_coordinates(conversion *with, const json_t *reference)
{
    gltf_reader *reader = with->reader;
    const json_t *transform = ew_gltf_extension(reader, reference, "KHR_texture_transform");
    uint32_t set =
        ew_gltf_size(reader, transform, "texCoord", ew_gltf_size(reader, reference, "texCoord", 0));
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    double angle = ew_gltf_number(reader, transform, "rotation", 0);
    ew_gltf_numbers(offset, 2, reader, transform, "offset");
    ew_gltf_numbers(scale, 2, reader, transform, "scale");
    const double rows[2][3] = {{cos(angle) * scale[0], sin(angle) * scale[1], offset[0]},
                               {-sin(angle) * scale[0], cos(angle) * scale[1], offset[1]}};
    bool is_first = with->uv_set == EW_NONE, is_same = is_first || set == with->uv_set;
    with->uv_set = is_first ? set : with->uv_set;
    for (int i = 0; i < 6; i++) {
        float *kept = &with->made.pbr.uv_transform[i / 3][i % 3];
        *kept = is_first ? (float)rows[i / 3][i % 3] : *kept;
        is_same &= *kept == (float)rows[i / 3][i % 3];
    }
    return is_same;
}

static ew_status read_texture(conversion *with, ew_texture_slot slot, const json_t *reference)
{
    if (!reference)
        return EW_OK;
    if (shares_coordinates(with, reference))
        EW_TRY(load_texture(&with->made.textures[slot], with->reader, reference));
    else
        EW_TRY(EW_SOURCE_NOTE(with->reader->source, EW_NOTE_WARNING,
                              "ignored a texture of %s that has coordinates of its own",
                              slot == EW_EMISSION_TEXTURE ? "emission" : "metal and roughness"));
    if (!with->made.textures[slot].bytes)
        ew_material_drop_texture(&with->made, slot);
    return EW_OK;
}

/* ---- Colours ---- */

static const json_t *core_model(gltf_reader *reader, const json_t *material)
{
    return ew_gltf_object(reader, material, "pbrMetallicRoughness");
}

/* That of specular colour and glossiness. It wins over its fallback, unless both say by a texture
 * where the metal is. */
static const json_t *older_model(gltf_reader *reader, const json_t *material)
{
    const json_t *older = ew_gltf_extension(reader, material, SPECULAR_GLOSSINESS);
    return reference_of(reader, older, SPECULAR_TEXTURE) &&
                   reference_of(reader, core_model(reader, material), METAL_TEXTURE)
               ? NULL
               : older;
}

static const json_t *base_texture_of(gltf_reader *reader, const json_t *material)
{
    const json_t *older = older_model(reader, material);
    return older ? reference_of(reader, older, "diffuseTexture")
                 : reference_of(reader, core_model(reader, material), "baseColorTexture");
}

static double brightest(const double color[3])
{
    return d_max(color[0], d_max(color[1], color[2]));
}

/* Returns whether it is metal, whose colour is the specular one. */
static bool read_older_color(double color[4], gltf_reader *reader, const json_t *older)
{
    double specular[4] = {1, 1, 1};
    ew_gltf_color(color, reader, older, "diffuseFactor");
    ew_gltf_color(specular, reader, older, "specularFactor");
    bool is_metal = brightest(color) < MOST_METAL_DIFFUSE &&
                    brightest(specular) > LEAST_METAL_SPECULAR &&
                    !reference_of(reader, older, SPECULAR_TEXTURE);
    if (is_metal)
        memcpy(color, specular, 3 * sizeof *color);
    return is_metal;
}

static ew_linear_rgba base_color_of(gltf_reader *reader, const json_t *material)
{
    const json_t *older = older_model(reader, material);
    double color[4] = {1, 1, 1, 1};
    if (older)
        read_older_color(color, reader, older);
    else
        ew_gltf_color(color, reader, core_model(reader, material), "baseColorFactor");
    if (ew_gltf_choice(reader, material, "alphaMode", ALPHA_MODES) == EW_ALPHA_OPAQUE)
        color[3] = 1;
    return (ew_linear_rgba){(float)color[0], (float)color[1], (float)color[2], (float)color[3]};
}

static void read_emission(float emission[3], gltf_reader *reader, const json_t *material)
{
    double factor[4] = {0};
    ew_gltf_color(factor, reader, material, "emissiveFactor");
    const json_t *strength = ew_gltf_extension(reader, material, "KHR_materials_emissive_strength");
    for (int k = 0; k < 3; k++)
        emission[k] = (float)(factor[k] * ew_gltf_number(reader, strength, "emissiveStrength", 1));
}

ew_linear_rgba ew_gltf_line_color(gltf_reader *reader, const json_t *material)
{
    ew_linear_rgba color = base_color_of(reader, material);
    float emission[3];
    read_emission(emission, reader, material);
    return (ew_linear_rgba){color.r + emission[0], color.g + emission[1], color.b + emission[2],
                            color.a};
}

/* A volume absorbs only if it has a thickness and a distance over which it does. */
static void tint_by_volume(ew_linear_rgba *color, gltf_reader *reader, const json_t *material)
{
    const json_t *volume = ew_gltf_extension(reader, material, "KHR_materials_volume");
    double tint[4] = {1, 1, 1};
    if (ew_gltf_number(reader, volume, "thicknessFactor", 0) > 0 &&
        ew_gltf_number(reader, volume, "attenuationDistance", 0) > 0)
        ew_gltf_color(tint, reader, volume, "attenuationColor");
    *color = (ew_linear_rgba){color->r * (float)tint[0], color->g * (float)tint[1],
                              color->b * (float)tint[2], color->a};
}

static ew_status read_glass(ew_linear_rgba *color, conversion *with)
{
    gltf_reader *reader = with->reader;
    const json_t *extension = ew_gltf_extension(reader, with->json, "KHR_materials_transmission");
    double transmission = ew_gltf_number(reader, extension, "transmissionFactor", 0);
    /* Metal is opaque. Glass that leaves its share of metal to the default does not mean it. */
    const json_t *core = core_model(reader, with->json);
    if (!reference_of(reader, core, METAL_TEXTURE) && !reader->is_own)
        transmission *= 1 - ew_gltf_number(reader, core, "metallicFactor", 0);
    if (!(transmission > 0))
        return EW_OK;
    with->made.pbr.alpha_mode = EW_ALPHA_BLEND;
    tint_by_volume(color, reader, with->json);
    if (transmission < LEAST_GLASS_TRANSMISSION) {
        color->a *= (float)(1 - transmission);
    } else {
        double ior = ew_gltf_number(
            reader, ew_gltf_extension(reader, with->json, "KHR_materials_ior"), "ior", USUAL_IOR);
        double dispersion = ew_gltf_number(
            reader, ew_gltf_extension(reader, with->json, "KHR_materials_dispersion"), "dispersion",
            0);
        color->a = ew_color_byte(color->a) < 255 ? color->a : GLASS_ALPHA;
        with->made.base.ior = ior > 1 ? (float)d_min(ior, EW_MAX_IOR) : 0;
        with->made.base.dispersion = (float)d_min(d_max(dispersion, 0), EW_MAX_DISPERSION);
    }
    if (!reference_of(reader, extension, "transmissionTexture"))
        return EW_OK;
    return EW_SOURCE_NOTE(reader->source, EW_NOTE_WARNING,
                          "ignored a texture of transmission, so all of its material is clear");
}

/* ---- Whole materials ---- */

/* A texture of glossiness is taken to be a half throughout. */
static void read_older_finish(ew_pbr *pbr, gltf_reader *reader, const json_t *older)
{
    double share = reference_of(reader, older, SPECULAR_TEXTURE) ? 0.5 : 1;
    pbr->metallic = read_older_color((double[]){1, 1, 1, 1}, reader, older);
    pbr->roughness = (float)(1 - share * ew_gltf_number(reader, older, "glossinessFactor", 1));
}

static ew_status read_lit(conversion *with)
{
    gltf_reader *reader = with->reader;
    ew_pbr *pbr = &with->made.pbr;
    const json_t *older = older_model(reader, with->json);
    const json_t *core = older ? NULL : core_model(reader, with->json);
    pbr->metallic = (float)ew_gltf_number(reader, core, "metallicFactor", 1);
    pbr->roughness = (float)ew_gltf_number(reader, core, "roughnessFactor", 1);
    if (older)
        read_older_finish(pbr, reader, older);
    read_emission(pbr->emission, reader, with->json);
    if (ew_pbr_emits(pbr))
        EW_TRY(read_texture(with, EW_EMISSION_TEXTURE,
                            reference_of(reader, with->json, "emissiveTexture")));
    return read_texture(with, EW_METAL_ROUGHNESS_TEXTURE,
                        reference_of(reader, core, METAL_TEXTURE));
}

/* These are whole models of shading, and not additions to the usual one. */
static ew_status note_other_shading(gltf_reader *reader, const json_t *material)
{
    static const char *const names[] = {"KHR_materials_common", "KHR_technique_webgl",
                                        "KHR_techniques_webgl"};
    for (size_t i = 0; i < EW_COUNT(names); i++)
        if (ew_gltf_extension(reader, material, names[i]) && !core_model(reader, material))
            EW_TRY(EW_SOURCE_NOTE(reader->source, EW_NOTE_INCOMPLETE,
                                  "left out the colours of a material that needs %s", names[i]));
    return EW_OK;
}

static ew_status convert(conversion *with)
{
    gltf_reader *reader = with->reader;
    ew_file_material *made = &with->made;
    made->base.flags = EW_PBR | EW_VERTEX_COLORS |
                       (ew_gltf_flag(reader, with->json, "doubleSided", false) ? EW_TWO_SIDED : 0);
    made->pbr.alpha_mode = (uint32_t)ew_gltf_choice(reader, with->json, "alphaMode", ALPHA_MODES);
    made->pbr.alpha_cutoff = (float)ew_gltf_number(reader, with->json, "alphaCutoff", 0.5);
    made->pbr.unlit = ew_gltf_extension(reader, with->json, "KHR_materials_unlit") != NULL;
    ew_linear_rgba color = base_color_of(reader, with->json);
    EW_TRY(read_texture(with, EW_BASE_TEXTURE, base_texture_of(reader, with->json)));
    if (!made->pbr.unlit) {
        EW_TRY(read_lit(with));
        EW_TRY(read_glass(&color, with));
    }
    made->base.color = ew_color_direct(ew_rgba_of_light(color));
    return note_other_shading(reader, with->json);
}

/* The material of a primitive's edges gives the colour of its creases and pairs. */
ew_status ew_gltf_face_material(gltf_material *material, gltf_reader *reader,
                                const json_t *primitive)
{
    const json_t *edges = ew_gltf_extension(reader, primitive, EW_GLTF_EDGE_VISIBILITY);
    const json_t *given[] = {ew_gltf_follow(reader, primitive, "material", GLTF_MATERIALS),
                             ew_gltf_follow(reader, edges, "material", GLTF_MATERIALS)};
    ew_digest key = ew_digest_of(given, sizeof given);
    const gltf_material *known = ew_map_get(&reader->materials, key);
    *material = known ? *known : (gltf_material){EW_PLAIN_FACES, EW_NONE};
    if (known || !given[0])
        return EW_OK;
    conversion with = {reader, given[0], ew_file_material_of(EW_INHERITED), EW_NONE};
    EW_TRY(convert(&with));
    if (given[1])
        with.made.base.color.edge = ew_rgba_of_light(ew_gltf_line_color(reader, given[1]));
    material->uv_set = with.uv_set;
    EW_TRY(ew_material_add(&material->number, &reader->importer.materials, with.made));
    EW_NEW_COPY(known, reader->scratch, material, 1);
    return ew_map_set(&reader->materials, reader->scratch, key, known);
}

/* ---- Loading them all ---- */

typedef struct {
    gltf_reader *reader;
    EW_LIST(ew_bytes) files;
    bool *is_listed; /* for each image */
} material_loader;

typedef ew_status primitive_visitor(material_loader *loader, const json_t *primitive);

static ew_status visit_faces(material_loader *loader, primitive_visitor *visit)
{
    gltf_reader *reader = loader->reader;
    for (size_t s = 0; s < reader->shapes.count; s++) {
        const json_t *primitives =
            ew_gltf_array(reader, reader->shapes.items[s].mesh, "primitives");
        for (size_t p = 0; p < json_array_size(primitives); p++)
            if (ew_gltf_mode(reader, json_array_get(primitives, p)) >= GLTF_TRIANGLES)
                EW_TRY(visit(loader, json_array_get(primitives, p)));
    }
    return EW_OK;
}

static ew_status list_image(material_loader *loader, const json_t *reference)
{
    gltf_reader *reader = loader->reader;
    uint32_t image = image_of(reader, ew_gltf_follow(reader, reference, "index", GLTF_TEXTURES));
    if (image == EW_NONE || loader->is_listed[image])
        return EW_OK;
    loader->is_listed[image] = true;
    ew_bytes file;
    EW_TRY(find_embedded_image(&file, reader, image));
    if (file.size)
        EW_PUSH(loader->files, reader->scratch, file);
    return EW_OK;
}

/* Those that convert will load. */
static ew_status list_images(material_loader *loader, const json_t *primitive)
{
    gltf_reader *reader = loader->reader;
    const json_t *material = ew_gltf_follow(reader, primitive, "material", GLTF_MATERIALS);
    EW_TRY(list_image(loader, base_texture_of(reader, material)));
    if (ew_gltf_extension(reader, material, "KHR_materials_unlit"))
        return EW_OK;
    ew_pbr pbr = {0};
    read_emission(pbr.emission, reader, material);
    if (ew_pbr_emits(&pbr))
        EW_TRY(list_image(loader, reference_of(reader, material, "emissiveTexture")));
    const json_t *core = older_model(reader, material) ? NULL : core_model(reader, material);
    return list_image(loader, reference_of(reader, core, METAL_TEXTURE));
}

static ew_status load_base_texture(material_loader *loader, const json_t *primitive)
{
    gltf_reader *reader = loader->reader;
    const json_t *reference =
        base_texture_of(reader, ew_gltf_follow(reader, primitive, "material", GLTF_MATERIALS));
    return reference ? load_texture(&(ew_texture){0}, reader, reference) : EW_OK;
}

static ew_status load_material(material_loader *loader, const json_t *primitive)
{
    return ew_gltf_face_material(&(gltf_material){0}, loader->reader, primitive);
}

ew_status ew_gltf_load_materials(gltf_reader *reader)
{
    material_loader loader = {reader};
    EW_NEW_ZEROED(loader.is_listed, reader->scratch, json_array_size(reader->lists[GLTF_IMAGES]));
    EW_TRY(visit_faces(&loader, list_images));
    EW_TRY(ew_builder_decode_ahead(reader->source->builder, loader.files.items, loader.files.count,
                                   reader->source->threads));
    EW_TRY(visit_faces(&loader, load_base_texture));
    return visit_faces(&loader, load_material);
}
