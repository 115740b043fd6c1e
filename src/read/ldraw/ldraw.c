/* Builds a model from its plan. */
#include "base/double3.h"
#include "read/ldraw/plan.h"
#include "scene/auto_view.h"
#include "scene/origin.h"

/* A small subpart is meant to lie far from its origin, so only a shift of this much counts. */
#define LEAST_SHIFT_LDU 10000

#define TITLE_PREFIXES "~=_| \t"

static ew_status build_placement(ew_placement *placement, const ew_plan *plan,
                                 const ew_planned_placement *planned)
{
    *placement = (ew_placement){planned->matrix, .step = planned->when->step,
                                .flags = planned->when->is_back ? EW_PLACES_AGAIN : 0};
    EW_TRY(ew_builder_color(&placement->color, plan->builder, planned->color));
    if (!planned->variant) {
        ew_mesh mesh;
        if (!planned->baked)
            EW_TRY(ew_bake_slices(&mesh, plan, planned->slices));
        return ew_builder_mesh(&placement->target, plan->builder,
                               planned->baked ? planned->baked : &mesh);
    }
    placement->target = planned->variant->group;
    placement->flags |= EW_PLACES_GROUP;
    return EW_OK;
}

static ew_status build_group(const ew_plan *plan, ew_variant *variant)
{
    const ew_planned_placement *planned = variant->placements.items;
    ew_placement *placements;
    EW_NEW(placements, plan->scratch, variant->placements.count);
    size_t lasting = 0;
    for (size_t i = 0; i < variant->placements.count; i++) {
        EW_TRY(build_placement(&placements[i], plan, &planned[i]));
        lasting += planned[i].when->end_step == EW_NONE;
    }
    const ew_block *block = variant->node->block;
    EW_TRY(ew_builder_group(&variant->group, plan->builder, variant->node->name, variant->kind,
                            placements, lasting, block->steps,
                            variant->kind == EW_GROUP_MODEL ? block->step_count : 0));
    for (size_t i = lasting; i < variant->placements.count; i++)
        EW_TRY(ew_builder_transient(plan->builder, &placements[i], planned[i].when->end_step));
    return EW_OK;
}

/* A placeholder has the header of a library's file, as have all that it refers to. A file that has
 * been emptied has none. */
static bool may_be_placeholder(const ew_link_node *root)
{
    const ew_block *block = root->block;
    for (uint32_t i = 0; i < block->name_count; i++) {
        const ew_link_node *target = root->targets[i];
        if (!target || !target->in_library || (target->block && !target->block->type))
            return false;
    }
    return block->type > EW_LDRAW_MODEL && (root->in_library || block->name_count);
}

static uint32_t flags_of(const ew_link_node *root)
{
    bool is_piece = root->type > EW_LDRAW_PART || root->block->is_flexible_section;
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
    if (!block->preview)
        return EW_OK;
    ew_affine *preview;
    EW_NEW_COPY(preview, builder->arena, block->preview, 1);
    return EW_PUT_SECTION(model, EW_TAG_PREVIEW, preview, 1, builder->arena);
}

ew_status ew_read_ldraw(const ew_source *source, const ew_ldraw_input *from)
{
    ew_builder *builder = source->builder;
    ew_model *model = builder->model;
    const ew_library *library = from->library;
    if (library->palette_file)
        ew_entry_report(library->palette_file, source->listener);
    ew_link_node *root;
    EW_TRY(ew_ldraw_link(&root, source, from));
    ew_digest all[] = {
        root->digest, library->palette_digest, {library->layers != NULL, from->dialect}};
    model->fingerprint = ew_digest_chain(model->fingerprint, all, sizeof all);
    builder->has_stopped = source->is_for_fingerprint;
    if (builder->has_stopped)
        return EW_OK;

    model->up = EW_UP_MINUS_Y;
    model->origin = d3_of(d3_round(model->origin)); /* it is taken off in floats */
    builder->least_shift = LEAST_SHIFT_LDU;
    model->metres_per_unit = EW_METRES_PER_LDU;
    model->palette = library->palette;
    EW_TRY(describe(builder, root->block));
    if (library->palette_file && library->ldconfig_fault.text)
        EW_TRY(ew_builder_note(builder, EW_NOTE_WARNING, library->palette_file->name,
                               library->ldconfig_fault.line, NULL, "%s",
                               library->ldconfig_fault.text));
    model->flags = flags_of(root) | (ew_has_origin(model) ? EW_LOCAL_GROUPS : 0);
    ew_plan plan = {source, from, builder, source->scratch, &from->parsed_files->baking};
    EW_TRY(ew_plan_model(&plan, root));
    EW_TRY(ew_bake_in_parallel(&plan));
    for (size_t i = 0; i < plan.variants.count; i++) {
        ew_variant *variant = plan.variants.items[i];
        EW_TRY(variant->node->baked ? ew_add_baked_part(&plan, variant)
                                    : build_group(&plan, variant));
    }
    return ew_note_lost_prints(&plan);
}
