/* Follows the pieces of welded edges, so that lines break at the very points that faces do. */
#include "dice/dicing.h"

#define FLAT_COSINE 0.99999848 /* 0.1 degrees */

typedef struct {
    ew_dicing *dicing;
    ew_role role;
    const ew_sample *start, *end, *wing[2]; /* of the whole line */
    double crease_cosine;
    bool is_authored_edge; /* then only `dicing` is needed */
} walk;

/* A vertex at a site. One is made if no face has been there. */
static ew_status any_vertex(uint32_t *vertex, ew_dicing *dicing, ew_site *site, bool is_drawn)
{
    ew_double3 at = site->sample.warped.position;
    if (site->vertex == EW_NONE && !is_drawn)
        return ew_add_control_vertex(vertex, dicing, at);
    if (site->vertex == EW_NONE)
        EW_TRY(ew_add_bare_vertex(&site->vertex, dicing, d3_round(at)));
    *vertex = site->vertex;
    return EW_OK;
}

/* Adds a piece of an authored edge, or else of a crease. */
static ew_status add_line(ew_dicing *dicing, ew_site *a, ew_site *b, bool is_authored)
{
    ew_line line;
    EW_TRY(any_vertex(&line.vertex[0], dicing, a, true));
    EW_TRY(any_vertex(&line.vertex[1], dicing, b, true));
    if (is_authored)
        EW_PUSH(dicing->lines, dicing->output, line);
    else
        EW_PUSH(dicing->creases, dicing->output, line);
    return is_authored ? ew_count_primitive(dicing) : EW_OK;
}

/* Whether the faces on a pair's line are further from one plane than rounding explains. */
static bool pair_bends(const ew_dicing *dicing, ew_pair pair)
{
    ew_vec3 start = ew_made_position(dicing, pair.p0), other = ew_made_position(dicing, pair.b);
    ew_double3 normal = d3_of(
        ew_area_normal(start, ew_made_position(dicing, pair.p1), ew_made_position(dicing, pair.a)));
    double height = d3_dot(d3_of(ew_sub(other, start)), normal);
    double rounding = ew_max(ew_rounding_at(start), ew_rounding_at(other));
    return height * height > rounding * rounding * d3_square(normal);
}

/* The derivative towards a point of the rest shape, halfway along a piece. */
static ew_double3 heading(const walk *line, const ew_site *a, const ew_site *b, const ew_sample *to)
{
    const ew_deformation *deformation = &line->dicing->deformation;
    return d3_mix(ew_tangent(deformation, &a->sample, line->start, to), 0.5,
                  ew_tangent(deformation, &b->sample, line->start, to), 0.5);
}

/* The faces on a piece give its control points, so that its silhouettes join theirs. Failing that,
 * the planes of the line's own control points are carried through the Jacobian. */
static ew_status add_pair(const walk *line, const ew_diced_edge *piece, ew_site *a, ew_site *b)
{
    ew_dicing *dicing = line->dicing;
    ew_pair pair = {.a = piece->wing[0], .b = piece->wing[1]};
    EW_TRY(any_vertex(&pair.p0, dicing, a, false));
    EW_TRY(any_vertex(&pair.p1, dicing, b, false));
    bool is_authored = line->role == EW_ROLE_LINE;
    if (piece->face_count != 2 || (is_authored && piece->flags & EW_EDGE_AFFINE)) {
        ew_double3 along = heading(line, a, b, line->end);
        ew_double3 chord = d3_sub(b->sample.warped.position, a->sample.warped.position);
        double whole = d3_square(along);
        for (int w = 0; w < 2; w++) {
            /* What lies along the tangent goes along the chord, or it would tilt the plane. */
            ew_double3 out = heading(line, a, b, line->wing[w]);
            double share = whole > 0 ? d3_dot(out, along) / whole : 0;
            out = d3_step(d3_step(out, along, -share), chord, share);
            EW_TRY(ew_add_control_vertex(w ? &pair.b : &pair.a, dicing,
                                         d3_add(a->sample.warped.position, out)));
        }
    }
    if (is_authored) {
        EW_TRY(ew_count_primitive(dicing));
        dicing->totals.conditional_lines++;
    } else if (!pair_bends(dicing, pair)) {
        return EW_OK;
    }
    EW_PUSH(dicing->line_pairs, dicing->output, pair);
    return EW_OK;
}

/* The angle is that of the truly warped faces, so the facets of dicing make no creases. */
static ew_status add_piece(const walk *line, const ew_diced_edge *piece, ew_site *a, ew_site *b)
{
    bool is_crease = line->role == EW_ROLE_CREASE;
    if (line->role == EW_ROLE_JOINT) {
        double cosine =
            ew_bend_cosine(heading(line, a, b, line->end), heading(line, a, b, line->wing[0]),
                           heading(line, a, b, line->wing[1]));
        if (cosine < -EW_FOLD_COSINE || (cosine > FLAT_COSINE && piece->flags & EW_EDGE_AFFINE))
            return EW_OK;
        is_crease = cosine < line->crease_cosine;
    }
    return is_crease ? add_line(line->dicing, a, b, false) : add_pair(line, piece, a, b);
}

static ew_status walk_pieces(const walk *line, ew_side side, ew_site *a, ew_site *b)
{
    if (!side.edge->split)
        return line->is_authored_edge ? add_line(line->dicing, a, b, true)
                                      : add_piece(line, side.edge, a, b);
    ew_site *middle = &side.edge->split->site;
    /* An edge needs vertices of its own only for the sake of its attributes. */
    if (line->is_authored_edge && line->dicing->attributes.stride)
        EW_TRY(ew_side_middle(&middle, line->dicing, side, a, b));
    EW_TRY(walk_pieces(line, ew_side_half(side, 0), a, middle));
    return walk_pieces(line, ew_side_half(side, 1), middle, b);
}

static ew_status dice_joint(walk *line, uint32_t edge, const uint32_t wing[2])
{
    ew_dicing *dicing = line->dicing;
    const uint32_t *point = dicing->topology->edges.items[edge].point;
    ew_site *a = &dicing->points[point[0]], *b = &dicing->points[point[1]];
    line->start = &a->sample;
    line->end = &b->sample;
    for (int w = 0; w < 2; w++)
        line->wing[w] = &dicing->points[wing[w]].sample;
    return walk_pieces(line, ew_welded_side(dicing, edge, point[0]), a, b);
}

static ew_status dice_authored_edge(ew_dicing *dicing, uint32_t index)
{
    const ew_topology *topology = dicing->topology;
    const uint32_t *vertex = dicing->source->edges[index].vertex;
    uint32_t start = topology->point_of[vertex[0]];
    if (topology->lines[index] == EW_NONE)
        return EW_OK;
    ew_site *ends[3] = {&dicing->points[start], &dicing->points[topology->point_of[vertex[1]]]};
    if (dicing->attributes.stride)
        EW_TRY(ew_enter_face(ends, dicing, (uint32_t[]){vertex[0], vertex[1], vertex[1]}));
    return walk_pieces(&(walk){dicing, .is_authored_edge = true},
                       ew_welded_side(dicing, topology->lines[index], start), ends[0], ends[1]);
}

ew_status ew_dice_lines(ew_dicing *dicing, uint32_t run)
{
    const ew_topology *topology = dicing->topology;
    const ew_run *source = &dicing->source->runs[run];
    for (uint32_t i = 0; i < source->edges.count; i++)
        EW_TRY(dice_authored_edge(dicing, source->edges.first + i));

    walk line = {dicing, EW_ROLE_LINE,
                 .crease_cosine = ew_crease_cosine(dicing->dicer->crease_degrees)};
    for (uint32_t i = source->pairs.first, end = i + source->pairs.count; i < end; i++) {
        const ew_pair *pair = &dicing->source->pairs[i];
        const uint32_t wing[] = {topology->point_of[pair->a], topology->point_of[pair->b]};
        if (topology->pairs[i] != EW_NONE)
            EW_TRY(dice_joint(&line, topology->pairs[i], wing));
    }
    for (uint32_t i = run ? topology->joint_ends[run - 1] : 0; i < topology->joint_ends[run]; i++) {
        uint32_t index = topology->joints.items[i];
        if (!(dicing->edges[index].flags & EW_EDGE_TAKEN))
            continue;
        line.role = topology->edges.items[index].role;
        EW_TRY(dice_joint(&line, index, topology->edges.items[index].wing));
    }
    return EW_OK;
}
