/* Decides what curve each facet stands for, by sharing out the bend of each hinge between its two
 * facets. As in an essentially non-oscillatory (ENO) scheme, slopes spread from where a row of
 * facets is regular to its ends, so a flat face beside a fillet stays flat. */
#include "dice/curves/hinges.h"

#define EVEN_RATIO 1.03f  /* of the widths of two facets on one circle */
#define SMOOTH_RATIO 1.8f /* and of two on one ellipse */
#define CORNER_RATIO 8.0f /* and of a polygon's side and a facet of its rounded corner */
#define BEND_RATIO 2.6f   /* of the bends on either side of a facet, within one curve */
#define TAPER_SLACK 0.1f  /* between the tapers of two facets of one cone */

/* A facet that is left less than this share of its neighbour's slope is a tangent to it. */
#define TANGENT_SHARE 0.2f

/* Two facets alone are taken for an arc only if they bend as LDraw's circles do. */
#define BEND_OF_16_GON 0.19509f
#define BEND_OF_48_GON 0.06540f
#define ROD_ASPECT 20 /* a facet's length over its width */

/* A facet this much larger than the last of a row does not go on with it. */
#define AREA_RATIO 10

/* A facet this much wider than one that it bends into is flat, and not free-form. */
#define FREE_RATIO 2.5f

/* A scrap of a print that tilts less than this from a larger facet is part of it. */
#define SCRAP_BEND 0.045f

typedef struct {
    ew_shell *shell;
    ew_hinges hinges;
    EW_LIST(ew_arch) arches;
} arch_finder;

static bool within_ratio(float a, float b, float ratio)
{
    return ew_max(fabsf(a), fabsf(b)) <= ratio * ew_min(fabsf(a), fabsf(b));
}

static const ew_shell_facet *facet_of(const ew_shell *shell, const ew_hinge *hinge)
{
    return &shell->facets.items[hinge->facet];
}

static float furthest_from(const ew_shell *shell, const ew_hinge *hinge)
{
    float extent[2];
    ew_facet_extent(extent, shell, facet_of(shell, hinge), hinge->border.inward);
    return extent[1] - hinge->border.offset;
}

/* How the opposite hinge leans along this one: zero on a cylinder. */
static ew_vec3a taper_of(const ew_hinge *hinge)
{
    ew_vec3a near = hinge->border.inward, far = hinge->opposite->border.inward;
    return far - near * ew_dot3(near, far);
}

/* The widths of the facets on either side of a hinge. False if they do not belong to one row. */
static bool measure_widths(float widths[2], const ew_shell *shell, const ew_hinge *hinge)
{
    const ew_hinge *twin = hinge->twin;
    if (!hinge->opposite || !twin->opposite) {
        widths[0] = furthest_from(shell, hinge);
        widths[1] = furthest_from(shell, twin);
        return true;
    }
    widths[0] = ew_border_distance(&hinge->opposite->border, hinge->middle);
    widths[1] = ew_border_distance(&twin->opposite->border, hinge->middle);
    return ew_length3(taper_of(hinge) - taper_of(twin)) <= TAPER_SLACK;
}

static void set_slope(ew_hinge *hinge, float size)
{
    hinge->slope = copysignf(size, hinge->bend);
    hinge->has_slope = true;
}

static bool bends_on(const ew_hinge *hinge, float ratio)
{
    return hinge->opposite && within_ratio(hinge->bend, hinge->opposite->bend, ratio);
}

/* Whether its facet runs lengthwise along a thin rod, which the hinge then only kinks. */
static bool crosses_rod(const arch_finder *finder, const ew_hinge *hinge)
{
    const ew_hinges *hinges = &finder->hinges;
    if (facet_of(finder->shell, hinge)->area < ROD_ASPECT * hinge->length * hinge->length)
        return false;
    for (uint32_t h = hinges->first[hinge->facet]; h < hinges->first[hinge->facet + 1]; h++)
        if (fabsf(ew_dot3(hinges->items[h].border.inward, hinge->border.inward)) < 0.5f)
            return true;
    return false;
}

static bool is_lone_arc(const arch_finder *finder, const ew_hinge *hinge)
{
    return facet_of(finder->shell, hinge)->triangles.count > 1 &&
           (within_ratio(hinge->bend, BEND_OF_16_GON, EVEN_RATIO) ||
            within_ratio(hinge->bend, BEND_OF_48_GON, EVEN_RATIO)) &&
           !crosses_rod(finder, hinge);
}

/* Equal facets share a bend equally. */
static void share_if_even(const arch_finder *finder, ew_hinge *hinge)
{
    const ew_shell *shell = finder->shell;
    float widths[2];
    bool has_row = bends_on(hinge, BEND_RATIO) || bends_on(hinge->twin, BEND_RATIO);
    if ((!has_row && !is_lone_arc(finder, hinge)) || !measure_widths(widths, shell, hinge) ||
        !within_ratio(widths[0], widths[1], EVEN_RATIO + shell->slack / widths[0]))
        return;
    /* A flat that happens to be as wide as a facet meets it at half the angle. */
    for (const ew_hinge *side = hinge; side; side = side == hinge ? hinge->twin : NULL)
        if (side->opposite && within_ratio(2 * side->bend, side->opposite->bend, EVEN_RATIO))
            return;
    set_slope(hinge, fabsf(hinge->bend));
    hinge->is_even = true;
}

/* Whether the circle of a hinge's facet takes all its bend, and so ends in a tangent. */
static bool ends_circle(const ew_hinge *hinge)
{
    return hinge->opposite && hinge->opposite->is_even &&
           2 * fabsf(hinge->bend) < (1 + TANGENT_SHARE) * fabsf(hinge->opposite->slope);
}

/* Whether a third facet of about their width follows the two. Those between rounded corners are
 * the sides of a polygon. */
static bool row_goes_on(const ew_shell *shell, const ew_hinge *hinge)
{
    const ew_hinge *next = hinge->opposite;
    return !next->twin ||
           within_ratio(furthest_from(shell, next), furthest_from(shell, next->twin), CORNER_RATIO);
}

/* The tangent of an affine image of a regular polygon is parallel to the chord between the
 * corners on either side, so the narrower facet has the greater slope. */
static void share_by_width(const ew_shell *shell, ew_hinge *hinge)
{
    float widths[2];
    if (ends_circle(hinge))
        set_slope(hinge, 2 * fabsf(hinge->bend));
    else if (ends_circle(hinge->twin))
        set_slope(hinge, 0);
    else if (bends_on(hinge, BEND_RATIO) && bends_on(hinge->twin, BEND_RATIO) &&
             !hinge->opposite->is_even && !hinge->twin->opposite->is_even &&
             measure_widths(widths, shell, hinge) &&
             within_ratio(widths[0], widths[1], SMOOTH_RATIO) &&
             (row_goes_on(shell, hinge) || row_goes_on(shell, hinge->twin)))
        set_slope(hinge, 2 * fabsf(hinge->bend) * widths[1] / (widths[0] + widths[1]));
}

/* An arc has the same slope at both ends of its chord. */
static void continue_across(ew_hinge *hinge)
{
    if (!hinge->has_slope && hinge->opposite && hinge->opposite->slope != 0)
        set_slope(hinge, ew_min(fabsf(hinge->opposite->slope), 2 * fabsf(hinge->bend)));
}

/* What the neighbour's curve leaves of the bend, or 0 where that is too little to be meant. */
static float slope_left(const ew_shell *shell, const ew_hinge *hinge)
{
    if (facet_of(shell, hinge)->area > AREA_RATIO * facet_of(shell, hinge->twin)->area)
        return 0;
    float taken = fabsf(hinge->twin->slope), left = 2 * fabsf(hinge->bend) - taken;
    return taken > 0 && left > TANGENT_SHARE * taken ? left : 0;
}

static void find_slopes(const arch_finder *finder)
{
    ew_hinge *first = finder->hinges.items, *end = first + finder->hinges.count;
    for (ew_hinge *hinge = first; hinge < end; hinge++)
        if (hinge->twin)
            share_if_even(finder, hinge);
    for (ew_hinge *hinge = first; hinge < end; hinge++)
        if (hinge->twin && !hinge->has_slope)
            share_by_width(finder->shell, hinge);
    for (ew_hinge *hinge = first; hinge < end; hinge++)
        continue_across(hinge);
}

/* ---- Arches ---- */

static bool is_on_circle(const ew_hinge *hinge)
{
    return hinge->is_even || (hinge->opposite && hinge->opposite->is_even);
}

/* On a cone, a point moves straight away from the axis, so that the rings of a dish move as one.
 * The middle of a chord then lands exactly on the circle. */
static ew_arch make_arch(const ew_shell *shell, const ew_hinge *hinge, ew_border far, float size)
{
    const ew_shell_facet *facet = facet_of(shell, hinge);
    ew_border near = hinge->border;
    float slope = copysignf(size, hinge->bend);
    ew_vec3a from_apex = (near.inward + far.inward) * 0.5f;
    float taper_cosine = sqrtf(1 - ew_dot3(from_apex, from_apex));
    float cosine = sqrtf(1 - slope * slope);
    ew_vec3a radial = facet->normal * slope;
    if (is_on_circle(hinge) || (hinge->twin && is_on_circle(hinge->twin)))
        radial = radial + from_apex * cosine;
    return (ew_arch){{near, far}, radial * (2 / (taper_cosine * (1 + cosine * taper_cosine)))};
}

/* The neighbour's far border, mirrored in the hinge. */
static ew_border mirrored_border(const ew_hinge *hinge)
{
    const ew_hinge *twin = hinge->twin;
    const ew_border *far = &twin->opposite->border;
    ew_vec3a inward =
        taper_of(twin) + hinge->border.inward * ew_dot3(far->inward, twin->border.inward);
    return (ew_border){inward,
                       ew_dot3(inward, hinge->middle) - ew_border_distance(far, hinge->middle)};
}

/* For a facet at the end of a row. One that was cut short keeps the width of its circle's. */
static bool find_last_arch(ew_arch *arch, const ew_shell *shell, const ew_hinge *hinge, float slope)
{
    const ew_shell_facet *facet = facet_of(shell, hinge);
    const ew_hinge *twin = hinge->twin;
    ew_border far = {-hinge->border.inward};
    if (twin->opposite)
        far = mirrored_border(hinge);
    float extent[2], usual = ew_border_distance(&far, hinge->middle);
    ew_facet_extent(extent, shell, facet, far.inward);
    bool is_cut_short = twin->opposite && twin->opposite->is_even && extent[0] > far.offset &&
                        within_ratio(slope, twin->slope, 1 + TANGENT_SHARE / 2);
    if (!is_cut_short)
        far.offset = extent[0];
    float width = ew_border_distance(&far, hinge->middle);
    *arch = make_arch(shell, hinge, far, slope);
    return !twin->opposite || (width <= SMOOTH_RATIO * usual && slope <= 2 * fabsf(twin->slope));
}

static bool find_arch(ew_arch *arch, const ew_shell *shell, const ew_hinge *hinge)
{
    const ew_hinge *far = hinge->opposite;
    if (far && (hinge->slope != 0 || far->slope != 0)) {
        float a = fabsf(hinge->slope), b = fabsf(far->slope);
        float slope = hinge->is_even == far->is_even ? ew_min((a + b) / 2, 2 * ew_min(a, b))
                      : hinge->is_even               ? a
                                                     : b;
        *arch = make_arch(shell, hinge, far->border, slope);
        return hinge < far && slope > 0;
    }
    if (!hinge->twin)
        return false;
    float slope = hinge->has_slope ? fabsf(hinge->slope) : slope_left(shell, hinge);
    if (far)
        slope = ew_min(slope, 2 * fabsf(far->bend));
    return slope > 0 && find_last_arch(arch, shell, hinge, slope);
}

/* The arches between two hinges come first. A second must run across the first. */
static void find_arches_of(arch_finder *finder, uint32_t index)
{
    ew_shell_facet *facet = &finder->shell->facets.items[index];
    const ew_hinges *hinges = &finder->hinges;
    facet->arches = finder->arches.items + finder->arches.count;
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t h = hinges->first[index];
             h < hinges->first[index + 1] && facet->arch_count < 2; h++) {
            const ew_hinge *hinge = &hinges->items[h];
            bool is_between = hinge->opposite && hinge->slope != 0;
            if (is_between == (pass == 0) &&
                (!facet->arch_count ||
                 fabsf(ew_dot3(hinge->border.inward, facet->arches->border[0].inward)) < 0.5f))
                facet->arch_count +=
                    find_arch(&facet->arches[facet->arch_count], finder->shell, hinge);
        }
    finder->arches.count += facet->arch_count;
    facet->kind = facet->arch_count ? EW_FACET_ARCHED : EW_FACET_FLAT;
}

/* ---- The other facets ---- */

static bool lies_under(const ew_shell *shell, const ew_shell_facet *facet,
                       const ew_shell_facet *host)
{
    for (uint32_t a = 0; a < host->arch_count; a++)
        for (int side = 0; side < 2; side++) {
            const ew_border *border = &host->arches[a].border[side];
            float extent[2];
            ew_facet_extent(extent, shell, facet, border->inward);
            if (extent[0] < border->offset - 4 * shell->slack)
                return false;
        }
    return true;
}

/* Facets are in rough order of size, so a scrap may pass the arches on to a smaller one. */
static void adopt_arches(const ew_shell *shell, ew_shell_facet *facet)
{
    const uint32_t *triangles = shell->by_facet + facet->triangles.first;
    for (uint32_t i = 0; i < facet->triangles.count; i++)
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t twin = ew_shell_twin(shell, 3 * triangles[i] + k);
            const ew_shell_facet *host = twin == EW_NONE ? facet : ew_shell_facet_at(shell, twin);
            if (host->kind != EW_FACET_ARCHED)
                continue;
            ew_vec3a tilt = ew_cross3(host->normal, facet->normal);
            if (ew_dot3(tilt, tilt) < 4 * SCRAP_BEND * SCRAP_BEND &&
                lies_under(shell, facet, host)) {
                facet->kind = EW_FACET_ARCHED;
                facet->normal = host->normal;
                facet->offset = host->offset;
                facet->arches = host->arches;
                facet->arch_count = host->arch_count;
                return;
            }
        }
}

static bool is_free_form(const arch_finder *finder, uint32_t index)
{
    const ew_shell *shell = finder->shell;
    const ew_hinge *first = finder->hinges.items + finder->hinges.first[index];
    const ew_hinge *end = finder->hinges.items + finder->hinges.first[index + 1];
    if (shell->facets.items[index].triangles.count > 2 || end - first < 2)
        return false;
    if (end - first == 2 && first->opposite) /* an irregular row */
        return false;
    int alike = 0;
    for (const ew_hinge *hinge = first; hinge < end; hinge++) {
        if (hinge->has_slope && hinge->slope == 0)
            return false;
        alike += hinge->twin &&
                 furthest_from(shell, hinge) <= FREE_RATIO * furthest_from(shell, hinge->twin);
    }
    return alike >= 2;
}

ew_status ew_find_arches(ew_shell *shell)
{
    arch_finder finder = {shell};
    EW_TRY(ew_find_hinges(&finder.hinges, shell));
    EW_RESERVE(finder.arches, shell->arena, (size_t)finder.hinges.count + 1);
    find_slopes(&finder);
    for (uint32_t f = 0; f < shell->facets.count; f++)
        find_arches_of(&finder, f);
    for (uint32_t f = 0; f < shell->facets.count; f++) {
        ew_shell_facet *facet = &shell->facets.items[f];
        if (facet->kind == EW_FACET_FLAT)
            adopt_arches(shell, facet);
        if (facet->kind == EW_FACET_FLAT && is_free_form(&finder, f))
            facet->kind = EW_FACET_FREE;
        shell->is_curved |= facet->kind != EW_FACET_FLAT;
    }
    return EW_OK;
}
