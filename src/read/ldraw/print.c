/* Leads each of Studio's prints along its path of references to its target, and on through all
 * that the target refers to. print_projection.c then finds the faces that it lies on. */
#include "base/vec.h"
#include "read/ldraw/plan.h"
#include "scene/texture.h"

/* The volume of a box whose sides are made 1 long, below which it is flat. */
#define FLAT_VOLUME 1e-3f

/* Part Designer repeats an image for each subfile that it lies on. */
static ew_status load_image(ew_texture *texture, ew_plan *plan, const ew_link_node *node,
                            const ew_print *print)
{
    ew_digest key = ew_digest_of(print->image.data, print->image.size);
    const ew_texture *known = ew_map_get(&plan->print_textures, key);
    if (known) {
        *texture = *known;
        return EW_OK;
    }
    ew_error fault;
    ew_status status = ew_builder_texture(texture, plan->builder, print->image, &fault);
    if (status == EW_NO_MEMORY)
        return status;
    if (status != EW_OK)
        EW_TRY(ew_builder_note(plan->builder, EW_NOTE_INCOMPLETE, node->label, print->line, NULL,
                               "left out a print: %s", fault.text));
    return ew_map_set(&plan->print_textures, plan->scratch, key, texture);
}

ew_status ew_prepare_prints(ew_plan *plan, ew_link_node *node)
{
    const ew_block *block = node->block;
    EW_NEW_ZEROED(node->prints, plan->scratch, block->print_count);
    for (uint32_t i = 0; i < block->print_count; i++)
        EW_TRY(load_image(&node->prints[i].texture, plan, node, &block->prints[i]));
    EW_PUSH(plan->printed, plan->scratch, node);
    return EW_OK;
}

/* A box is given in its target's space, but measured in that of the block that has the print. */
static ew_status place(ew_bound_print *bound, ew_arena *arena)
{
    ew_placed_print placed = {0};
    ew_affine frame = ew_affine_multiply(&bound->matrix, &bound->print->box);
    float sides[3];
    for (int c = 0; c < 3; c++) {
        sides[c] = ew_length(ew_affine_column(&frame, c));
        for (int r = 0; r < 3 && sides[c] > 0; r++)
            frame.row[r][c] /= sides[c];
    }
    placed.half_size = (ew_vec3){sides[0] / 2, sides[1] / 2, sides[2] / 2};
    placed.is_projected = bound->print->has_box && fabsf(ew_determinant(&frame)) > FLAT_VOLUME;
    if (placed.is_projected) {
        ew_affine to_box = ew_affine_inverse(&frame);
        bound->matrix = ew_affine_multiply(&to_box, &bound->matrix);
    }
    /* A box that meets no face at the end of a path shows that our subfiles are not Studio's. */
    if (!bound->print->has_box || !bound->print->path_length)
        bound->state->has_landed = true;
    EW_NEW_COPY(bound->placed, arena, &placed, 1);
    return EW_OK;
}

ew_status ew_bind_prints(const ew_bound_print **list, const ew_plan *plan, const ew_link_node *node)
{
    const ew_block *block = node->block;
    for (uint32_t i = 0; i < block->print_count; i++) {
        const ew_print *print = &block->prints[i];
        if (!node->prints[i].texture.bytes)
            continue;
        ew_bound_print bound = {*list, print, &node->prints[i], .matrix = EW_IDENTITY};
        /* In a part that Studio has flattened, there is no subfile for a path to lead to. */
        if (!print->path_length || (!print->has_box && !block->whole.references.count))
            EW_TRY(place(&bound, plan->scratch));
        EW_NEW_COPY(*list, plan->scratch, &bound, 1);
    }
    return EW_OK;
}

ew_status ew_inherit_prints(const ew_bound_print **inner, const ew_plan *plan,
                            const ew_bound_print *outer, const ew_link_node *node,
                            const ew_subfile_ref *reference)
{
    const ew_link_node *target = node->targets[reference->name];
    uint32_t number = (uint32_t)(reference - node->block->references);
    const ew_bound_print *lists[2] = {0}, **ends[] = {&lists[0], &lists[1]};
    for (; outer; outer = outer->next) {
        if (!outer->placed && outer->print->path[outer->depth] != number)
            continue;
        if (target->baked) {
            outer->state->has_landed = true;
            EW_TRY(ew_builder_note(plan->builder, EW_NOTE_INCOMPLETE, node->label,
                                   reference->state.line, NULL,
                                   "left out a print, since %s is baked already", target->name));
            continue;
        }
        ew_bound_print *bound;
        EW_NEW_COPY(bound, plan->scratch, outer, 1);
        bound->matrix = ew_affine_multiply(&outer->matrix, &reference->matrix);
        if (!bound->placed && ++bound->depth == bound->print->path_length)
            EW_TRY(place(bound, plan->scratch));
        /* One that is meant for this subfile lies on those that are for a file above it. */
        int layer = outer->placed != NULL;
        *ends[layer] = bound;
        ends[layer] = &bound->next;
    }
    *ends[1] = NULL;
    *ends[0] = lists[1];
    *inner = lists[0];
    return EW_OK;
}

ew_status ew_note_lost_prints(const ew_plan *plan)
{
    for (size_t n = 0; n < plan->printed.count; n++) {
        const ew_link_node *node = plan->printed.items[n];
        for (uint32_t i = 0; i < node->block->print_count; i++) {
            const ew_print *print = &node->block->prints[i];
            if (!node->prints[i].texture.bytes || node->prints[i].has_landed)
                continue;
            EW_TRY(ew_builder_note(plan->builder, EW_NOTE_INCOMPLETE, node->label, print->line,
                                   NULL,
                                   "left out a print whose path does not lead to its faces; it may "
                                   "need Studio's own library"));
        }
    }
    return EW_OK;
}
