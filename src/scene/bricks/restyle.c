/* Gives a model studs and seams by copying its scene graph from the root down, memoised by group
 * and by what the group inherits: a shrinking map, which is baked into meshes so that placements
 * stay rigid, and whether it is mirrored, which logos must undo. */
#include "base/token.h"
#include "base/vec.h"
#include "scene/bricks/bricks.h"
#include "scene/builder.h"
#include "scene/color.h"
#include "scene/visitor.h"

#define SOLID_LOGO_RADIUS 5.3f
#define HOLLOW_LOGO_RADIUS 3.6f

/* In one submodel; its further parts get no mortar. */
#define MOST_LAID_FINS 1000000

/* It is a key, so it has no padding. */
typedef struct {
    uint32_t target, is_mirrored;
    ew_affine map;
} variant;

typedef struct {
    const ew_model *source;
    const ew_brick_options *options;
    ew_arena *arena, scratch;
    EW_LIST(ew_mesh) meshes;
    EW_LIST(ew_group) groups;
    EW_LIST(ew_placement) placements;
    EW_LIST(ew_transient) transients;
    EW_LIST(ew_step) steps;
    EW_LIST(ew_color) colors;
    ew_map mesh_copies, group_copies, color_indices;
    const ew_mesh_studs **studs; /* by the source's meshes, once they are found */
    const ew_fins **fins;        /* the same */
    ew_fins touching;            /* of the part that was last laid */
    uint32_t logos[2];           /* the meshes for hollow and solid studs, or EW_NONE */
} restyling;

/* A group that is being copied. What lasts has EW_NONE for its end. */
typedef struct {
    variant of;
    uint32_t body; /* the first mesh that the source places, as a placement; or EW_NONE */
    EW_LIST(ew_transient) placed;
    ew_map laid; /* the fins of its parts so far */
} group_copy;

static bool is_identity(const ew_affine *map)
{
    bool is_same = true;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 4; c++)
            is_same &= map->row[r][c] == (float)(r == c);
    return is_same;
}

static ew_status studs_of(const ew_mesh_studs **result, restyling *work, uint32_t mesh,
                          uint32_t group)
{
    const ew_model *source = work->source;
    if (!work->studs[mesh]) {
        ew_mesh_studs *found;
        EW_NEW(found, &work->scratch, 1);
        EW_TRY(ew_find_studs(found, &source->meshes[mesh],
                             source->text + source->groups[group].name, &work->scratch));
        work->studs[mesh] = found;
    }
    *result = work->studs[mesh];
    return EW_OK;
}

static ew_status copy_mesh(uint32_t *index, restyling *work, variant of, uint32_t group)
{
    of.is_mirrored = false;
    EW_TRY(ew_map_intern(index, &work->mesh_copies, &work->scratch, ew_digest_of(&of, sizeof of),
                         work->meshes.count));
    if (*index < work->meshes.count)
        return EW_OK;
    ew_mesh mesh = work->source->meshes[of.target];
    if (work->options->studs == EW_STUDS_CONTRAST && !ew_mesh_pbr(&mesh)) {
        const ew_mesh_studs *found;
        EW_TRY(studs_of(&found, work, of.target, group));
        if (found->is_side)
            EW_TRY(ew_darken_sides(&mesh, found->is_side, work->arena));
    }
    if (!is_identity(&of.map)) {
        EW_TRY(ew_shrink_mesh(&mesh, &of.map, work->arena));
        mesh.extra_count = 0; /* LDraw's only describe the old shape */
    }
    EW_PUSH(work->meshes, work->arena, mesh);
    return EW_OK;
}

static ew_status add_group(restyling *work, const group_copy *copy)
{
    ew_group group = work->source->groups[copy->of.target];
    uint32_t first_step = (uint32_t)work->steps.count;
    EW_APPEND(work->steps, work->arena, work->source->steps + group.steps.first, group.steps.count);
    group.steps.first = first_step;
    group.placements = (ew_range){(uint32_t)work->placements.count};
    for (size_t i = 0; i < copy->placed.count; i++) {
        ew_transient at = copy->placed.items[i];
        at.group = (uint32_t)work->groups.count;
        group.placements.count += at.end_step == EW_NONE;
        if (at.end_step == EW_NONE)
            EW_PUSH(work->placements, work->arena, at.placement);
        else
            EW_PUSH(work->transients, work->arena, at);
    }
    EW_PUSH(work->groups, work->arena, group);
    return EW_OK;
}

static uint32_t find_body(const ew_model *model, uint32_t group)
{
    ew_range range = model->groups[group].placements;
    for (uint32_t i = range.first; i < range.first + range.count; i++)
        if (!(model->placements[i].flags & EW_PLACES_GROUP))
            return i;
    return EW_NONE;
}

/* ---- Logos ---- */

/* `at` has the frame of the letters in the source's group, and when they show. */
static ew_status place_logo(restyling *work, group_copy *copy, ew_transient at, ew_color color,
                            bool is_solid)
{
    ew_placement *placement = &at.placement;
    if (work->logos[is_solid] == EW_NONE) {
        ew_mesh logo;
        EW_TRY(ew_make_logo(&logo, is_solid ? SOLID_LOGO_RADIUS : HOLLOW_LOGO_RADIUS, work->arena));
        work->logos[is_solid] = (uint32_t)work->meshes.count;
        EW_PUSH(work->meshes, work->arena, logo);
    }
    placement->target = work->logos[is_solid];
    placement->flags &= ~(uint32_t)EW_PLACES_GROUP;
    EW_INTERN(placement->color, work->colors, &work->color_indices, work->arena, color);
    ew_affine shrunk = ew_affine_multiply(&copy->of.map, &placement->matrix);
    bool is_mirrored = copy->of.is_mirrored != (ew_determinant(&placement->matrix) < 0);
    for (int r = 0; r < 3; r++) {
        placement->matrix.row[r][2] *= is_mirrored ? -1 : 1;
        placement->matrix.row[r][3] = shrunk.row[r][3];
    }
    EW_PUSH(copy->placed, &work->scratch, at);
    return EW_OK;
}

/* The face of the group's body on which a hollow stud stands, or NULL if it is over a hole. */
static const ew_material *find_floor(const restyling *work, const group_copy *copy,
                                     const ew_affine *frame)
{
    const ew_model *source = work->source;
    if (copy->body == EW_NONE)
        return NULL;
    const ew_placement *body = &source->placements[copy->body];
    const ew_mesh *mesh = &source->meshes[body->target];
    size_t studs = source->groups[copy->of.target].placements.count;
    studs += work->studs[body->target] ? work->studs[body->target]->studs.count : 0;
    if ((double)studs * mesh->triangle_count > EW_MOST_STUD_TESTS)
        return NULL;
    ew_affine to_body = ew_affine_inverse(&body->matrix);
    to_body = ew_affine_multiply(&to_body, frame);
    return ew_face_at(mesh, ew_affine_column(&to_body, 3), ew_affine_column(&to_body, 1));
}

/* Letters take the colour of the face that they stand on, so one with a texture gets none. */
static ew_status add_logo(restyling *work, group_copy *copy, ew_transient at, const ew_stud *stud,
                          ew_color above)
{
    const ew_model *source = work->source;
    ew_affine *frame = &at.placement.matrix;
    *frame = ew_affine_multiply(frame, &stud->frame);
    if (stud->is_truncated)
        *frame = ew_stud_frame(ew_affine_column(frame, 3), ew_affine_column(frame, 1));
    const ew_material *face = stud->cap ? stud->cap : find_floor(work, copy, frame);
    if (!face || face->texture != EW_NONE)
        return EW_OK;
    if (stud->cap)
        *frame = ew_affine_multiply(
            frame, &(ew_affine){{{1, 0, 0, 0}, {0, 1, 0, -EW_STUD_HEIGHT}, {0, 0, 1, 0}}});
    else
        above = source->colors[source->placements[copy->body].color];
    return place_logo(work, copy, at, ew_color_resolve(face->color, above), stud->cap);
}

/* For a mesh that `group` places, and `at` places in the copy. */
static ew_status add_logos(restyling *work, group_copy *copy, ew_transient at, uint32_t group,
                           ew_color above)
{
    const ew_mesh_studs *found;
    EW_TRY(studs_of(&found, work, at.placement.target, group));
    for (size_t i = 0; i < found->studs.count; i++)
        EW_TRY(add_logo(work, copy, at, &found->studs.items[i], above));
    return EW_OK;
}

/* The logos of a detail go into the group that places it, which knows what lies beneath. */
static ew_status add_logos_beside(restyling *work, group_copy *copy, ew_transient at)
{
    const ew_model *source = work->source;
    const ew_placement *outer = &at.placement;
    ew_color color = source->colors[outer->color];
    if (!(outer->flags & EW_PLACES_GROUP))
        return source->groups[copy->of.target].kind == EW_GROUP_DETAIL
                   ? EW_OK
                   : add_logos(work, copy, at, copy->of.target, color);
    if (source->groups[outer->target].kind != EW_GROUP_DETAIL)
        return EW_OK;
    ew_placement_cursor cursor = ew_placements_in(source, outer->target, EW_NONE);
    for (const ew_placement *inner; (inner = ew_next_placement(&cursor));) {
        ew_transient within = at;
        within.placement.matrix = ew_affine_multiply(&outer->matrix, &inner->matrix);
        within.placement.target = inner->target;
        if (!(inner->flags & EW_PLACES_GROUP))
            EW_TRY(add_logos(work, copy, within, outer->target,
                             ew_color_resolve(source->colors[inner->color], color)));
    }
    return EW_OK;
}

/* ---- Mortar ---- */

/* Makes a placement place a part of the same name, which holds the first and its mortar. */
static ew_status wrap_in_mortar(ew_placement *placement, restyling *work, uint32_t part)
{
    const ew_fins *fins = &work->touching;
    ew_digest key = ew_digest_chain((ew_digest){placement->target, 1}, fins->items,
                                    fins->count * sizeof *fins->items);
    ew_placement inner = {EW_IDENTITY, placement->target, .flags = EW_PLACES_GROUP};
    EW_TRY(ew_map_intern(&placement->target, &work->group_copies, &work->scratch, key,
                         work->groups.count));
    if (placement->target < work->groups.count)
        return EW_OK;
    ew_color color = EW_INHERITED;
    EW_INTERN(inner.color, work->colors, &work->color_indices, work->arena, color);
    ew_transient both[] = {
        {inner, .end_step = EW_NONE},
        {{EW_IDENTITY, (uint32_t)work->meshes.count, inner.color}, .end_step = EW_NONE}};
    ew_mesh mortar;
    EW_TRY(ew_make_mortar(&mortar, fins, work->options->seam_width, work->arena));
    EW_PUSH(work->meshes, work->arena, mortar);
    return add_group(work, &(group_copy){.of.target = part, .placed = {both, EW_COUNT(both)}});
}

/* `placement` is the copy of one that lasts, and places that part of the source. Fins would open a
 * transparent solid, and a colour that is inherited may yet prove to be one. */
static ew_status add_mortar(ew_placement *placement, restyling *work, group_copy *copy,
                            uint32_t part)
{
    const ew_model *source = work->source;
    ew_color color = source->colors[placement->color];
    uint32_t body = find_body(source, part);
    if (body == EW_NONE || !is_identity(&source->placements[body].matrix) ||
        color.source != EW_COLOR_FIXED || color.face.a < 255)
        return EW_OK;
    uint32_t mesh = source->placements[body].target;
    if (!work->fins[mesh]) {
        ew_fins *fins;
        EW_NEW(fins, &work->scratch, 1);
        EW_TRY(ew_find_fins(fins, &source->meshes[mesh], &work->scratch));
        work->fins[mesh] = fins;
    }
    if (copy->laid.count + work->fins[mesh]->count > MOST_LAID_FINS)
        return EW_OK;
    EW_TRY(ew_lay_part(&work->touching, &copy->laid, work->fins[mesh], &placement->matrix,
                       &work->scratch));
    /* A part that is placed twice seems to touch all over. */
    bool has_neighbour = work->touching.count && work->touching.count < work->fins[mesh]->count;
    return has_neighbour ? wrap_in_mortar(placement, work, part) : EW_OK;
}

/* ---- Groups ---- */

static ew_status copy_group(uint32_t *index, restyling *work, variant of);

/* Takes the map through a placement, which only moves; the rest is left to its target. */
static ew_affine pass_map_down(ew_affine *matrix, const ew_affine *map)
{
    if (is_identity(map))
        return *map;
    ew_affine moved = ew_affine_multiply(map, matrix);
    for (int r = 0; r < 3; r++)
        matrix->row[r][3] = moved.row[r][3];
    ew_affine back = ew_affine_inverse(matrix);
    ew_affine inner = ew_affine_multiply(&back, &moved);
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 4; c++)
            inner.row[r][c] = c < 3 ? inner.row[r][c] + 0.0f : 0; /* no -0 in a key */
    return inner;
}

static ew_status copy_placement(restyling *work, group_copy *copy, ew_transient from)
{
    bool has_logos = work->options->studs == EW_STUDS_LOGO;
    ew_transient to = from;
    ew_placement *placement = &to.placement;
    variant inner = {placement->target, .map = pass_map_down(&placement->matrix, &copy->of.map)};
    inner.is_mirrored =
        has_logos && copy->of.is_mirrored != (ew_determinant(&placement->matrix) < 0);
    EW_TRY(placement->flags & EW_PLACES_GROUP
               ? copy_group(&placement->target, work, inner)
               : copy_mesh(&placement->target, work, inner, copy->of.target));
    const ew_group *groups = work->source->groups;
    if (work->options->seam_width > 0 && to.end_step == EW_NONE &&
        placement->flags & EW_PLACES_GROUP && groups[copy->of.target].kind == EW_GROUP_MODEL &&
        groups[inner.target].kind == EW_GROUP_PART)
        EW_TRY(add_mortar(placement, work, copy, inner.target));
    EW_PUSH(copy->placed, &work->scratch, to);
    return has_logos ? add_logos_beside(work, copy, from) : EW_OK;
}

/* A part that only assembles others has no body, and they shrink one by one. */
static ew_status make_group(restyling *work, variant of)
{
    const ew_model *source = work->source;
    group_copy copy = {of, find_body(source, of.target)};
    if (work->options->seam_width > 0 && source->groups[of.target].kind == EW_GROUP_PART &&
        copy.body != EW_NONE && is_identity(&of.map))
        copy.of.map = ew_seam_map(source, of.target, work->options->seam_width);
    ew_placement_cursor cursor = ew_placements_in(source, of.target, EW_EVERY_STEP);
    EW_RESERVE(copy.placed, &work->scratch, cursor.placements.count);
    for (const ew_placement *placement; (placement = ew_next_placement(&cursor));)
        EW_TRY(
            copy_placement(work, &copy, (ew_transient){*placement, .end_step = cursor.end_step}));
    return add_group(work, &copy);
}

static ew_status copy_group(uint32_t *index, restyling *work, variant of)
{
    of.is_mirrored &= work->source->groups[of.target].kind != EW_GROUP_DETAIL;
    ew_digest key = ew_digest_of(&of, sizeof of);
    const ew_value *known = ew_map_find(&work->group_copies, key);
    if (known) {
        *index = (uint32_t)known->number;
        return EW_OK;
    }
    /* A name selects the first group that has it, and that is shown unmirrored. */
    if (of.is_mirrored)
        EW_TRY(copy_group(index, work, (variant){of.target, false, of.map}));
    EW_TRY(make_group(work, of));
    *index = (uint32_t)work->groups.count - 1;
    return ew_map_put(&work->group_copies, &work->scratch, key, (ew_value){*index});
}

/* Stored contours number the old instances. */
static ew_status drop_stored_views(ew_model *model)
{
    EW_LIST(ew_section) kept = {0};
    for (const ew_section *at = model->extras; at < model->extras + model->extra_count; at++)
        if (!ew_token_in_nocase((ew_bytes){at->tag, sizeof at->tag}, "VIEW|CHAN|LINK"))
            EW_PUSH(kept, ew_model_arena(model), *at);
    model->extras = kept.items;
    model->extra_count = (uint32_t)kept.count;
    return EW_OK;
}

static ew_status restyle(ew_model *model, restyling *work, ew_error *error)
{
    const ew_model *source = work->source;
    EW_NEW_ZEROED(work->studs, &work->scratch, source->mesh_count);
    EW_NEW_ZEROED(work->fins, &work->scratch, source->mesh_count);
    EW_APPEND(work->colors, work->arena, source->colors, source->color_count);
    EW_RESERVE(work->meshes, work->arena, source->mesh_count);
    EW_RESERVE(work->placements, work->arena, source->placement_count);
    uint32_t root;
    EW_TRY(copy_group(&root, work, (variant){source->group_count - 1, false, EW_IDENTITY}));
    model->meshes = work->meshes.items;
    model->mesh_count = (uint32_t)work->meshes.count;
    model->groups = work->groups.items;
    model->group_count = (uint32_t)work->groups.count;
    model->placements = work->placements.items;
    model->placement_count = (uint32_t)work->placements.count;
    model->transients = work->transients.items;
    model->transient_count = (uint32_t)work->transients.count;
    model->steps = work->steps.items;
    model->step_count = (uint32_t)work->steps.count;
    model->colors = work->colors.items;
    model->color_count = (uint32_t)work->colors.count;
    model->fingerprint = ew_digest_chain(model->fingerprint, work->options, sizeof *work->options);
    EW_TRY(drop_stored_views(model));
    return ew_model_compute_totals(model, work->groups.items, &work->scratch, error);
}

ew_brick_options ew_brick_default(void)
{
    return (ew_brick_options){EW_STUDS_PLAIN};
}

ew_status ew_model_restyle(ew_model **result, const ew_model *model,
                           const ew_brick_options *options, ew_error *error)
{
    EW_TRY(ew_check_reserved(&options->reserved, error));
    if (options->studs > EW_STUDS_CONTRAST ||
        !(options->seam_width >= 0 && options->seam_width <= EW_WIDEST_SEAM))
        return EW_FAIL(error, EW_BAD_ARGUMENT,
                       "the kind of studs or the seam's width is out of range");
    ew_model *made;
    EW_ALLOCATED(made, ew_model_new());
    *made = *model;
    restyling work = {model, options, ew_model_arena(made), .logos = {EW_NONE, EW_NONE}};
    ew_status status = model->flags & EW_FROM_LDRAW ? restyle(made, &work, error) : EW_OK;
    ew_arena_free(&work.scratch);
    return ew_model_hand_over(result, made, status);
}
