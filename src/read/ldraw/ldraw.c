/* Builds a model from its plan. */
#include "read/ldraw/plan.h"

#include <string.h>

#define TITLE_PREFIXES "~=_| \t"

static ew_status build_group(const ew_plan *plan, ew_variant *variant)
{
    ew_builder *builder = plan->builder;
    ew_arena *scratch = plan->from->source.scratch;
    ew_placement *placements;
    EW_NEW(placements, scratch, variant->slots.count);
    for (size_t i = 0; i < variant->slots.count; i++) {
        const ew_slot *slot = &variant->slots.items[i];
        placements[i] = (ew_placement){slot->matrix, slot->variant ? slot->variant->group : 0, 0,
                                       slot->step, slot->variant ? EW_PLACES_GROUP : 0};
        EW_TRY(ew_builder_color(&placements[i].color, builder, slot->color));
        if (!slot->variant)
            EW_TRY(ew_bake_pieces(&placements[i].target, plan, slot->pieces));
    }
    const ew_block *block = variant->node->block;
    size_t step_count = variant->kind == EW_GROUP_MODEL ? block->step_count : 0;
    ew_step *steps;
    EW_NEW(steps, scratch, step_count);
    for (size_t i = 0; i < step_count; i++)
        steps[i] = block->steps[i].view;
    return ew_builder_group(&variant->group, builder, variant->node->name, variant->kind,
                            placements, variant->slots.count, steps, step_count);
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
    model->up = source->source.up ? source->source.up : EW_UP_MINUS_Y;
    model->metres_per_unit = EW_METRES_PER_LDU;
    model->palette = source->library->palette;
    ew_node *root;
    EW_TRY(link_model(&root, &model->fingerprint, source, model, error));
    EW_TRY(describe(builder, root->block));
    ew_plan plan = {builder, source, error};
    EW_TRY(ew_plan_model(&plan, root));
    for (size_t i = 0; i < plan.variants.count; i++) {
        ew_variant *variant = plan.variants.items[i];
        EW_TRY(variant->node->baked ? ew_reuse_baked(&plan, variant) : build_group(&plan, variant));
    }
    return EW_OK;
}
