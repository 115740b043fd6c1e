#include "scene/origin.h"

/* Within so many of its own diagonals, a model loses five of a float's 24 bits at most. */
#define FARTHEST_DIAGONALS 32

/* Of a mesh's diagonal. */
#define MOST_ROUNDING 0.01

static double gap_from_zero(double min, double max)
{
    return d_max(d_max(min, -max), 0);
}

/* A negative power of ten is not exact, so that is divided by. */
static double round_to_power(double value, double exponent)
{
    double power = pow(10, fabs(exponent));
    return (exponent < 0 ? rint(value * power) / power : rint(value / power) * power) + 0.0;
}

bool ew_origin_for(ew_double3 *origin, ew_double3 min, ew_double3 max)
{
    double size = d3_length(d3_sub(max, min));
    double distance = d3_length((ew_double3){
        gap_from_zero(min.x, max.x), gap_from_zero(min.y, max.y), gap_from_zero(min.z, max.z)});
    if (min.x > max.x || !(distance > FARTHEST_DIAGONALS * size) || !(distance <= EW_MAX_ORIGIN))
        return false;
    /* A box of floats may have lost its size to rounding. */
    double exponent = ceil(log10(d_max(size, distance * FLT_EPSILON)));
    ew_double3 centre = d3_mix(min, 0.5, max, 0.5);
    *origin = (ew_double3){round_to_power(centre.x, exponent), round_to_power(centre.y, exponent),
                           round_to_power(centre.z, exponent)};
    return true;
}

ew_double3 ew_model_group_origin(const ew_model *model, uint32_t group)
{
    bool is_local = model->flags & EW_LOCAL_GROUPS && group != model->group_count - 1;
    return is_local ? (ew_double3){0} : model->origin;
}

static bool is_spoilt(double *rounding, ew_box box)
{
    double step = ew_box_magnitude(box) * FLT_EPSILON / 2, size = ew_box_diagonal(box);
    bool spoils = size > 0 && step > MOST_ROUNDING * size;
    *rounding = spoils ? d_max(*rounding, step) : *rounding;
    return spoils;
}

ew_status ew_note_spoilt_meshes(ew_builder *builder)
{
    size_t spoilt = 0, count = builder->meshes.count;
    double rounding = 0;
    for (size_t i = 0; i < count; i++) {
        ew_box box = builder->meshes.items[i].totals.bounds;
        spoilt += !ew_box_is_empty(box) && is_spoilt(&rounding, box);
    }
    if (!spoilt)
        return EW_OK;
    return ew_builder_note(
        builder, spoilt == count ? EW_NOTE_INCOMPLETE : EW_NOTE_WARNING, builder->model->name, 0,
        NULL, "has %zu object%s so small and far out that points are rounded by up to %.2g", spoilt,
        spoilt == 1 ? "" : "s", rounding);
}
