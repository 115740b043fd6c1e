/* Resolves a line's colour code and texmap in the context where its block is placed, and makes
 * texture coordinates by planar, cylindrical or spherical projection. */
#include "base/vec.h"
#include "read/ldraw/plan.h"
#include "read/ldraw/studio_colors.h"
#include "scene/texture.h"

#include <assert.h>
#include <stdarg.h>

ew_status ew_note_fault(const ew_plan *plan, const ew_link_node *node, uint32_t line,
                        const char *format, ...)
{
    char text[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return ew_builder_note(plan->builder, node->in_library ? EW_NOTE_LIBRARY : EW_NOTE_WARNING,
                           node->label, line, NULL, "%s", text);
}

static const ew_color_def *find_definition(const ew_color_scope *scope, uint32_t code)
{
    const ew_color_def *definition = NULL;
    for (; scope && !definition; scope = scope->outer)
        definition = ew_block_definition(scope->block, scope->defined, code);
    return definition;
}

/* Studio means no blend by a code from 256 to 511, but a colour that a newer library has. */
static bool look_up_standard(ew_color *color, const ew_ldraw_input *from, uint32_t code)
{
    ew_palette palette = from->library->palette;
    if (from->dialect && !ew_palette_find(palette, code) && ew_studio_color(color, palette, code))
        return true;
    return ew_color_from_code(color, palette, code) || ew_studio_color(color, palette, code);
}

static bool look_up(ew_color *color, const ew_color_scope *scope, const ew_ldraw_input *from,
                    uint32_t code)
{
    const ew_color_def *definition = find_definition(scope, code);
    if (!definition)
        return look_up_standard(color, from, code);
    *color = definition->named.color;
    const ew_color_def *edge_definition = find_definition(scope, definition->edge_code);
    ew_color edge;
    if (edge_definition)
        color->edge = edge_definition->named.color.face;
    else if (ew_color_from_code(&edge, from->library->palette, definition->edge_code))
        color->edge = edge.face;
    return true;
}

ew_status ew_state_color(ew_color *color, const ew_plan *plan, const ew_link_node *node,
                         const ew_line_state *state, const ew_ldraw_context *context)
{
    if (state->code == EW_CODE_MAIN || state->code == EW_CODE_EDGE) {
        *color = ew_color_resolve(state->code == EW_CODE_MAIN ? EW_INHERITED : EW_INHERITED_EDGE,
                                  context->color);
        return EW_OK;
    }
    ew_color_scope scope = {context->colors, node->block, state->defined};
    if (look_up(color, &scope, plan->from, state->code))
        return EW_OK;
    *color = ew_color_default();
    color->code = state->code;
    return ew_note_fault(plan, node, state->line, "colour %u is not defined; it is drawn grey",
                         state->code);
}

static const ew_link_node *good_image(const ew_link_node *node, const ew_texmap *map)
{
    const ew_link_node *image = map->image == EW_NONE ? NULL : node->targets[map->image];
    return image && image->texture.bytes ? image : NULL;
}

bool ew_state_decal(ew_bound_texmap *decal, const ew_link_node *node, const ew_line_state *state,
                    const ew_ldraw_context *context)
{
    decal->map = NULL;
    for (uint32_t section = state->section; section != EW_NONE;) {
        const ew_texmap *map = &node->block->texmaps[section / EW_SECTION_KINDS];
        const ew_link_node *image = good_image(node, map);
        if (section % EW_SECTION_KINDS == (image ? EW_SECTION_FALLBACK : EW_SECTION_TEXTURED_ONLY))
            return false;
        if (image && !decal->map)
            *decal = (ew_bound_texmap){map, image, EW_IDENTITY};
        section = map->outer;
    }
    if (!decal->map && context->decal)
        *decal = *context->decal;
    return true;
}

ew_status ew_prepare_images(ew_plan *plan, const ew_link_node *node)
{
    const ew_block *block = node->block;
    for (uint32_t i = 0; i < block->texmap_count; i++) {
        const ew_texmap *map = &block->texmaps[i];
        ew_link_node *image = map->image == EW_NONE ? NULL : node->targets[map->image];
        if (map->image == EW_NONE || (image && image->is_visited))
            continue;
        ew_error fault = {.text = "it cannot be found"};
        ew_status status =
            image ? ew_builder_texture(&image->texture, plan->builder, image->image, &fault)
                  : EW_BAD_INPUT;
        if (status == EW_NO_MEMORY)
            return status;
        if (plan->builder->texture_pixels > EW_MAX_TEXTURE_PIXELS)
            return EW_FAIL(plan->source->error, status, "%s", fault.text);
        if (image)
            image->is_visited = true;
        if (status != EW_OK)
            EW_TRY(ew_note_fault(plan, node, map->line, "the fallback is drawn for %s: %s",
                                 block->names[map->image].written, fault.text));
    }
    return EW_OK;
}

/* ---- Texture coordinates ---- */

/* A point this near the axis, relative to its distance from the centre, has no angle of its own. */
#define ON_AXIS 1e-4f

static ew_uv project_planar(const ew_texmap *map, ew_vec3 point)
{
    ew_vec3 offset = ew_sub(point, map->point[0]);
    ew_vec3 right = ew_sub(map->point[1], map->point[0]);
    ew_vec3 down = ew_sub(map->point[2], map->point[0]);
    return (ew_uv){ew_dot(offset, right) / ew_dot(right, right),
                   ew_dot(offset, down) / ew_dot(down, down)};
}

/* Gives the angle about the axis as u, in radians, or NAN on the axis. */
static ew_uv project_angular(const ew_texmap *map, ew_vec3 point)
{
    ew_vec3 offset = ew_sub(point, map->point[0]);
    ew_vec3 second = ew_sub(map->point[1], map->point[0]);
    ew_vec3 third = ew_sub(map->point[2], map->point[0]);
    bool is_sphere = map->method == EW_SPHERICAL;
    ew_vec3 axis = ew_unit(is_sphere ? ew_cross(second, third) : second);
    ew_vec3 across = ew_unit(ew_cross(axis, is_sphere ? second : third));
    float x = ew_dot(offset, ew_cross(across, axis));
    float y = ew_dot(offset, across);
    float height = ew_dot(offset, axis);
    float radius = hypotf(x, y);
    return (ew_uv){radius > ON_AXIS * ew_length(offset) ? atan2f(y, x) : NAN,
                   is_sphere ? 0.5f - atan2f(height, radius) / (float)EW_RADIANS(map->degrees[1])
                             : 1 - height / ew_length(second)};
}

/* Keeps a face's angles within half a turn of each other, and turns them into u. */
static void unwrap(ew_uv *uvs, int count, float degrees)
{
    float sum = 0;
    int known = 0;
    for (int k = 0; k < count; k++)
        if (!isnan(uvs[k].u)) {
            float mean = known ? sum / known : uvs[k].u;
            uvs[k].u = mean + remainderf(uvs[k].u - mean, 2 * (float)M_PI);
            sum += uvs[k].u;
            known++;
        }
    for (int k = 0; k < count; k++) {
        float angle = !isnan(uvs[k].u) ? uvs[k].u : known ? sum / known : 0;
        uvs[k].u = 0.5f + angle / (float)EW_RADIANS(degrees);
    }
}

void ew_project_face(ew_uv *uvs, const ew_bound_texmap *decal, const ew_vec3 *points,
                     const uint32_t *face)
{
    assert(decal->map);
    int count = face[3] == EW_NONE ? 3 : 4;
    const ew_texmap *map = decal->map;
    for (int k = 0; k < count; k++) {
        ew_vec3 point = ew_transform(&decal->to_map, points[face[k]]);
        uvs[k] =
            map->method == EW_PLANAR ? project_planar(map, point) : project_angular(map, point);
    }
    if (map->method != EW_PLANAR)
        unwrap(uvs, count, map->degrees[0]);
    for (int k = 0; k < count; k++)
        if (!(fabsf(uvs[k].u) + fabsf(uvs[k].v) <= EW_MAX_COORDINATE))
            uvs[k] = (ew_uv){-1, -1};
}
