/* Turns a triangle's properties into layers, and those into the cheapest material that shows them:
 * colours, a texture times colours, a decal on a colour, or else a texture that blends them. */
#include "read/3mf/layers.h"

/* Further flat colours are vertex colours, which cost less than as many materials. */
#define MAX_PLAIN_COLORS 256

#define PNG_HEAD_SIZE 512

/* ---- Layers ---- */

/* Cura keeps painted seams, supports and extruders as bits of a PNG that looks black. Its
 * description lists which it has, and is compressed only if that is all three. */
static ew_status read_image(ew_3mf_texture *texture, ew_3mf_document *document,
                            const ew_3mf_part *part, ew_bytes file)
{
    size_t size = file.size < PNG_HEAD_SIZE ? file.size : PNG_HEAD_SIZE;
#define HAS(text) memmem(file.data, size, text, strlen(text))
    if (!part->is_from_cura || !HAS("XtDescription"))
        return ew_source_texture(&texture->image, document->source, texture->path, file);
    return HAS("extruder") || HAS("zTXt") ? ew_3mf_note(document, EW_3MF_CURA_PAINT) : EW_OK;
}

static ew_status read_texture(ew_3mf_texture *texture, ew_3mf_document *document,
                              const ew_3mf_part *part)
{
    if (texture->is_read)
        return EW_OK;
    texture->is_read = true;
    ew_dir_entry *file;
    EW_TRY(ew_package_find(&file, &document->package, texture->named_in, texture->path));
    if (!file)
        return EW_SOURCE_NOTE(document->source, EW_NOTE_INCOMPLETE, "lacks the texture %.256s",
                              texture->path);
    ew_digest key = ew_digest_of(&file->zip_index, sizeof file->zip_index);
    const ew_3mf_texture *twin = ew_map_get(&document->images, key);
    if (twin) {
        texture->image = twin->image;
        texture->pixels = twin->pixels;
    } else {
        EW_NEW_ZEROED(texture->pixels, document->arena, 1);
        ew_bytes bytes;
        ew_mark mark = ew_arena_mark(&document->temporary);
        EW_TRY(ew_package_read(&bytes, &document->temporary, &document->package, file));
        EW_TRY(read_image(texture, document, part, bytes));
        ew_arena_rewind(&document->temporary, mark);
        EW_TRY(ew_map_set(&document->images, document->arena, key, texture));
    }
    static const uint32_t across[] = {EW_REPEAT_U, EW_MIRROR_U, 0, 0};
    static const uint32_t down[] = {EW_REPEAT_V, EW_MIRROR_V, 0, 0};
    texture->image.flags = across[texture->tiles[0]] | down[texture->tiles[1]] |
                           (texture->is_nearest ? EW_NEAREST : 0);
    return EW_OK;
}

static bool holds(const ew_3mf_group *group, const uint32_t *index)
{
    return group && index[0] < group->count && index[1] < group->count && index[2] < group->count;
}

/* Adds nothing if it cannot be drawn. */
static ew_status add_layer(ew_3mf_layers *layers, ew_3mf_document *document,
                           const ew_3mf_part *part, const ew_3mf_group *group,
                           const uint32_t *index, bool multiplies)
{
    if (!holds(group, index) || group->kind == EW_XML_MULTIPROPERTIES)
        return ew_3mf_note(document, EW_3MF_BAD_PROPERTY);
    if (group->has_bad_color)
        EW_TRY(ew_3mf_note(document, EW_3MF_BAD_COLOR));
    bool is_base = group->kind == EW_XML_BASEMATERIALS;
    ew_3mf_layer layer = {.is_material = is_base || group->kind == EW_XML_COMPOSITEMATERIALS,
                          .multiplies = multiplies};
    if (group->kind == EW_XML_TEXTURE2DGROUP) {
        ew_3mf_texture *texture = ew_3mf_resource(document, part, EW_XML_TEXTURE2D, group->texture);
        if (!texture)
            return ew_3mf_note(document, EW_3MF_BAD_PROPERTY);
        EW_TRY(read_texture(texture, document, part));
        if (!texture->image.bytes)
            return EW_OK;
        layer.texture = texture;
    }
    for (int k = 0; k < 3; k++)
        if (layer.texture)
            layer.uvs[k] = group->uvs.items[index[k]];
        else /* base materials make no gradients */
            layer.colors[k] = group->colors.items[index[is_base ? 0 : k]];
    layers->items[layers->count++] = layer;
    return EW_OK;
}

static ew_status gather_layers(ew_3mf_layers *layers, ew_3mf_document *document,
                               const ew_3mf_part *part, ew_3mf_properties properties)
{
    if (properties.group == EW_NONE)
        return EW_OK;
    const ew_3mf_group *group = ew_3mf_resource(document, part, EW_XML_OTHER, properties.group);
    const uint32_t *index = properties.index;
    if (!holds(group, index) || group->kind != EW_XML_MULTIPROPERTIES)
        return add_layer(layers, document, part, group, index, false);
    for (size_t i = 0; i < group->ids.count; i++) {
        uint32_t within[3];
        for (int k = 0; k < 3; k++)
            within[k] = group->indices.items[index[k] * group->ids.count + i];
        EW_TRY(add_layer(layers, document, part,
                         ew_3mf_resource(document, part, EW_XML_OTHER, group->ids.items[i]), within,
                         group->multiplying >> i & 1));
    }
    return EW_OK;
}

static ew_3mf_properties with_defaults(ew_3mf_properties given, const ew_3mf_object *object)
{
    if (given.index[0] == EW_NONE) {
        if (object->properties.group != EW_NONE || given.group == EW_NONE)
            return object->properties;
        given.index[0] = 0;
    }
    if (given.group == EW_NONE)
        given.group = object->properties.group;
    for (int k = 1; k < 3; k++)
        if (given.index[k] == EW_NONE)
            given.index[k] = given.index[0];
    return given;
}

ew_rgba ew_3mf_default_color(const ew_3mf_document *document, const ew_3mf_object *object)
{
    const ew_3mf_group *group =
        ew_3mf_resource(document, object->part, EW_XML_OTHER, object->properties.group);
    uint32_t index = object->properties.index[0];
    if (!group || index >= group->colors.count)
        return (ew_rgba){0};
    ew_rgba color = group->colors.items[index];
    color.a = group->kind == EW_XML_COLORGROUP ? 255 : color.a;
    return color;
}

/* ---- Materials ---- */

static ew_status set_colors(ew_3mf_surface *surface, ew_importer *importer, const ew_rgba *colors)
{
    for (int k = 0; k < 3; k++) {
        surface->corners[k].color = (uint32_t)importer->colors.count;
        EW_PUSH(importer->colors, importer->scratch, colors[k]);
    }
    return EW_OK;
}

/* Without EW_PBR, it is a decal. A colour with an alpha of 0 is the user's. */
static ew_status set_texture(ew_3mf_surface *surface, ew_3mf_document *document, ew_texture texture,
                             const ew_uv *uvs, ew_rgba color, uint32_t flags)
{
    ew_importer *importer = &document->importer;
    for (int k = 0; k < 3; k++) {
        surface->corners[k].uv = (uint32_t)importer->uvs.count;
        EW_PUSH(importer->uvs, importer->scratch, uvs[k]);
    }
    struct {
        ew_texture texture;
        ew_rgba color;
        uint32_t flags;
    } key = {texture, color, flags};
    size_t count = importer->materials.list.count;
    EW_TRY(ew_map_intern(&surface->material, &document->materials, document->arena,
                         ew_digest_of(&key, sizeof key), count));
    if (surface->material < count)
        return EW_OK;
    ew_file_material material =
        ew_file_material_of(color.a ? ew_color_direct(color) : EW_INHERITED);
    material.base.flags |= flags;
    material.textures[EW_BASE_TEXTURE] = texture;
    return ew_material_add(&surface->material, &importer->materials, material);
}

static bool has_style(const ew_3mf_layer *layer, ew_3mf_tile_style style)
{
    return (layer->texture->tiles[0] == style || layer->texture->tiles[1] == style) &&
           !ew_3mf_is_on_one_tile(layer->uvs);
}

static bool is_product(const ew_3mf_layers *layers)
{
    for (size_t i = 1; i < layers->count; i++)
        if (!layers->items[i].multiplies)
            return false;
    return !layers->items->is_material;
}

static bool is_decal(const ew_3mf_layers *layers)
{
    const ew_3mf_layer *top = &layers->items[layers->count - 1];
    for (const ew_3mf_layer *below = layers->items; below < top; below++)
        if (!ew_3mf_is_flat(below->colors))
            return false;
    return layers->count > 1 && top->texture && !top->multiplies && !has_style(top, EW_3MF_CLAMP);
}

static void blend_corners(ew_rgba *colors, const ew_3mf_layers *layers, size_t count)
{
    for (int k = 0; k < 3; k++)
        colors[k] = ew_3mf_blend_colors(layers->items, count, k);
}

static ew_status set_layered_textures(ew_3mf_surface *surface, ew_3mf_document *document,
                                      const ew_3mf_layers *layers, const ew_3mf_layer *top)
{
    ew_texture blended;
    ew_uv uvs[3];
    EW_TRY(ew_3mf_flatten(&blended, uvs, document, layers));
    if (blended.bytes)
        return set_texture(surface, document, blended, uvs, EW_WHITE, EW_PBR);
    EW_TRY(ew_3mf_note(document, EW_3MF_TOO_MANY_LAYERS));
    return set_texture(surface, document, top->texture->image, top->uvs,
                       ew_3mf_blend_colors(layers->items, 1, 0), 0);
}

static ew_status set_layers(ew_3mf_surface *surface, ew_3mf_document *document,
                            const ew_3mf_object *object, const ew_3mf_layers *layers)
{
    const ew_3mf_layer *top = NULL;
    size_t texture_count = 0;
    for (size_t i = 0; i < layers->count; i++) {
        top = layers->items[i].texture ? &layers->items[i] : top;
        texture_count += layers->items[i].texture != NULL;
    }
    ew_rgba colors[3];
    if (!top) {
        blend_corners(colors, layers, layers->count);
        if (ew_3mf_is_flat(colors) && document->importer.materials.list.count < MAX_PLAIN_COLORS)
            return ew_material_of_color(&surface->material, &document->importer.materials, *colors);
        return set_colors(surface, &document->importer, colors);
    }
    ew_texture image = top->texture->image;
    if (layers->count == 1 && has_style(top, EW_3MF_NO_TILES))
        return set_texture(surface, document, image, top->uvs,
                           ew_3mf_default_color(document, object), 0);
    if (texture_count == 1 && is_product(layers)) {
        blend_corners(colors, layers, layers->count);
        EW_TRY(set_colors(surface, &document->importer, colors));
        return set_texture(surface, document, image, top->uvs, EW_WHITE, EW_PBR | EW_VERTEX_COLORS);
    }
    if (texture_count == 1 && is_decal(layers))
        return set_texture(surface, document, image, top->uvs,
                           ew_3mf_blend_colors(layers->items, layers->count - 1, 0), 0);
    return set_layered_textures(surface, document, layers, top);
}

ew_status ew_3mf_surface_of(ew_3mf_surface *surface, ew_3mf_document *document,
                            const ew_3mf_object *object, ew_3mf_properties properties)
{
    const ew_face_vertex bare = {EW_NONE, EW_NONE, EW_NONE, EW_NONE};
    *surface = (ew_3mf_surface){EW_PLAIN_FACES, {bare, bare, bare}};
    ew_3mf_layers layers;
    layers.count = 0;
    EW_TRY(gather_layers(&layers, document, object->part, with_defaults(properties, object)));
    if (!layers.count)
        EW_TRY(gather_layers(&layers, document, object->part, object->properties));
    return layers.count ? set_layers(surface, document, object, &layers) : EW_OK;
}
