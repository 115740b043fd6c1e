/* Dices a skinned mesh file as it is read, by default to a tolerance from its posed bounds. */
#include "dice/pose.h"

#include "dice/dicer.h"

/* Samples along each edge, in case a warp brings its ends together. */
#define PROBES 4

static void widen_by_edge(ew_box *bounds, const ew_base_mesh *base, const ew_base_edge *edge)
{
    const ew_skin *skin = &base->skin;
    size_t a = base->vertex_of[edge->point[0]], b = base->vertex_of[edge->point[1]];
    for (int i = 0; i < PROBES; i++) {
        float t = (float)i / (PROBES - 1);
        ew_vec3 rest = ew_lerp(base->mesh->positions[a], base->mesh->positions[b], t);
        ew_double3 posed = skin->count ? (ew_double3){0} : d3_of(rest);
        for (uint32_t k = 0; k < skin->count; k++) {
            float weight = skin->weights[a * skin->count + k] * (1 - t) +
                           skin->weights[b * skin->count + k] * t;
            ew_warped placed;
            if (weight > 0 && !ew_chain_apply(&placed, skin->systems[k], d3_of(rest)))
                posed = d3_step(posed, placed.position, weight);
        }
        *bounds = ew_box_add(*bounds, d3_round(posed));
    }
}

static ew_status dice_on_trial(ew_dicer *dicer, void *base)
{
    ew_mesh mesh;
    ew_arena arena = {0};
    ew_status status = ew_dice_mesh(&mesh, dicer, base, (ew_warp_chain){0}, &arena);
    ew_arena_free(&arena);
    return status;
}

static ew_status pose(uint32_t *index, ew_builder *builder, const ew_mesh *rest, ew_dicer *dicer)
{
    ew_base_mesh base;
    EW_TRY(
        ew_base_mesh_build(&base, rest, true, dicer->crease_degrees, &dicer->arena, dicer->error));
    ew_box bounds = EW_EMPTY_BOX;
    for (size_t i = 0; i < base.edges.count; i++)
        widen_by_edge(&bounds, &base, &base.edges.items[i]);
    double usual = ew_default_tolerance(bounds, EW_TOLERANCE_PER_DIAGONAL);
    dicer->tolerance = dicer->tolerance > 0 ? dicer->tolerance : usual;
    EW_TRY(ew_dicer_forecast(dicer, usual, dice_on_trial, &base));
    ew_mesh posed;
    EW_TRY(ew_dice_mesh(&posed, dicer, &base, (ew_warp_chain){0}, builder->arena));
    EW_TRY(ew_store_max_error(builder, dicer->max_error));

    ew_rest_link *link;
    EW_NEW(link, builder->arena, 1);
    link->tolerance = (float)dicer->tolerance;
    EW_TRY(EW_PUT_SECTION(&posed, EW_TAG_REST, link, 1, builder->arena));
    EW_TRY(ew_builder_mesh(&link->mesh, builder, rest));
    return ew_builder_mesh(index, builder, &posed);
}

ew_status ew_pose_rest_shape(uint32_t *index, ew_builder *builder, const ew_mesh *rest,
                             float tolerance, float crease_degrees, ew_error *error)
{
    ew_dicer dicer = {&(ew_dice_options){0}, tolerance, crease_degrees, error};
    ew_status status = pose(index, builder, rest, &dicer);
    ew_dicer_release(&dicer);
    return status;
}
