/* Builds a model from its plan. */
#include "base/double3.h"
#include "read/ldraw/plan.h"
#include "scene/origin.h"

#include <string.h>

/* A small piece of a part may lie many of its own sizes out, and is meant to. */
#define LEAST_SHIFT_LDU 10000

#define TITLE_PREFIXES "~=_| \t"

static ew_status fill_slot(ew_placement *placement, const ew_plan *plan, const ew_slot *slot)
{
    *placement = (ew_placement){slot->matrix, .step = slot->when->step,
                                .flags = slot->when->is_back ? EW_PLACES_AGAIN : 0};
    EW_TRY(ew_builder_color(&placement->color, plan->builder, slot->color));
    if (!slot->variant)
        return ew_bake_pieces(&placement->target, plan, slot->pieces);
    placement->target = slot->variant->group;
    placement->flags |= EW_PLACES_GROUP;
    return EW_OK;
}

static ew_status build_group(const ew_plan *plan, ew_variant *variant)
{
    const ew_slot *slots = variant->slots.items;
    ew_placement *placements;
    EW_NEW(placements, plan->from->source.scratch, variant->slots.count);
    size_t lasting = 0;
    for (size_t i = 0; i < variant->slots.count; i++) {
        EW_TRY(fill_slot(&placements[i], plan, &slots[i]));
        lasting += slots[i].when->end_step == EW_NONE;
    }
    const ew_block *block = variant->node->block;
    EW_TRY(ew_builder_group(&variant->group, plan->builder, variant->node->name, variant->kind,
                            placements, lasting, block->steps,
                            variant->kind == EW_GROUP_MODEL ? block->step_count : 0));
    for (size_t i = lasting; i < variant->slots.count; i++)
        EW_TRY(ew_builder_transient(plan->builder, &placements[i], slots[i].when->end_step));
    return EW_OK;
}

/* A placeholder has the header of a library's file, as have all that it refers to. A file that has
 * been emptied has none. */
static bool may_be_placeholder(const ew_node *root)
{
    const ew_block *block = root->block;
    for (uint32_t i = 0; i < block->name_count; i++) {
        const ew_node *target = root->targets[i];
        if (!target || !target->in_library || (target->block && !target->block->role))
            return false;
    }
    return block->role > EW_ROLE_MODEL && (root->in_library || block->name_count);
}

static uint32_t flags_of(const ew_node *root)
{
    bool is_piece = root->role > EW_ROLE_PART || root->block->is_flexible_section;
    return EW_FROM_LDRAW | (may_be_placeholder(root) ? EW_EMPTY_BY_DESIGN : 0) |
           (is_piece ? EW_PIECE_OF_PART : 0);
}

static ew_status describe(ew_builder *builder, const ew_block *block)
{
    ew_model *model = builder->model;
    const char *category = block->category;
    if (!category)
        category = block->title + strspn(block->title, TITLE_PREFIXES);
    size_t length = block->category ? strlen(category) : strcspn(category, " \t");
    EW_ALLOCATED(model->title, ew_arena_string(builder->arena, block->title, strlen(block->title)));
    EW_ALLOCATED(model->category, ew_arena_string(builder->arena, category, length));
    return EW_OK;
}

static ew_status link_model(ew_node **root, ew_digest *fingerprint, const ew_ldraw_source *source,
                            ew_model *owner, ew_error *error)
{
    const ew_library *library = source->library;
    if (library->palette_file)
        ew_entry_report(library->palette_file, source->source.listener);
    EW_TRY(ew_ldraw_link(root, source, owner, error));
    ew_digest all[] = {(*root)->digest, library->palette_digest, {library->layers != NULL}};
    *fingerprint = ew_digest_chain(*fingerprint, all, sizeof all);
    return EW_OK;
}

ew_status ew_ldraw_fingerprint(ew_digest *fingerprint, const ew_ldraw_source *source,
                               ew_error *error)
{
    ew_node *root;
    return link_model(&root, fingerprint, source, NULL, error);
}

ew_status ew_ldraw_read(ew_builder *builder, const ew_ldraw_source *source, ew_error *error)
{
    ew_model *model = builder->model;
    model->up = EW_UP_MINUS_Y;
    model->origin = d3_of(d3_round(model->origin)); /* it is taken off in floats */
    builder->least_shift = LEAST_SHIFT_LDU;
    model->metres_per_unit = EW_METRES_PER_LDU;
    model->palette = source->library->palette;
    ew_node *root;
    EW_TRY(link_model(&root, &model->fingerprint, source, model, error));
    EW_TRY(describe(builder, root->block));
    model->flags = flags_of(root) | (ew_has_origin(model) ? EW_LOCAL_GROUPS : 0);
    ew_plan plan = {builder, source, error};
    EW_TRY(ew_plan_model(&plan, root));
    for (size_t i = 0; i < plan.variants.count; i++) {
        ew_variant *variant = plan.variants.items[i];
        EW_TRY(variant->node->baked ? ew_reuse_baked(&plan, variant) : build_group(&plan, variant));
    }
    return EW_OK;
}
