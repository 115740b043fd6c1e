/* Reads beam lattices, and draws each beam and ball as a closed surface of revolution. They overlap
 * at the nodes, and are not united. */
#include "read/3mf/document.h"

/* Of a whole file. Above the first, they are drawn coarsely; above the second, refused. */
#define MAX_FINE_BEAMS 20000
#define MAX_BEAMS 500000

/* Beyond these, each must take a byte of the file. Real ones take several. */
#define FREE_BEAMS 1000

/* With these, no edge is a crease at the default angle. */
#define FINE_SIDES 16
#define FINE_STEP (M_PI / 8)
#define COARSE_SIDES 6
#define COARSE_STEP (M_PI / 2)

#define MAX_RINGS 24
#define GOLDEN_ANGLE 2.399963229728653

#define CAPS "sphere|hemisphere|butt"

typedef enum {
    SPHERE,
    HEMISPHERE,
    BUTT
} cap_mode;

/* A ball is a beam from a vertex to itself. */
typedef struct {
    uint32_t vertex[2];
    double radius[2];
    cap_mode cap[2];
    ew_3mf_properties properties; /* the first two are those of its ends */
} beam;

struct ew_3mf_lattice {
    beam usual; /* with the defaults of the others */
    double least_length, ball_radius;
    enum {
        NO_BALLS,
        SOME_BALLS,
        ALL_BALLS
    } ball_mode;
    bool is_clipped;
    EW_LIST(beam) beams;
    EW_LIST(beam) balls;
};

/* ---- Reading ---- */

static double number_or(const char *text, double otherwise)
{
    return text ? ew_xml_number(text) : otherwise;
}

static ew_3mf_properties properties_over(ew_3mf_properties usual, const char *group,
                                         const char *start, const char *end)
{
    uint32_t first = start ? ew_xml_index(start) : usual.index[0];
    uint32_t second = end ? ew_xml_index(end) : first;
    return (ew_3mf_properties){group ? ew_3mf_group_id(group) : usual.group,
                               {first, second, second}};
}

static ew_status open_lattice(ew_3mf_document *document, ew_3mf_object *object,
                              const ew_xml_attributes *given)
{
    const char *clipping = given->clippingmode ? given->clippingmode : given->clipping;
    ew_3mf_lattice lattice = {
        .usual = {.radius = {ew_xml_number(given->radius)},
                  .cap = {ew_xml_choice(given->cap, CAPS, SPHERE)},
                  .properties =
                      properties_over(object->properties, given->pid, given->pindex, NULL)},
        .least_length = number_or(given->minlength, 0),
        .ball_radius = ew_xml_number(given->ballradius),
        .ball_mode = ew_xml_choice(given->ballmode, "none|mixed|all", NO_BALLS),
        .is_clipped = ew_xml_choice(clipping, "inside|outside", -1) >= 0};
    if (!object->lattice)
        EW_NEW_COPY(object->lattice, document->arena, &lattice, 1);
    return EW_OK;
}

static beam ball_at(const ew_3mf_lattice *lattice, uint32_t vertex, double radius)
{
    return (beam){{vertex, vertex}, {radius, radius}, {SPHERE, SPHERE}, lattice->usual.properties};
}

ew_status ew_3mf_read_lattice(ew_3mf_document *document, ew_3mf_object *object,
                              const ew_xml_element *element)
{
    const ew_xml_attributes *given = &element->given;
    if (element->tag == EW_XML_BEAMLATTICE)
        return open_lattice(document, object, given);
    size_t most = FREE_BEAMS + document->source->bytes.size;
    most = most < MAX_BEAMS ? most : MAX_BEAMS;
    if (++document->beam_count > most)
        return EW_SOURCE_FAIL(document->source, EW_OVER_LIMIT,
                              "has more than %zu beams and balls, the limit for a file of its size",
                              most);
    ew_3mf_lattice *lattice = object->lattice;
    const beam *usual = &lattice->usual;
    if (element->tag == EW_XML_BALL) {
        beam ball = ball_at(lattice, ew_xml_index(given->vindex),
                            number_or(given->r, lattice->ball_radius));
        ball.properties = properties_over(usual->properties, given->pid, given->p, NULL);
        EW_PUSH(lattice->balls, document->arena, ball);
        return EW_OK;
    }
    double radius = number_or(given->r1, usual->radius[0]);
    beam added = {{ew_xml_index(given->v1), ew_xml_index(given->v2)},
                  {radius, number_or(given->r2, radius)},
                  {ew_xml_choice(given->cap1, CAPS, usual->cap[0]),
                   ew_xml_choice(given->cap2, CAPS, usual->cap[0])},
                  properties_over(usual->properties, given->pid, given->p1, given->p2)};
    EW_PUSH(lattice->beams, document->arena, added);
    return EW_OK;
}

/* ---- Surfaces of revolution ---- */

/* A circle about the axis, and the angles from the axis of the normals on either side of it. */
typedef struct {
    double along, radius;
    double normal_before, normal_after;
    int end; /* whose properties it has */
} ring;

typedef struct {
    ew_3mf_document *document;
    const ew_3mf_object *object;
    uint32_t sides;
    double step;   /* the largest angle between the rings of a cap */
    size_t turned; /* the count of solids, by which each is turned about its axis */

    ew_double3 start, axis, spokes[FINE_SIDES];
    ew_3mf_surface surface;
    ring rings[MAX_RINGS];
    size_t ring_count;
} lathe;

/* The beams of a regular lattice would otherwise share edges at its nodes, and be welded there. */
static void set_axis(lathe *with, ew_double3 start, ew_double3 axis)
{
    with->start = start;
    with->axis = axis;
    ew_double3 other = fabs(axis.x) < 0.5 ? (ew_double3){1, 0, 0} : (ew_double3){0, 1, 0};
    ew_double3 u = d3_unit(d3_across(other, axis)), v = d3_cross(axis, u);
    for (uint32_t i = 0; i < with->sides; i++) {
        double angle = 2 * M_PI * i / with->sides + GOLDEN_ANGLE * (double)with->turned;
        with->spokes[i] = d3_mix(u, cos(angle), v, sin(angle));
    }
    with->turned++;
}

/* Adds the normals of one side of a ring, and gives its corners, of which a pole has only one. */
static ew_status add_corners(ew_face_vertex *corners, lathe *with, const ring *at, double normal,
                             uint32_t first_point)
{
    ew_importer *importer = &with->document->importer;
    double along = cos(normal), across = sin(normal);
    for (uint32_t i = 0; i < with->sides; i++) {
        corners[i] = with->surface.corners[at->end];
        corners[i].point = first_point + (at->radius > 0 ? i : 0);
        corners[i].normal = (uint32_t)importer->normals.count;
        EW_PUSH(importer->normals, importer->scratch,
                d3_round(d3_mix(with->axis, along, with->spokes[i], across)));
    }
    return EW_OK;
}

static ew_status add_band(lathe *with, const ring *from, uint32_t from_point, uint32_t to_point)
{
    ew_importer *importer = &with->document->importer;
    const ring *to = from + 1;
    ew_face_vertex low[FINE_SIDES], high[FINE_SIDES];
    importer->normals.count = 0;
    EW_TRY(add_corners(low, with, from, from->normal_after, from_point));
    EW_TRY(add_corners(high, with, to, to->normal_before, to_point));
    for (uint32_t i = 0; i < with->sides; i++) {
        uint32_t next = (i + 1) % with->sides;
        ew_face_vertex quad[] = {low[i], low[next], high[next], high[i]};
        if (from->radius > 0 || to->radius > 0)
            EW_TRY(ew_importer_add_polygon(importer, quad + (from->radius <= 0),
                                           from->radius > 0 && to->radius > 0 ? 4 : 3,
                                           with->surface.material));
    }
    return EW_OK;
}

static ew_status revolve(lathe *with)
{
    ew_importer *importer = &with->document->importer;
    uint32_t previous = 0;
    for (const ring *at = with->rings; at < with->rings + with->ring_count; at++) {
        uint32_t first = (uint32_t)importer->points.count;
        ew_double3 centre = d3_step(with->start, with->axis, at->along);
        for (uint32_t i = 0; i < (at->radius > 0 ? with->sides : 1); i++)
            EW_TRY(ew_importer_add_point(importer, d3_step(centre, with->spokes[i], at->radius)));
        if (at > with->rings)
            EW_TRY(add_band(with, at - 1, previous, first));
        previous = first;
    }
    with->ring_count = 0;
    return EW_OK;
}

/* Adds the rings of a sphere, from one angle with the axis to a smaller one. */
static void add_arc(lathe *with, double centre, double radius, double from, double to, int end)
{
    int steps = (int)ceil((from - to) / with->step - 1e-6);
    for (int i = 0; i <= steps; i++) {
        double angle = i == steps ? to : from + (to - from) * i / steps;
        double across = angle > 0 && angle < M_PI ? radius * sin(angle) : 0;
        with->rings[with->ring_count++] =
            (ring){centre + radius * cos(angle), across, angle, angle, end};
    }
}

static ew_status add_sphere(lathe *with, ew_double3 centre, double radius, int end)
{
    set_axis(with, centre, (ew_double3){0, 0, 1});
    add_arc(with, 0, radius, M_PI, 0, end);
    return revolve(with);
}

/* ---- Beams ---- */

static void add_cap(lathe *with, const beam *given, int end, double length, double rim)
{
    double along = end ? length : 0, outwards = end ? 0 : M_PI;
    if (given->cap[end] != BUTT) {
        add_arc(with, along, given->radius[end], end ? rim : outwards, end ? outwards : rim, end);
        return;
    }
    for (int i = 0; i < 2; i++)
        with->rings[with->ring_count++] =
            (ring){along, i == end ? 0 : given->radius[end], outwards, outwards, end};
}

/* A sphere bulges out of a cone that narrows from it, up to twice the cone's slope. If that is past
 * the other end, it is a solid of its own. */
static ew_status add_beam(lathe *with, const beam *given, const ew_double3 *ends)
{
    ew_double3 axis = d3_sub(ends[1], ends[0]);
    double length = d3_length(axis), slope = atan2(given->radius[0] - given->radius[1], length);
    int wide = slope < 0;
    double rims[] = {M_PI / 2, M_PI / 2};
    if (given->cap[wide] == SPHERE && slope != 0) {
        if (given->radius[wide] * sin(2 * fabs(slope)) < length)
            rims[wide] -= 2 * slope;
        else
            EW_TRY(add_sphere(with, ends[wide], given->radius[wide], wide));
    }
    set_axis(with, ends[0], d3_unit(axis));
    add_cap(with, given, 0, length, rims[0]);
    ring *rim = &with->rings[with->ring_count - 1];
    add_cap(with, given, 1, length, rims[1]);
    rim[0].normal_after = rim[1].normal_before = M_PI / 2 - slope;
    return revolve(with);
}

/* Gives false for a beam that is too short to count, or for a fault. */
static ew_status add_solid(bool *is_added, lathe *with, const beam *given, bool is_ball)
{
    const ew_3mf_object *object = with->object;
    ew_double3 ends[2];
    *is_added = false;
    for (int end = 0; end < 2; end++) {
        if (given->vertex[end] >= object->vertices.count ||
            !(given->radius[end] >= 0 && given->radius[end] <= EW_MAX_COORDINATE) ||
            !(d3_length(object->vertices.items[given->vertex[end]]) <= EW_MAX_ORIGIN))
            return ew_3mf_note(with->document, EW_3MF_BAD_BEAM);
        ends[end] = object->vertices.items[given->vertex[end]];
    }
    double length = d3_length(d3_sub(ends[1], ends[0]));
    if (!is_ball && (length == 0 || length < object->lattice->least_length))
        return EW_OK;
    *is_added = true;
    EW_TRY(ew_3mf_surface_of(&with->surface, with->document, object, given->properties));
    return is_ball ? add_sphere(with, ends[0], given->radius[0], 0) : add_beam(with, given, ends);
}

ew_status ew_3mf_add_lattice(ew_3mf_document *document, const ew_3mf_object *object)
{
    const ew_3mf_lattice *lattice = object->lattice;
    bool is_fine = document->beam_count <= MAX_FINE_BEAMS, is_added, *has_ball;
    lathe with = {document, object, is_fine ? FINE_SIDES : COARSE_SIDES,
                  is_fine ? FINE_STEP : COARSE_STEP};
    EW_NEW_ZEROED(has_ball, &document->temporary, object->vertices.count);
    for (size_t i = 0; lattice->ball_mode != NO_BALLS && i < lattice->balls.count; i++) {
        EW_TRY(add_solid(&is_added, &with, &lattice->balls.items[i], true));
        if (is_added)
            has_ball[lattice->balls.items[i].vertex[0]] = true;
    }
    for (size_t i = 0; i < lattice->beams.count; i++) {
        const beam *given = &lattice->beams.items[i];
        EW_TRY(add_solid(&is_added, &with, given, false));
        for (int end = 0; end < 2 && is_added && lattice->ball_mode == ALL_BALLS; end++) {
            beam ball = ball_at(lattice, given->vertex[end], lattice->ball_radius);
            if (!has_ball[ball.vertex[0]])
                EW_TRY(add_solid(&has_ball[ball.vertex[0]], &with, &ball, true));
        }
    }
    return lattice->is_clipped ? ew_3mf_note(document, EW_3MF_NOT_CLIPPED) : EW_OK;
}
