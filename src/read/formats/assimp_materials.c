/* Assimp's materials and vertex colours. Those of glTF 2 keep their metal-roughness model. In the
 * other formats a texture stands in for the colour, which is often black, and so is a decal. */
#include "read/formats/assimp.h"

#ifdef HAVE_ASSIMP_CIMPORT_H

#include <stdlib.h>

#define GLTF_USUAL_IOR 1.5f

typedef struct {
    const ew_assimp_import *from;
    const struct aiMaterial *given;
    ew_material_table *table;
    ew_file_material made;
    unsigned uv_set;
    bool has_texture; /* which has set `uv_set` and the transform */
} material_reader;

/* glTF's colours are linear; those of the other formats are sRGB already. */
static ew_rgba to_rgba(const ew_assimp_import *from, struct aiColor4D color)
{
    if (from->is_gltf)
        return ew_rgba_of_light((ew_linear_rgba){color.r, color.g, color.b, color.a});
    return (ew_rgba){ew_color_byte(color.r), ew_color_byte(color.g), ew_color_byte(color.b),
                     ew_color_byte(color.a)};
}

static float number_of(const material_reader *reader, const char *key, float otherwise)
{
    reader->from->api->aiGetMaterialFloatArray(reader->given, key, 0, 0, &otherwise, NULL);
    return otherwise;
}

static int integer_of(const material_reader *reader, const char *key, int otherwise)
{
    reader->from->api->aiGetMaterialIntegerArray(reader->given, key, 0, 0, &otherwise, NULL);
    return otherwise;
}

/* The name is "*" and a number, or that of a file that the scene may hold. */
static const struct aiTexture *find_embedded(const struct aiScene *scene, const char *name)
{
    if (*name == '*') {
        unsigned long index = strtoul(name + 1, NULL, 10);
        return index < scene->mNumTextures ? scene->mTextures[index] : NULL;
    }
    for (unsigned t = 0; t < scene->mNumTextures; t++)
        if (!strcmp(ew_base_name(scene->mTextures[t]->mFilename.data), ew_base_name(name)))
            return scene->mTextures[t];
    return NULL;
}

static ew_status load_texture(ew_texture *texture, material_reader *reader, const char *name)
{
    const struct aiTexture *held = find_embedded(reader->from->scene, name);
    if (!held)
        return ew_texture_from_file(texture, reader->table, "", name);
    return ew_texture_from_bytes(
        texture, reader->table, name,
        (ew_bytes){(const char *)held->pcData, held->mHeight ? 0 : held->mWidth});
}

static uint32_t wrap_flag(enum aiTextureMapMode mode, uint32_t repeat, uint32_t mirror)
{
    if (mode == aiTextureMapMode_Clamp || mode == aiTextureMapMode_Decal)
        return 0;
    return mode == aiTextureMapMode_Mirror ? mirror : repeat;
}

/* KHR_texture_transform. Assimp restates it as a turn about the image's middle, with v upwards,
 * which is undone here. */
static void read_transform(float rows[2][3], const material_reader *reader, enum aiTextureType type)
{
    float given[5] = {0, 0, 1, 1, 0}; /* an aiUVTransform */
    reader->from->api->aiGetMaterialFloatArray(reader->given, AI_MATKEY_UVTRANSFORM(type, 0), given,
                                               &(unsigned){EW_COUNT(given)});
    float x = given[2], y = given[3], cosine = cosf(given[4]), sine = -sinf(given[4]);
    const float made[2][3] = {
        {cosine * x, sine * y, given[0] - x / 2 * (1 + sine - cosine)},
        {-sine * x, cosine * y, y / 2 * (sine + cosine - 1) + 1 - y - given[1]}};
    memcpy(rows, made, sizeof made);
}

/* A material has one set of coordinates and one transform: those of its first texture. */
static bool shares_coordinates(material_reader *reader, enum aiTextureType type, unsigned uv_set)
{
    ew_pbr own = reader->made.pbr;
    if (reader->made.base.flags & EW_PBR)
        read_transform(own.uv_transform, reader, type);
    if (!reader->has_texture) {
        reader->has_texture = true;
        reader->uv_set = uv_set;
        reader->made.pbr = own;
    }
    bool is_same = uv_set == reader->uv_set;
    for (int i = 0; i < 6; i++)
        is_same &= !islessgreater(own.uv_transform[i / 3][i % 3],
                                  reader->made.pbr.uv_transform[i / 3][i % 3]);
    return is_same;
}

static ew_status read_texture(material_reader *reader, ew_texture_slot slot,
                              enum aiTextureType type)
{
    struct aiString name;
    unsigned uv_set = 0;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    if (reader->from->api->aiGetMaterialTexture(reader->given, type, 0, &name, NULL, &uv_set, NULL,
                                                NULL, modes, NULL) != aiReturn_SUCCESS)
        return EW_OK;
    ew_texture *texture = &reader->made.textures[slot];
    if (shares_coordinates(reader, type, uv_set))
        EW_TRY(load_texture(texture, reader, name.data));
    else
        EW_TRY(EW_SOURCE_NOTE(reader->table->source, EW_NOTE_WARNING,
                              "ignored a texture of %s that has coordinates of its own",
                              slot == EW_EMISSION_TEXTURE ? "emission" : "metal and roughness"));
    bool may_mirror = reader->made.base.flags & EW_PBR;
    texture->flags = wrap_flag(modes[0], EW_REPEAT_U, may_mirror ? EW_MIRROR_U : EW_REPEAT_U) |
                     wrap_flag(modes[1], EW_REPEAT_V, may_mirror ? EW_MIRROR_V : EW_REPEAT_V);
    if (!texture->bytes)
        ew_material_drop_texture(&reader->made, slot);
    return EW_OK;
}

/* Only glTF 2 has an alpha mode. */
static void read_pbr(material_reader *reader)
{
    const ew_assimp_api *api = reader->from->api;
    struct aiString mode = {0};
    api->aiGetMaterialString(reader->given, "$mat.gltf.alphaMode", 0, 0, &mode);
    if (!mode.length)
        return;
    reader->made.base.flags |= EW_PBR | EW_VERTEX_COLORS;
    ew_pbr *pbr = &reader->made.pbr;
    pbr->alpha_mode = !strcmp(mode.data, "BLEND")  ? EW_ALPHA_BLEND
                      : !strcmp(mode.data, "MASK") ? EW_ALPHA_MASK
                                                   : EW_ALPHA_OPAQUE;
    pbr->alpha_cutoff = number_of(reader, "$mat.gltf.alphaCutoff", pbr->alpha_cutoff);
    pbr->unlit = integer_of(reader, "$mat.shadingm", 0) == aiShadingMode_NoShading;
    /* The older model of specular colour and glossiness has no metal. */
    float glossiness = number_of(reader, "$mat.glossinessFactor", -1);
    pbr->metallic = glossiness < 0 ? number_of(reader, "$mat.metallicFactor", 1) : 0;
    pbr->roughness = glossiness < 0 ? number_of(reader, "$mat.roughnessFactor", 1) : 1 - glossiness;
    struct aiColor4D emission = {0};
    api->aiGetMaterialColor(reader->given, AI_MATKEY_COLOR_EMISSIVE, &emission);
    float strength = number_of(reader, "$mat.emissiveIntensity", 1);
    pbr->emission[0] = emission.r * strength;
    pbr->emission[1] = emission.g * strength;
    pbr->emission[2] = emission.b * strength;
}

static void read_color(material_reader *reader)
{
    ew_file_material *made = &reader->made;
    struct aiColor4D color = {1, 1, 1, 1};
    reader->from->api->aiGetMaterialColor(reader->given, AI_MATKEY_COLOR_DIFFUSE, &color);
    float opacity = number_of(reader, "$mat.opacity", 1);
    if (opacity > 0)
        color.a = ew_min(color.a, opacity);
    /* Assimp gives 0 for a 3MF colour that has no alpha. */
    if (made->base.flags & EW_PBR ? made->pbr.alpha_mode == EW_ALPHA_OPAQUE
                                  : !reader->from->is_gltf && color.a == 0)
        color.a = 1;
    float ior = number_of(reader, "$mat.refracti", GLTF_USUAL_IOR);
    if (made->base.flags & EW_PBR && number_of(reader, "$mat.transmission.factor", 0) > 0 &&
        ior > 1 && isfinite(ior)) {
        color.a = color.a < 1 ? color.a : 0.5f;
        made->base.ior = ior;
        made->pbr.alpha_mode = EW_ALPHA_BLEND;
    }
    made->base.color = ew_color_direct(to_rgba(reader->from, color));
}

/* Whether Assimp made the material up for meshes that have none. */
static bool is_default_material(const ew_assimp_import *from, unsigned index)
{
    struct aiString name = {0};
    from->api->aiGetMaterialString(from->scene->mMaterials[index], AI_MATKEY_NAME, &name);
    if (from->is_gltf)
        return index + 1 == from->scene->mNumMaterials && !name.length;
    return !name.length || !strcmp(name.data, AI_DEFAULT_MATERIAL_NAME);
}

ew_status ew_assimp_convert_material(ew_assimp_material *made, ew_material_table *table,
                                     const ew_assimp_import *from, unsigned index)
{
    *made = (ew_assimp_material){EW_PLAIN_FACES};
    if (is_default_material(from, index))
        return EW_OK;
    material_reader reader = {from, from->scene->mMaterials[index], table,
                              ew_file_material_of(EW_INHERITED)};
    /* Only glTF promises a winding. */
    if (from->is_gltf && !integer_of(&reader, "$mat.twosided", 1))
        reader.made.base.flags = 0;
    read_pbr(&reader);
    read_color(&reader);
    EW_TRY(read_texture(&reader, EW_BASE_TEXTURE, aiTextureType_DIFFUSE));
    if (reader.made.base.flags & EW_PBR && !reader.made.pbr.unlit) {
        if (ew_pbr_emits(&reader.made.pbr))
            EW_TRY(read_texture(&reader, EW_EMISSION_TEXTURE, aiTextureType_EMISSIVE));
        EW_TRY(read_texture(&reader, EW_METAL_ROUGHNESS_TEXTURE, aiTextureType_METALNESS));
    }
    made->uv_set = reader.uv_set;
    return ew_material_add(&made->material, table, reader.made);
}

ew_status ew_assimp_load_base_textures(ew_material_table *table, const ew_assimp_import *from)
{
    const struct aiScene *scene = from->scene;
    for (unsigned m = 0; m < scene->mNumMeshes; m++) {
        material_reader reader = {from, scene->mMaterials[scene->mMeshes[m]->mMaterialIndex], table,
                                  ew_file_material_of(EW_INHERITED)};
        EW_TRY(read_texture(&reader, EW_BASE_TEXTURE, aiTextureType_DIFFUSE));
    }
    return EW_OK;
}

/* Assimp gives an alpha of 0 where the file has none, and leaves those of an OFF at 0 to 255. */
ew_status ew_assimp_add_colors(ew_importer *importer, const ew_assimp_import *from,
                               const struct aiMesh *mesh)
{
    const struct aiColor4D *colors = mesh->mColors[0];
    if (!colors)
        return EW_OK;
    float brightest = 0, most_alpha = 0;
    for (unsigned v = 0; v < mesh->mNumVertices; v++) {
        brightest = ew_max(ew_max(brightest, colors[v].r), ew_max(colors[v].g, colors[v].b));
        most_alpha = ew_max(most_alpha, colors[v].a);
    }
    float scale = from->is_gltf ? 1 : (float)ew_color_scale(brightest);
    float alpha_scale = from->is_gltf ? 1 : (float)ew_color_scale(most_alpha);
    bool has_alpha =
        most_alpha > 0 && !(from->is_gltf && is_default_material(from, mesh->mMaterialIndex));
    EW_RESERVE(importer->colors, importer->scratch, mesh->mNumVertices);
    for (unsigned v = 0; v < mesh->mNumVertices; v++)
        importer->colors.items[importer->colors.count++] = to_rgba(
            from, (struct aiColor4D){colors[v].r * scale, colors[v].g * scale, colors[v].b * scale,
                                     has_alpha ? colors[v].a * alpha_scale : 1});
    return EW_OK;
}

#endif
