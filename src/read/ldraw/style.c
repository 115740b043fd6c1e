/* What a line's colour code and texmap come to, where its block is placed. */
#include "base/vec.h"
#include "read/ldraw/plan.h"
#include "scene/color.h"
#include "scene/texture.h"

#include <stdarg.h>

ew_status ew_note_fault(const ew_plan *plan, const ew_node *node, uint32_t line, const char *format,
                        ...)
{
    char text[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return ew_builder_note(plan->builder, node->in_library ? EW_NOTE_LIBRARY : EW_NOTE_WARNING,
                           node->label, line, NULL, "%s", text);
}

static const ew_definition *find_definition(const ew_color_scope *scope, uint32_t code)
{
    const ew_definition *definition = NULL;
    for (; scope && !definition; scope = scope->outer)
        definition = ew_block_definition(scope->block, scope->defined, code);
    return definition;
}

static bool look_up(ew_color *color, const ew_color_scope *scope, ew_palette palette, uint32_t code)
{
    const ew_definition *definition = find_definition(scope, code);
    if (!definition)
        return ew_color_from_code(color, palette, code);
    *color = definition->named.color;
    const ew_definition *edge_definition = find_definition(scope, definition->edge_code);
    ew_color edge;
    if (edge_definition)
        color->edge = edge_definition->named.color.face;
    else if (ew_color_from_code(&edge, palette, definition->edge_code))
        color->edge = edge.face;
    return true;
}

ew_status ew_style_color(ew_color *color, const ew_plan *plan, const ew_node *node,
                         const ew_style *style, const ew_context *context)
{
    if (style->code == EW_CODE_MAIN || style->code == EW_CODE_EDGE) {
        *color = ew_color_resolve(style->code == EW_CODE_MAIN ? EW_INHERITED : EW_INHERITED_EDGE,
                                  context->color);
        return EW_OK;
    }
    ew_color_scope scope = {context->colors, node->block, style->defined};
    if (look_up(color, &scope, plan->from->library->palette, style->code))
        return EW_OK;
    *color = ew_color_default();
    color->code = style->code;
    return ew_note_fault(plan, node, style->line, "colour %u is not defined; it is drawn grey",
                         style->code);
}

static const ew_node *good_image(const ew_node *node, const ew_texmap *map)
{
    const ew_node *image = map->image == EW_NONE ? NULL : node->targets[map->image];
    return image && image->texture.bytes ? image : NULL;
}

bool ew_style_paint(ew_paint *paint, const ew_node *node, const ew_style *style,
                    const ew_context *context)
{
    paint->map = NULL;
    for (uint32_t section = style->section; section != EW_NONE;) {
        const ew_texmap *map = &node->block->texmaps[section / EW_SECTION_KINDS];
        const ew_node *image = good_image(node, map);
        if (section % EW_SECTION_KINDS == (image ? EW_SECTION_FALLBACK : EW_SECTION_PAINTED_ONLY))
            return false;
        if (image && !paint->map)
            *paint = (ew_paint){map, image, EW_IDENTITY};
        section = map->outer;
    }
    if (!paint->map && context->paint)
        *paint = *context->paint;
    return true;
}

ew_status ew_prepare_images(ew_plan *plan, const ew_node *node)
{
    const ew_block *block = node->block;
    for (uint32_t i = 0; i < block->texmap_count; i++) {
        const ew_texmap *map = &block->texmaps[i];
        ew_node *image = map->image == EW_NONE ? NULL : node->targets[map->image];
        if (map->image == EW_NONE || (image && image->is_visited))
            continue;
        ew_error fault = {.text = "it cannot be found"};
        ew_status status =
            image ? ew_builder_texture(&image->texture, plan->builder, image->image, &fault)
                  : EW_BAD_INPUT;
        if (status == EW_NO_MEMORY)
            return status;
        if (plan->builder->texture_pixels > EW_MAX_TEXTURE_PIXELS)
            return EW_FAIL(plan->error, status, "%s", fault.text);
        if (image)
            image->is_visited = true;
        if (status != EW_OK)
            EW_TRY(ew_note_fault(plan, node, map->line, "the fallback is drawn for %s: %s",
                                 block->names[map->image].written, fault.text));
    }
    return EW_OK;
}
