/* A hinge is a straight border of a facet, across which the surface bends softly into another. */
#ifndef EW_DICE_CURVES_HINGES_H
#define EW_DICE_CURVES_HINGES_H

#include "dice/curves/shell.h"

typedef struct ew_hinge ew_hinge;

struct ew_hinge {
    ew_border border;
    ew_vec3a middle; /* of its longest edge */
    float length;    /* of that edge */
    float bend;      /* the sine of half its angle; positive if it is convex on the normal's side */
    uint32_t facet, neighbour;
    uint32_t seam;      /* a number for that edge */
    ew_hinge *twin;     /* the neighbour's, or NULL */
    ew_hinge *opposite; /* across the facet, or NULL */
    /* The sine of the angle at which the true surface leaves the facet here, with the sign of the
     * bend. Those of two twins add up to about twice the bend. */
    float slope;
    bool has_slope;
    bool is_even; /* its facets are alike, as on a circle */
};

typedef struct {
    ew_hinge *items;
    uint32_t count;
    uint32_t *first; /* for each facet and one more */
} ew_hinges;

/* A facet with very many, such as the top of a rounded disc, gets none. */
ew_status ew_find_hinges(ew_hinges *hinges, const ew_shell *shell);

/* The least and greatest of direction . p over the points of a facet. */
void ew_facet_extent(float extent[2], const ew_shell *shell, const ew_shell_facet *facet,
                     ew_vec3a direction);

#endif
