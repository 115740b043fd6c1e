#include "render/refract/world.h"

#include "base/map.h"
#include "render/refract/optics.h"
#include "scene/color.h"
#include "scene/placements.h"

/* Of the shapes that beams have come to. Each takes about 100 bytes. */
#define MAX_TRIANGLES 16000000

/* The first so many lone solids are tried as hulls. */
#define MOST_HULLS 256

#define TOUCH_SHARE 5e-4f    /* of the smallest solid */
#define TOUCH_ROUNDING 2e-6f /* of the largest coordinate */
#define LINE_ROOM 0.01f      /* round a body, as a share of its size */

typedef struct {
    ew_world *world;
    const ew_model *model;
    ew_map kinds;
    uint32_t next_instance;
} walk;

static bool may_refract(const ew_model *model, const ew_optics *optics)
{
    for (const ew_mesh *mesh = model->meshes; mesh < model->meshes + model->mesh_count; mesh++)
        for (uint32_t r = 0; r < mesh->run_count; r++)
            if (ew_index_of(optics, &mesh->runs[r].material) > 1)
                return true;
    return false;
}

static void examine_piece(ew_body *body, ew_world *world, const ew_instance *piece)
{
    const ew_mesh *mesh = &world->stage->model->meshes[piece->mesh];
    if (!ew_box_is_empty(mesh->totals.bounds))
        body->bounds =
            ew_box_join(body->bounds, ew_box_transform(&piece->matrix, mesh->totals.bounds));
    const ew_clusters *clusters = &world->stage->meshes[piece->mesh].clusters;
    body->cluster_count += clusters->faces.count + clusters->lines.count;
    body->has_lines |= mesh->edge_count || mesh->crease_count || mesh->pair_count;
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        if (!run->triangles.count)
            continue;
        bool is_glass = ew_color_resolve(run->material.color, piece->color).face.a < 255;
        bool refracts = is_glass && ew_index_of(world->optics, &run->material) > 1;
        body->has_opaque_faces |= !is_glass;
        body->has_glass |= is_glass;
        body->refracts |= refracts;
        world->disperses |= refracts && ew_dispersion_of(world->optics, &run->material) > 0;
    }
}

static ew_status find_kind(ew_body *body, walk *at, const uint32_t key[3], const char *name)
{
    ew_world *world = at->world;
    ew_digest digest = ew_digest_of(key, 3 * sizeof *key);
    const ew_value *known = ew_map_find(&at->kinds, digest);
    if (known) {
        body->kind = known->pointer;
        return EW_OK;
    }
    EW_NEW_ZEROED(body->kind, &world->arena, 1);
    body->kind->name = *name ? name : at->model->name;
    body->kind->pieces = body->pieces;
    EW_PUSH(world->kinds, &world->arena, body->kind);
    return ew_map_put(&at->kinds, &world->scratch, digest, (ew_value){.pointer = body->kind});
}

/* Makes a body of the next so many instances, which a mesh or a group stands for. */
static ew_status add_body(walk *at, uint32_t count, const uint32_t key[3], const char *name)
{
    ew_world *world = at->world;
    ew_body body = {{at->next_instance, count}, .bounds = EW_EMPTY_BOX};
    at->next_instance += count;
    if (!count || !ew_instance_shows(ew_body_piece(world, &body, 0), world->stage->selection.step))
        return EW_OK;
    for (uint32_t p = 0; p < count; p++)
        examine_piece(&body, world, ew_body_piece(world, &body, p));
    if (ew_box_is_empty(body.bounds))
        return EW_OK;
    float room = LINE_ROOM * ew_box_diagonal(body.bounds);
    body.bounds.min = ew_sub(body.bounds.min, (ew_vec3){room, room, room});
    body.bounds.max = ew_add(body.bounds.max, (ew_vec3){room, room, room});
    body.to_shape = ew_affine_inverse(&ew_body_piece(world, &body, 0)->matrix);
    EW_TRY(find_kind(&body, at, key, name));
    world->solid_count += body.refracts;
    EW_PUSH(world->bodies, &world->arena, body);
    return EW_OK;
}

static const ew_placement *placements_of(const ew_model *model, uint32_t group)
{
    return model->placements + model->groups[group].placements.first;
}

static uint32_t count_pieces(const ew_model *model, uint32_t group)
{
    uint32_t count = 0;
    const ew_placement *placement = placements_of(model, group);
    for (uint32_t i = 0; i < model->groups[group].placements.count; i++, placement++)
        count += placement->flags & EW_PLACES_GROUP ? count_pieces(model, placement->target) : 1;
    return count;
}

static bool is_one_body(const ew_model *model, uint32_t group)
{
    const ew_placement *placement = placements_of(model, group);
    for (uint32_t i = 0; i < model->groups[group].placements.count; i++, placement++)
        if (placement->flags & EW_PLACES_GROUP &&
            model->groups[placement->target].kind == EW_GROUP_DETAIL)
            return model->groups[group].kind != EW_GROUP_MODEL;
    return false;
}

/* Goes in the order of ew_flatten_step. */
static ew_status add_group(walk *at, uint32_t group, uint32_t step, ew_color color)
{
    const ew_model *model = at->model;
    const char *name = model->text + model->groups[group].name;
    if (is_one_body(model, group))
        return add_body(at, count_pieces(model, group),
                        (uint32_t[]){group, EW_PLACES_GROUP, color.face.a < 255}, name);
    ew_placement_cursor cursor = ew_placements_in(model, group, step);
    for (const ew_placement *placement; (placement = ew_next_placement(&cursor));) {
        ew_color own = ew_color_resolve(model->colors[placement->color], color);
        EW_TRY(placement->flags & EW_PLACES_GROUP
                   ? add_group(at, placement->target, EW_NONE, own)
                   : add_body(at, 1, (uint32_t[]){placement->target, 0, own.face.a < 255}, name));
    }
    return EW_OK;
}

static ew_box box_of_body(const void *bodies, uint32_t item)
{
    return ((const ew_body *)bodies)[item].bounds;
}

static bool stands_alone(const ew_world *world, const ew_body *body)
{
    ew_aabb_query query = {ew_box_centre(body->bounds),
                           ew_scale(ew_sub(body->bounds.max, body->bounds.min), 0.5f)};
    ew_bvh_walk search;
    ew_bvh_walk_start(&search, &world->tree);
    int met = 0;
    for (ew_range leaf; met < 2 && ew_bvh_walk_next(&leaf, &search, ew_bvh_overlaps_aabb, &query);)
        met += (int)leaf.count;
    return met < 2;
}

static ew_status prepare_solids(ew_world *world, ew_error *error)
{
    float smallest = FLT_MAX, extent = 0;
    size_t tried = 0;
    for (size_t b = 0; b < world->bodies.count; b++) {
        ew_body *body = &world->bodies.items[b];
        if (!body->refracts)
            continue;
        const ew_shape *shape;
        EW_TRY(ew_world_shape(&shape, world, body, error));
        if (shape->glass_size > 0)
            smallest = ew_min(smallest, shape->glass_size);
        extent = ew_max(extent, ew_box_magnitude(body->bounds));
        const ew_instance *piece = ew_body_piece(world, body, 0);
        if (tried < MOST_HULLS && stands_alone(world, body) && ++tried)
            EW_TRY(ew_hull_build(&body->hull, shape, &world->stage->model->meshes[piece->mesh],
                                 &piece->matrix, &world->arena));
    }
    world->touch = ew_max(TOUCH_SHARE * ew_min(smallest, 2 * extent), TOUCH_ROUNDING * extent);
    return EW_OK;
}

ew_status ew_world_build(ew_world *world, const ew_stage *stage, const ew_optics *optics,
                         ew_error *error)
{
    ew_world_clear(world);
    world->stage = stage;
    world->optics = optics;
    pthread_mutex_init(&world->lock, NULL);
    if (!may_refract(stage->model, optics))
        return EW_OK;
    walk at = {world, stage->model};
    EW_TRY(add_group(&at, stage->selection.group, EW_EVERY_STEP, stage->selection.color));
    if (!world->solid_count)
        return EW_OK;
    ew_bvh_input boxes = {NULL, world->bodies.count, box_of_body, world->bodies.items, 1};
    EW_TRY(ew_bvh_build(&world->tree, &boxes, &world->arena, &world->scratch));
    return prepare_solids(world, error);
}

void ew_world_clear(ew_world *world)
{
    if (world->stage)
        pthread_mutex_destroy(&world->lock);
    ew_arena_free(&world->arena);
    ew_arena_free(&world->scratch);
    memset(world, 0, sizeof *world);
}

static ew_status make_shape(ew_world *world, ew_kind *kind, ew_error *error)
{
    const ew_model *model = world->stage->model;
    const ew_instance *pieces = world->stage->instances + kind->pieces.first;
    for (uint32_t p = 0; p < kind->pieces.count; p++)
        world->triangle_count += model->meshes[pieces[p].mesh].triangle_count;
    if (world->triangle_count > MAX_TRIANGLES)
        return EW_FAIL(error, EW_OVER_LIMIT,
                       "what shows through its glass is over the limit of %d distinct triangles",
                       MAX_TRIANGLES);
    ew_shape *shape;
    EW_NEW(shape, &world->arena, 1);
    EW_TRY(
        ew_shape_build(shape, model, pieces, kind->pieces.count, &world->arena, &world->scratch));
    kind->shape = shape;
    return EW_OK;
}

ew_status ew_world_shape(const ew_shape **shape, ew_world *world, const ew_body *body,
                         ew_error *error)
{
    ew_status status = EW_OK;
    if (!body->kind->shape) {
        pthread_mutex_lock(&world->lock);
        if (!body->kind->shape)
            status = make_shape(world, body->kind, error);
        pthread_mutex_unlock(&world->lock);
    }
    *shape = body->kind->shape;
    return status;
}
