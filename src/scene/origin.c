#include "scene/origin.h"

/* Within so many of its own diagonals from zero, a model loses five of a float's 24 bits at most.
 */
#define MAX_DIAGONALS 32

/* The rounding error that is tolerated, as a fraction of a mesh's diagonal. */
#define MAX_ROUNDING 0.01

static double gap_from_zero(double min, double max)
{
    return d_max(d_max(min, -max), 0);
}

/* Rounds to a multiple of 10^exponent, using only positive powers, which are exact. */
static double round_to_power_of_ten(double value, double exponent)
{
    double power = pow(10, fabs(exponent));
    return (exponent < 0 ? rint(value * power) / power : rint(value / power) * power) + 0.0;
}

bool ew_origin_for(ew_double3 *origin, ew_double3 min, ew_double3 max)
{
    double size = d3_length(d3_sub(max, min));
    double distance = d3_length((ew_double3){
        gap_from_zero(min.x, max.x), gap_from_zero(min.y, max.y), gap_from_zero(min.z, max.z)});
    if (min.x > max.x || !(distance > MAX_DIAGONALS * size) || !(distance <= EW_MAX_ORIGIN))
        return false;
    /* A box of floats may have lost its size to rounding. */
    double exponent = ceil(log10(d_max(size, distance * FLT_EPSILON)));
    ew_double3 centre = d3_mix(min, 0.5, max, 0.5);
    *origin = (ew_double3){round_to_power_of_ten(centre.x, exponent),
                           round_to_power_of_ten(centre.y, exponent),
                           round_to_power_of_ten(centre.z, exponent)};
    return true;
}

ew_double3 ew_model_group_origin(const ew_model *model, uint32_t group)
{
    bool is_local = model->flags & EW_LOCAL_GROUPS && group != model->group_count - 1;
    return is_local ? (ew_double3){0} : model->origin;
}

ew_status ew_note_imprecise_meshes(ew_builder *builder)
{
    size_t imprecise = 0, count = builder->meshes.count;
    double rounding = 0;
    for (size_t i = 0; i < count; i++) {
        ew_box box = builder->meshes.items[i].totals.bounds;
        double step = ew_box_magnitude(box) * FLT_EPSILON / 2, size = ew_box_diagonal(box);
        if (!ew_box_is_empty(box) && size > 0 && step > MAX_ROUNDING * size) {
            imprecise++;
            rounding = d_max(rounding, step);
        }
    }
    if (!imprecise)
        return EW_OK;
    return ew_builder_note(
        builder, imprecise == count ? EW_NOTE_INCOMPLETE : EW_NOTE_WARNING, builder->model->name, 0,
        NULL, "has %zu object%s so small and far out that points are rounded by up to %.2g",
        imprecise, imprecise == 1 ? "" : "s", rounding);
}
