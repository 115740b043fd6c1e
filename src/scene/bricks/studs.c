/* Finds the top studs of a mesh. One that is an instance is known by its name. One that was
 * flattened into its part, as under a texture, is found by a Hough transform: each triangle that
 * could be a facet of a stud votes for that stud's centre. */
#include "base/token.h"
#include "base/vec.h"
#include "scene/bricks/bricks.h"
#include "scene/color.h"

#define TOLERANCE 0.02f

/* Of the polygons with 48 and with 12 sides. */
#define SHORTEST_CHORD 0.75f
#define LONGEST_CHORD 3.2f

/* Of all the triangles of a side, two to a facet. A stud on a round part lacks a quarter. */
#define LEAST_CHORDS (0.7f * 4 * (float)M_PI * EW_STUD_RADIUS)
#define CENTRE_TOLERANCE 0.1f

static bool is_near(float a, float b)
{
    return fabsf(a - b) < TOLERANCE;
}

static void get_corners(ew_vec3 corners[3], const ew_mesh *mesh, uint32_t triangle)
{
    for (int k = 0; k < 3; k++)
        corners[k] = mesh->positions[mesh->triangles[triangle].vertex[k]];
}

const ew_material *ew_face_at(const ew_mesh *mesh, ew_vec3 point, ew_vec3 axis)
{
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        for (uint32_t i = 0; i < run->triangles.count; i++) {
            ew_vec3 p[3];
            get_corners(p, mesh, run->triangles.first + i);
            int level = 0, left = 0, right = 0;
            while (level < 3 && is_near(ew_dot(ew_sub(p[level], point), axis), 0))
                level++;
            for (int k = 0; k < 3 && level == 3; k++) {
                float side = ew_dot(ew_area_normal(point, p[k], p[(k + 1) % 3]), axis);
                left += side > TOLERANCE;
                right += side < -TOLERANCE;
            }
            if (!left != !right)
                return &run->material;
        }
    return NULL;
}

ew_affine ew_stud_frame(ew_vec3 base, ew_vec3 y)
{
    ew_vec3 z = ew_unit(ew_cross(fabsf(y.x) < 0.9f ? (ew_vec3){1, 0, 0} : (ew_vec3){0, 1, 0}, y));
    ew_vec3 x = ew_cross(y, z);
    return (ew_affine){{{x.x, y.x, z.x, base.x}, {x.y, y.y, z.y, base.y}, {x.z, y.z, z.z, base.z}}};
}

/* ---- By name ---- */

typedef struct {
    const char *names;
    float radius;
    bool takes_logo, is_truncated;
} stud_kind;

/* The library's other studs are tubes and pins, which lie underneath. */
static const stud_kind top_studs[] = {
    {"stud|studa|studel|stud2|stud2a", EW_STUD_RADIUS, true},
    {"stud6|stud6a|stud10|stud13|stud15|stud17|stud17a", EW_STUD_RADIUS, true, true},
    {"stud9|stud26|stud2hr|studp01|stud-logo|stud-logo2|stud-logo3|stud-logo4|stud-logo5|"
     "stud2-logo|stud2-logo2|stud2-logo3|stud2-logo4|stud2-logo5",
     EW_STUD_RADIUS},
    {"stud7|stud7a|stud20", 12}, /* Duplo */
    {"stud14", 23.75f},          /* Quatro */
};

static bool is_outer_side(const ew_mesh *mesh, const ew_run *run, uint32_t triangle, float radius)
{
    ew_vec3 p[3];
    get_corners(p, mesh, triangle);
    ew_vec3 normal = ew_unit(ew_area_normal(p[0], p[1], p[2]));
    float distance = normal.x * p[0].x + normal.z * p[0].z; /* of its plane from the axis */
    return fabsf(normal.y) < 0.1f && p[0].y + p[1].y + p[2].y < 0 &&
           (run->material.flags & EW_TWO_SIDED ? fabsf(distance) : distance) > 0.85f * radius;
}

static ew_status take_as_stud(ew_mesh_studs *found, const ew_mesh *mesh, const stud_kind *kind,
                              ew_arena *arena)
{
    float radius = kind->radius;
    /* One that was stretched stands for something else. */
    ew_box box = mesh->totals.bounds;
    if (!is_near(box.min.x, -radius) || !is_near(box.min.z, -radius) ||
        !(box.min.y < 0 && -box.min.y < 1.1f * radius))
        return EW_OK;
    EW_NEW_ZEROED(found->is_side, arena, mesh->triangle_count);
    bool has_sides = false; /* one that is inside out is a hole */
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        for (uint32_t t = run->triangles.first; t - run->triangles.first < run->triangles.count;
             t++) {
            found->is_side[t] = is_outer_side(mesh, run, t, radius);
            has_sides |= found->is_side[t];
        }
    ew_vec3 top = {0, -EW_STUD_HEIGHT, 0};
    if (kind->takes_logo && has_sides && is_near(box.min.y, top.y))
        EW_PUSH(found->studs, arena,
                (ew_stud){EW_IDENTITY, ew_face_at(mesh, top, ew_unit(top)), kind->is_truncated});
    return EW_OK;
}

/* ---- By shape ---- */

typedef struct {
    ew_vec3 centres, axis; /* the sum of those of its votes; and either way along it */
    uint32_t sides;
    float chords;      /* the sum of their lengths */
    bool is_capped[2]; /* against the axis, and along it */
    const ew_material *solid_cap;
} candidate;

typedef struct {
    const ew_mesh *mesh;
    ew_arena *arena;
    ew_map by_centre;
    EW_LIST(candidate) candidates;
    uint32_t *votes; /* for each triangle, the candidate whose side it is */
} ballot;

/* The distance of a chord from the axis, or 0 if no stud has such a chord. */
static float apothem_of(ew_vec3 chord)
{
    float square = ew_dot(chord, chord);
    return square > SHORTEST_CHORD * SHORTEST_CHORD && square < LONGEST_CHORD * LONGEST_CHORD
               ? sqrtf(EW_STUD_RADIUS * EW_STUD_RADIUS - square / 4)
               : 0;
}

static ew_vec3 centre_of(const candidate *stud)
{
    return ew_scale(stud->centres, 1 / (float)stud->sides);
}

static bool is_centred_at(const candidate *stud, ew_vec3 centre)
{
    return ew_length(ew_sub(centre_of(stud), centre)) < CENTRE_TOLERANCE;
}

/* A side is made of right triangles, whose legs are a chord and the height. */
static ew_status vote_as_side(ballot *box, uint32_t triangle)
{
    ew_vec3 p[3];
    get_corners(p, box->mesh, triangle);
    for (int k = 0; k < 6; k++) {
        ew_vec3 corner = p[k % 3], chord = ew_sub(p[(k + 1 + k / 3) % 3], corner);
        float apothem = apothem_of(chord);
        if (!apothem)
            continue;
        ew_vec3 rise = ew_sub(p[(k + 2 - k / 3) % 3], corner);
        if (!is_near(ew_length(rise), EW_STUD_HEIGHT) || fabsf(ew_dot(chord, rise)) > 0.1f)
            continue;
        ew_vec3 inward = ew_scale(ew_unit(ew_area_normal(p[0], p[1], p[2])), -apothem);
        ew_vec3 centre = ew_add(ew_add(corner, inward), ew_scale(ew_add(chord, rise), 0.5f));
        uint32_t index;
        EW_TRY(ew_map_intern(&index, &box->by_centre, box->arena, ew_grid_key(centre),
                             box->candidates.count));
        EW_RESERVE(box->candidates, box->arena, 1);
        if (index == box->candidates.count)
            box->candidates.items[box->candidates.count++] = (candidate){.axis = ew_unit(rise)};
        candidate *stud = &box->candidates.items[index];
        if (stud->sides && !is_centred_at(stud, centre))
            continue;
        box->votes[triangle] = index;
        stud->centres = ew_add(stud->centres, centre);
        stud->chords += ew_length(chord);
        stud->sides++;
        break;
    }
    return EW_OK;
}

/* A cap, whole or a ring, is made of triangles that lie inward of a chord. */
static void vote_as_cap(ballot *box, const ew_run *run, uint32_t triangle)
{
    ew_vec3 p[3];
    get_corners(p, box->mesh, triangle);
    for (int k = 0; k < 3; k++) {
        ew_vec3 chord = ew_sub(p[(k + 1) % 3], p[k]);
        float apothem = apothem_of(chord);
        if (!apothem)
            continue;
        ew_vec3 up = ew_unit(ew_area_normal(p[0], p[1], p[2]));
        ew_vec3 top = ew_add(ew_add(p[k], ew_scale(chord, 0.5f)),
                             ew_scale(ew_unit(ew_cross(up, chord)), apothem));
        ew_vec3 centre = ew_sub(top, ew_scale(up, EW_STUD_HEIGHT / 2.0f));
        const ew_value *index = ew_map_find(&box->by_centre, ew_grid_key(centre));
        candidate *stud = index ? &box->candidates.items[index->number] : NULL;
        if (!stud || !is_centred_at(stud, centre) || fabsf(ew_dot(up, stud->axis)) < 0.99f)
            continue;
        stud->is_capped[ew_dot(up, stud->axis) > 0] = true;
        if (ew_length(ew_sub(p[(k + 2) % 3], top)) < CENTRE_TOLERANCE)
            stud->solid_cap = &run->material;
    }
}

static bool is_elected(const candidate *stud)
{
    return stud->chords >= LEAST_CHORDS && stud->is_capped[0] != stud->is_capped[1];
}

/* Whether a face rises from within its top, as on the foot of a pillar. */
static bool bears_more(const ew_mesh *mesh, const ew_affine *frame)
{
    ew_vec3 up = ew_scale(ew_affine_column(frame, 1), -1);
    ew_vec3 top = ew_add(ew_affine_column(frame, 3), ew_scale(up, EW_STUD_HEIGHT));
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        ew_vec3 p[3];
        get_corners(p, mesh, t);
        bool starts = false, rises = false;
        for (int k = 0; k < 3; k++) {
            ew_vec3 offset = ew_sub(p[k], top);
            starts |= is_near(ew_dot(offset, up), 0) && ew_length(offset) < EW_STUD_RADIUS;
            rises |= ew_dot(offset, up) > 1;
        }
        if (starts && rises)
            return true;
    }
    return false;
}

static ew_affine frame_of(const candidate *stud)
{
    ew_vec3 y = ew_scale(stud->axis, stud->is_capped[1] ? -1 : 1);
    return ew_stud_frame(ew_add(centre_of(stud), ew_scale(y, EW_STUD_HEIGHT / 2.0f)), y);
}

static ew_status search(ew_mesh_studs *found, const ew_mesh *mesh, ew_arena *arena)
{
    ballot box = {mesh, arena};
    EW_NEW_NONE(box.votes, arena, mesh->triangle_count);
    for (uint32_t t = 0; t < mesh->triangle_count; t++)
        EW_TRY(vote_as_side(&box, t));
    if (!box.candidates.count)
        return EW_OK;
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        for (uint32_t i = 0; i < run->triangles.count; i++)
            vote_as_cap(&box, run, run->triangles.first + i);
    candidate *candidates = box.candidates.items;
    double tests = 0;
    for (candidate *stud = candidates; stud < candidates + box.candidates.count; stud++) {
        if (!is_elected(stud))
            continue;
        ew_affine frame = frame_of(stud);
        tests += stud->solid_cap ? 0 : mesh->triangle_count;
        if (!stud->solid_cap && tests < EW_MOST_STUD_TESTS && bears_more(mesh, &frame))
            stud->chords = 0;
        else
            EW_PUSH(found->studs, arena, (ew_stud){frame, stud->solid_cap});
    }
    if (!found->studs.count)
        return EW_OK;
    EW_NEW(found->is_side, arena, mesh->triangle_count);
    for (uint32_t t = 0; t < mesh->triangle_count; t++)
        found->is_side[t] = box.votes[t] != EW_NONE && is_elected(&candidates[box.votes[t]]);
    return EW_OK;
}

ew_status ew_find_studs(ew_mesh_studs *found, const ew_mesh *mesh, const char *name,
                        ew_arena *arena)
{
    *found = (ew_mesh_studs){0};
    ew_bytes stem = {name, strcspn(name, ".")};
    for (size_t i = 0; i < EW_COUNT(top_studs); i++)
        if (ew_token_in_nocase(stem, top_studs[i].names))
            return take_as_stud(found, mesh, &top_studs[i], arena);
    return search(found, mesh, arena);
}

/* ---- Contrast ---- */

static ew_range gather(ew_triangle *to, uint32_t first, const ew_mesh *mesh, ew_range from,
                       const bool *is_side, bool wanted)
{
    ew_range gathered = {first};
    for (uint32_t t = from.first; t < from.first + from.count; t++)
        if (is_side[t] == wanted)
            to[first + gathered.count++] = mesh->triangles[t];
    return gathered;
}

static ew_range after(ew_range range)
{
    return (ew_range){range.first + range.count};
}

ew_status ew_darken_sides(ew_mesh *mesh, const bool *is_side, ew_arena *arena)
{
    ew_triangle *triangles;
    EW_NEW(triangles, arena, mesh->triangle_count);
    EW_LIST(ew_run) runs = {0};
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        ew_run rest = *run, sides = *run;
        rest.triangles =
            gather(triangles, run->triangles.first, mesh, run->triangles, is_side, false);
        sides.triangles =
            gather(triangles, after(rest.triangles).first, mesh, run->triangles, is_side, true);
        sides.material.color = ew_color_in_shade(run->material.color);
        sides.material.texture = EW_NONE;
        /* Creases and derived pairs must stay in a run that has triangles. */
        if (rest.triangles.count || !sides.triangles.count) {
            EW_PUSH(runs, arena, rest);
            sides = (ew_run){sides.material, sides.triangles, after(run->edges),
                             after(run->creases), after(run->pairs)};
        }
        if (sides.triangles.count)
            EW_PUSH(runs, arena, sides);
    }
    mesh->triangles = triangles;
    mesh->runs = runs.items;
    mesh->run_count = (uint32_t)runs.count;
    return EW_OK;
}
