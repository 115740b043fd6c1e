/* "passes". The first pass to draw a set also gives it the material that other formats see. */
#include "read/json_mesh/reader.h"
#include "scene/color.h"

#define PASS_MEMBERS                                                                               \
    "sets|color|vertex_colors|texture|repeat|blend|depth_test|depth_write|lit|line_width|stipple|" \
    "join|cap|silhouettes"

/* Of all passes together. */
#define MAX_PASS_SETS 10000

typedef struct {
    ew_json_mesh *mesh;
    json_t *object;
    const char *where;
    ew_pass pass;
    EW_LIST(ew_pass_set) sets; /* of all passes */
    ew_map texture_indices;
} pass_reader;

#define PASS_FAULT(reader, format, ...)                                                            \
    EW_JSON_FAULT((reader)->mesh, "%s: " format, (reader)->where, __VA_ARGS__)

static ew_status read_flag(uint8_t *flags, pass_reader *reader, const char *name, uint8_t flag)
{
    const json_t *value = json_object_get(reader->object, name);
    if (value && !json_is_boolean(value))
        return PASS_FAULT(reader, "\"%s\" must be true or false", name);
    if (value)
        *flags = json_is_true(value) ? *flags | flag : *flags & ~flag;
    return EW_OK;
}

static ew_status read_choice(uint8_t *result, pass_reader *reader, const char *name,
                             const char *choices)
{
    const json_t *value = json_object_get(reader->object, name);
    int choice = value ? ew_json_choice(json_string_value(value), choices) : 0;
    if (choice < 0)
        return PASS_FAULT(reader, "\"%s\" must be one of %s", name, choices);
    *result = (uint8_t)choice;
    return EW_OK;
}

static ew_status read_color(pass_reader *reader)
{
    const json_t *value = json_object_get(reader->object, "color");
    ew_color color;
    ew_error cause;
    if (!value)
        return EW_OK;
    if (!json_is_string(value))
        return PASS_FAULT(reader, "\"color\" must be a string such as %s", "\"#FF8000\"");
    if (ew_color_parse(&color, json_string_value(value), NULL, &cause) != EW_OK)
        return PASS_FAULT(reader, "%s", cause.text);
    reader->pass.color = color.face;
    return EW_OK;
}

static ew_status read_line_style(pass_reader *reader)
{
    ew_pass *pass = &reader->pass;
    const json_t *width = json_object_get(reader->object, "line_width");
    if (width && !(ew_json_float(&pass->line_width, width) && pass->line_width > 0 &&
                   pass->line_width <= EW_MAX_LINE_WIDTH))
        return PASS_FAULT(reader, "\"line_width\" must be above 0 and at most %d",
                          EW_MAX_LINE_WIDTH);
    const json_t *stipple = json_object_get(reader->object, "stipple");
    size_t count = json_array_size(stipple);
    bool is_valid = count % 2 == 0 && count <= EW_MAX_STIPPLE;
    float period = 0;
    for (size_t i = 0; is_valid && i < count; period += pass->stipple[i++])
        is_valid =
            ew_json_float(&pass->stipple[i], json_array_get(stipple, i)) && pass->stipple[i] >= 0;
    if (stipple && !(is_valid && period >= EW_MIN_STIPPLE_PERIOD))
        return PASS_FAULT(reader,
                          "\"stipple\" must be up to %d pairs of lengths, on and off, that sum to "
                          "%d or more",
                          EW_MAX_STIPPLE / 2, EW_MIN_STIPPLE_PERIOD);
    EW_TRY(read_choice(&pass->join, reader, "join", "round|miter|bevel"));
    return read_choice(&pass->cap, reader, "cap", "round|butt|square");
}

static ew_status load_texture(uint32_t *index, ew_json_mesh *mesh, const char *name, bool repeats)
{
    ew_bytes file;
    EW_TRY(ew_source_read_asset(&file, mesh->source, name));
    ew_texture texture;
    EW_TRY(ew_source_texture(&texture, mesh->source, name, file));
    *index = EW_NONE;
    if (!texture.bytes)
        return EW_OK;
    texture.flags = repeats ? EW_REPEAT_U | EW_REPEAT_V : 0;
    *index = (uint32_t)mesh->textures.count;
    EW_PUSH(mesh->textures, mesh->builder->arena, texture);
    return EW_OK;
}

static ew_status read_texture(pass_reader *reader)
{
    ew_json_mesh *mesh = reader->mesh;
    const json_t *value = json_object_get(reader->object, "texture");
    uint8_t repeats = 0;
    EW_TRY(read_flag(&repeats, reader, "repeat", 1));
    if (!value)
        return EW_OK;
    const char *name = json_string_value(value);
    if (!name || !mesh->uvs)
        return PASS_FAULT(reader, "\"texture\" %s",
                          name ? "needs vertices with \"uv\"" : "must name a PNG or JPEG file");
    ew_digest key = ew_digest_chain(ew_digest_string(name), &repeats, sizeof repeats);
    const ew_value *known = ew_map_find(&reader->texture_indices, key);
    if (known)
        reader->pass.texture = (uint32_t)known->number;
    else
        EW_TRY(load_texture(&reader->pass.texture, mesh, name, repeats));
    return ew_map_put(&reader->texture_indices, mesh->scratch, key,
                      (ew_value){reader->pass.texture});
}

static bool has_vertex_colors(const ew_json_mesh *mesh)
{
    return json_object_get(json_object_get(mesh->root, "vertices"), "color");
}

static ew_status read_state(pass_reader *reader)
{
    ew_pass *pass = &reader->pass;
    *pass = (ew_pass){.color = {255, 255, 255, 255},
                      .texture = EW_NONE,
                      .line_width = 1,
                      .flags = EW_PASS_DEPTH_TEST | EW_PASS_DEPTH_WRITE | EW_PASS_LIT};
    EW_TRY(read_color(reader));
    EW_TRY(read_texture(reader));
    EW_TRY(read_choice(&pass->blend, reader, "blend", "alpha|none|add|multiply"));
    EW_TRY(read_flag(&pass->flags, reader, "depth_test", EW_PASS_DEPTH_TEST));
    EW_TRY(read_flag(&pass->flags, reader, "depth_write", EW_PASS_DEPTH_WRITE));
    EW_TRY(read_flag(&pass->flags, reader, "lit", EW_PASS_LIT));
    EW_TRY(read_flag(&pass->flags, reader, "vertex_colors", EW_PASS_VERTEX_COLORS));
    EW_TRY(read_flag(&pass->flags, reader, "silhouettes", EW_PASS_SILHOUETTES));
    if (pass->flags & EW_PASS_SILHOUETTES && json_object_get(reader->object, "stipple"))
        return PASS_FAULT(reader, "silhouettes cannot have a \"%s\"", "stipple");
    if (pass->flags & EW_PASS_VERTEX_COLORS && !has_vertex_colors(reader->mesh))
        return PASS_FAULT(reader, "\"vertex_colors\" needs vertices with \"%s\"", "color");
    return read_line_style(reader);
}

static ew_status read_pass_sets(pass_reader *reader)
{
    ew_json_mesh *mesh = reader->mesh;
    const json_t *names = json_object_get(reader->object, "sets");
    ew_pass *pass = &reader->pass;
    pass->sets = (ew_range){(uint32_t)reader->sets.count, (uint32_t)json_array_size(names)};
    if (!pass->sets.count)
        return PASS_FAULT(reader, "it needs \"%s\", a list of the names of sets", "sets");
    if (json_array_size(names) > MAX_PASS_SETS - reader->sets.count)
        return EW_JSON_OVER_LIMIT(mesh, "passes draw more than the limit of %d sets",
                                  MAX_PASS_SETS);
    bool has_wide_lines = pass->flags & EW_PASS_SILHOUETTES;
    for (size_t i = 0; i < pass->sets.count; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        const ew_value *run = name ? ew_map_find(&mesh->set_indices, ew_digest_string(name)) : NULL;
        if (!run)
            return PASS_FAULT(reader, "there is no set \"%s\"", name ? name : "(not a string)");
        EW_PUSH(reader->sets, mesh->scratch, mesh->sets.items[run->number]);
        has_wide_lines |= mesh->sets.items[run->number].is_wide;
        ew_run *drawn = &mesh->runs.items[run->number];
        if (drawn->material.color.source != EW_COLOR_FIXED)
            drawn->material =
                (ew_material){ew_color_direct(pass->color),
                              drawn->triangles.count ? pass->texture : EW_NONE, EW_TWO_SIDED};
    }
    if (pass->line_width != 1 && !has_wide_lines)
        return EW_JSON_WARN(mesh, "%s: \"line_width\" is for wide_lines, and it draws none",
                            reader->where);
    return EW_OK;
}

static ew_status warn_of_unused(ew_json_mesh *mesh, bool has_passes)
{
    const char *name;
    json_t *set;
    size_t r = 0;
    json_object_foreach (json_object_get(mesh->root, "sets"), name, set) {
        if (has_passes && mesh->runs.items[r].material.color.source != EW_COLOR_FIXED)
            EW_TRY(EW_JSON_WARN(mesh, "no pass draws the set \"%s\"", name));
        r++;
    }
    if (!has_passes && has_vertex_colors(mesh))
        return EW_JSON_WARN(mesh, "vertex colours show only in a pass with \"vertex_colors\"");
    return EW_OK;
}

ew_status ew_json_read_passes(ew_json_mesh *mesh)
{
    const json_t *list = json_object_get(mesh->root, "passes");
    if (list && !json_is_array(list))
        return EW_JSON_FAULT(mesh, "\"passes\" must be a list");
    pass_reader reader = {mesh};
    EW_LIST(ew_pass) passes = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        reader.object = json_array_get(list, i);
        EW_ALLOCATED(reader.where, ew_arena_printf(mesh->scratch, "pass %zu", i));
        EW_TRY(ew_json_check_members(mesh, reader.object, PASS_MEMBERS, reader.where));
        EW_TRY(read_state(&reader));
        EW_TRY(read_pass_sets(&reader));
        EW_PUSH(passes, mesh->scratch, reader.pass);
    }
    EW_TRY(warn_of_unused(mesh, passes.count));
    if (!passes.count)
        return EW_OK;
    EW_TRY(ew_json_add_extra(mesh, EW_TAG_PASSES, passes.items, passes.count, sizeof(ew_pass)));
    return ew_json_add_extra(mesh, EW_TAG_SETS, reader.sets.items, reader.sets.count,
                             sizeof(ew_pass_set));
}
