/* Assimp's materials and vertex colours. A texture stands in for the colour, which is often black,
 * and so is a decal. */
#include "read/formats/assimp.h"

#ifdef HAVE_ASSIMP_CIMPORT_H

#include <stdlib.h>

typedef struct {
    const ew_assimp_import *from;
    const struct aiMaterial *given;
    ew_material_table *table;
} material_reader;

/* glTF's colours are linear; those of the other formats are sRGB already. */
static ew_rgba to_rgba(const ew_assimp_import *from, struct aiColor4D color)
{
    if (from->is_gltf)
        return ew_rgba_of_light((ew_linear_rgba){color.r, color.g, color.b, color.a});
    return (ew_rgba){ew_color_byte(color.r), ew_color_byte(color.g), ew_color_byte(color.b),
                     ew_color_byte(color.a)};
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

static bool repeats(enum aiTextureMapMode mode)
{
    return mode != aiTextureMapMode_Clamp && mode != aiTextureMapMode_Decal;
}

static ew_status read_texture(ew_texture *texture, unsigned *uv_set, material_reader *reader)
{
    struct aiString name;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    if (reader->from->api->aiGetMaterialTexture(reader->given, aiTextureType_DIFFUSE, 0, &name,
                                                NULL, uv_set, NULL, NULL, modes,
                                                NULL) != aiReturn_SUCCESS)
        return EW_OK;
    EW_TRY(load_texture(texture, reader, name.data));
    if (texture->bytes)
        texture->flags =
            (repeats(modes[0]) ? EW_REPEAT_U : 0) | (repeats(modes[1]) ? EW_REPEAT_V : 0);
    return EW_OK;
}

/* An opacity of 0 is not believed: programs disagree on its sense. */
static ew_color read_color(const material_reader *reader)
{
    const ew_assimp_api *api = reader->from->api;
    struct aiColor4D color = {1, 1, 1, 1};
    float opacity = 1;
    api->aiGetMaterialColor(reader->given, AI_MATKEY_COLOR_DIFFUSE, &color);
    api->aiGetMaterialFloatArray(reader->given, AI_MATKEY_OPACITY, &opacity, NULL);
    color.a = ew_min(color.a > 0 ? color.a : 1, opacity > 0 ? opacity : 1);
    return ew_color_direct(to_rgba(reader->from, color));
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
    material_reader reader = {from, from->scene->mMaterials[index], table};
    ew_file_material material = ew_file_material_of(read_color(&reader));
    int is_two_sided = true;
    if (from->is_gltf) /* no other format promises a winding */
        from->api->aiGetMaterialIntegerArray(reader.given, AI_MATKEY_TWOSIDED, &is_two_sided, NULL);
    material.base.flags = is_two_sided ? EW_TWO_SIDED : 0;
    EW_TRY(read_texture(&material.textures[EW_BASE_TEXTURE], &made->uv_set, &reader));
    return ew_material_add(&made->material, table, material);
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
