/* Turns a scene graph into groups with rigid placements. A polar decomposition takes the stretch
 * out of each pose and hands it down, so a node is made once for each stretch that it has. */
#include "read/formats/scene_graph.h"

#include "base/text.h"
#include "mesh/polar.h"
#include "scene/origin.h"

/* Nodes whose stretches agree to within this share use one mesh or group. */
#define STRETCH_STEP 1e-5

/* A mesh or a group keeps its own coordinates unless it lies so many of its diagonals out. */
#define MAX_OWN_DIAGONALS 1000

#define AXIS_TOLERANCE 1e-3f

/* Each node may be made for many stretches, and that can grow exponentially with depth. */
#define MAX_GROUPS 4000000

/* A mesh or a group that has been made. */
typedef struct {
    uint32_t target;   /* EW_NONE if there is nothing to draw */
    uint32_t flags;    /* of its placements */
    ew_double3 centre; /* what has been taken off its coordinates */
    ew_box bounds;     /* about that centre */
} prototype;

/* A placement of a group that is being gathered, and whose centre is not known yet. */
typedef struct {
    ew_placement placement;
    ew_double3 position;
} member;

typedef struct {
    uint64_t uses; /* of nodes below and at it; 0 until they are counted */
    uint32_t height;
    bool is_open;
    const char *submodel_name;
} node_state;

typedef struct {
    ew_importer *importer;
    const ew_scene_graph *graph;
    ew_builder *builder;
    node_state *states;
    ew_map meshes, parts, submodels; /* to prototypes, by their number and stretch */
    ew_map name_counts;
    EW_LIST(member) members; /* a stack of the open groups' */
    ew_affine upright;       /* turns each group but the root: see find_upright_turn */
    bool shares_origin;      /* some mesh or group has the model's origin as its centre */
} converter;

static bool has_name(const ew_scene_node *node)
{
    return node->name && *node->name;
}

static const char *label_of(const ew_scene_node *node)
{
    return has_name(node) ? node->name : "(no name)";
}

/* ---- Limits ---- */

static ew_status measure(converter *with, uint32_t index, uint32_t depth)
{
    const ew_source *source = with->importer->source;
    const ew_scene_node *node = &with->graph->nodes[index];
    node_state *state = &with->states[index];
    if (state->is_open)
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "the node or object '%.256s' holds itself",
                              label_of(node));
    if (depth + state->height > EW_MAX_NESTING - 2)
        return EW_SOURCE_FAIL(source, EW_OVER_LIMIT, "its nodes nest more than %d deep",
                              EW_MAX_NESTING - 2);
    if (state->uses)
        return EW_OK;
    *state = (node_state){1, .is_open = true};
    for (size_t c = 0; c < node->child_count; c++) {
        const node_state *below = &with->states[node->children[c].node];
        EW_TRY(measure(with, node->children[c].node, depth + 1));
        state->uses += below->uses;
        state->height = below->height < state->height ? state->height : below->height + 1;
        if (state->uses > EW_MAX_INSTANCES)
            return EW_SOURCE_FAIL(source, EW_OVER_LIMIT, "has more than %d instances",
                                  EW_MAX_INSTANCES);
    }
    state->is_open = false;
    return EW_OK;
}

static bool is_in_range(const ew_pose *pose)
{
    bool is_valid = d3_length(pose->position) <= EW_MAX_ORIGIN;
    for (int i = 0; i < 9; i++)
        is_valid &= fabsf(pose->linear.row[i / 3][i % 3]) <= EW_MAX_COORDINATE;
    return is_valid;
}

/* ---- Centres ---- */

/* The model's origin is preferred, so that a node that is selected alone keeps its coordinates. */
static ew_double3 choose_centre(converter *with, ew_double_box box)
{
    ew_double3 centre, origin = with->builder->model->origin;
    if (!ew_origin_for(&centre, box.min, box.max))
        return (ew_double3){0};
    double limit = MAX_OWN_DIAGONALS * d3_length(d3_sub(box.max, box.min));
    if (d3_length(d3_sub(centre, origin)) < d_min(limit, d3_length(centre) / 2)) {
        with->shares_origin = true;
        return origin;
    }
    return d3_length(centre) > limit ? centre : (ew_double3){0};
}

/* ---- Meshes ---- */

static ew_status read_shape(converter *with, uint32_t shape, ew_double3 centre)
{
    ew_importer_clear(with->importer);
    with->importer->origin = centre;
    return with->graph->read_shape(with->graph->context, shape);
}

static ew_double_box bound_points(const ew_importer *importer)
{
    ew_box box = EW_EMPTY_BOX;
    for (size_t i = 0; i < importer->points.count; i++)
        if (!isnan(importer->points.items[i].x))
            box = ew_box_add(box, importer->points.items[i]);
    if (ew_box_is_empty(box) && importer->bad_point_count)
        return (ew_double_box){importer->bad_point, importer->bad_point};
    return (ew_double_box){d3_of(box.min), d3_of(box.max)};
}

static ew_status bake_shape(prototype *made, converter *with, uint32_t shape,
                            const ew_affine *stretch)
{
    ew_importer *importer = with->importer;
    EW_TRY(read_shape(with, shape, (ew_double3){0}));
    ew_double3 centre = choose_centre(with, bound_points(importer));
    if (d3_largest(centre) > 0)
        EW_TRY(read_shape(with, shape, centre));
    *made = (prototype){EW_NONE, 0, d3_transform_vector(stretch, centre)};
    with->builder->has_points |= ew_importer_is_empty(importer) && importer->points.count;
    EW_TRY(ew_importer_stretch(importer, stretch));
    if (ew_importer_is_empty(importer))
        return EW_OK;
    EW_TRY(ew_importer_bake(&made->target, importer));
    made->bounds = with->builder->meshes.items[made->target].totals.bounds;
    return EW_OK;
}

/* ---- Groups ---- */

static ew_status add_member(converter *with, const prototype *placed, const ew_affine *rigid,
                            ew_double3 position, ew_rgba color, ew_double_box *bounds)
{
    if (placed->target == EW_NONE)
        return EW_OK;
    member added = {{*rigid, placed->target, .flags = placed->flags},
                    d3_add(position, d3_transform_vector(rigid, placed->centre))};
    EW_TRY(ew_builder_color(&added.placement.color, with->builder,
                            color.a ? ew_color_direct(color) : EW_INHERITED));
    if (!ew_box_is_empty(placed->bounds))
        ew_double_box_add(bounds, ew_box_transform(rigid, placed->bounds), added.position);
    EW_PUSH(with->members, with->importer->scratch, added);
    return EW_OK;
}

/* Converters wrap a whole model in a node that swaps its axes. Each group takes that turn in, so
 * that it stands upright when it is drawn alone. */
static ew_affine find_upright_turn(const ew_scene_graph *graph)
{
    ew_affine wrapping = EW_IDENTITY, turn, stretch;
    for (const ew_scene_node *node = &graph->nodes[graph->root];
         node->child_count == 1 && node->shape == EW_NONE;) {
        const ew_scene_child *only = node->children;
        node = &graph->nodes[only->node];
        if (node->child_count)
            wrapping = ew_affine_multiply(&wrapping, &only->pose.linear);
    }
    ew_polar_decompose(&turn, &stretch, &wrapping);
    for (int i = 0; i < 12; i++) {
        float *entry = &turn.row[i / 4][i % 4];
        if (!(fabsf(*entry - rintf(*entry)) < AXIS_TOLERANCE))
            return EW_IDENTITY;
        *entry = rintf(*entry) + 0.0f;
    }
    return turn;
}

/* Makes a group of the members from `first` on, and takes them off the stack. */
static ew_status close_group(prototype *made, converter *with, size_t first, ew_double_box bounds,
                             const char *name, ew_group_kind kind, const ew_affine *turn)
{
    ew_importer *importer = with->importer;
    if (with->builder->groups.count >= MAX_GROUPS)
        return EW_SOURCE_FAIL(importer->source, EW_OVER_LIMIT,
                              "has more than %d nodes, with each scale of a node counted",
                              MAX_GROUPS);
    made->flags = EW_PLACES_GROUP;
    made->bounds = (ew_box){d3_round(d3_sub(bounds.min, made->centre)),
                            d3_round(d3_sub(bounds.max, made->centre))};
    ew_affine unturn = ew_affine_inverse(&with->upright);
    importer->placements.count = 0;
    for (size_t m = first; m < with->members.count; m++) {
        ew_placement placement = with->members.items[m].placement;
        ew_vec3 position = d3_round(d3_sub(with->members.items[m].position, made->centre));
        placement.matrix.row[0][3] = position.x;
        placement.matrix.row[1][3] = position.y;
        placement.matrix.row[2][3] = position.z;
        if (placement.flags & EW_PLACES_GROUP)
            placement.matrix = ew_affine_multiply(&placement.matrix, &unturn);
        placement.matrix = ew_affine_multiply(turn, &placement.matrix);
        EW_PUSH(importer->placements, importer->scratch, placement);
    }
    with->members.count = first;
    return ew_builder_group(&made->target, with->builder, name, kind, importer->placements.items,
                            importer->placements.count, NULL, 0);
}

static ew_digest key_of(uint32_t number, const ew_affine *stretch)
{
    double size = 0;
    for (int axis = 0; axis < 3; axis++)
        size += ew_length(ew_affine_column(stretch, axis)) / 3;
    double rounded[11] = {number, rint(log(size) / STRETCH_STEP) + 0.0};
    for (int i = 0; i < 9; i++)
        rounded[i + 2] = rint(stretch->row[i / 3][i % 3] / size / STRETCH_STEP) + 0.0;
    return ew_digest_of(rounded, sizeof rounded);
}

typedef ew_status prototype_maker(prototype *made, converter *with, uint32_t number,
                                  const ew_affine *stretch);

static ew_status find_or_make(prototype **found, converter *with, ew_map *known,
                              prototype_maker *make, uint32_t number, const ew_affine *stretch)
{
    ew_digest key = key_of(number, stretch);
    *found = ew_map_get(known, key);
    if (*found)
        return EW_OK;
    EW_NEW(*found, with->importer->scratch, 1);
    EW_TRY(make(*found, with, number, stretch));
    return ew_map_set(known, with->importer->scratch, key, *found);
}

static ew_status make_part(prototype *made, converter *with, uint32_t index,
                           const ew_affine *stretch)
{
    const ew_scene_node *node = &with->graph->nodes[index];
    prototype *mesh;
    EW_TRY(find_or_make(&mesh, with, &with->meshes, bake_shape, node->shape, stretch));
    *made = *mesh;
    if (mesh->target == EW_NONE || !has_name(node) || index == with->graph->root)
        return EW_OK;
    ew_double_box bounds = EW_EMPTY_DOUBLE_BOX;
    EW_TRY(add_member(with, mesh, &EW_IDENTITY, (ew_double3){0}, (ew_rgba){0}, &bounds));
    return close_group(made, with, with->members.count - 1, bounds, node->name, EW_GROUP_PART,
                       &with->upright);
}

static prototype_maker make_submodel;

/* Adds what a node holds to the open group, in which it has that pose. With `is_opened`, it gets no
 * submodel of its own. */
static ew_status gather(converter *with, uint32_t index, const ew_pose *pose, ew_rgba color,
                        bool is_opened, ew_double_box *bounds)
{
    const ew_scene_node *node = &with->graph->nodes[index];
    if (!is_in_range(pose))
        return EW_SOURCE_NOTE(with->importer->source, EW_NOTE_INCOMPLETE,
                              "left out the node '%.256s', whose matrix is out of range",
                              label_of(node));
    bool is_submodel = node->child_count && has_name(node) && !is_opened;
    if (is_submodel || node->shape != EW_NONE) {
        ew_affine rigid = EW_IDENTITY, stretch = pose->linear;
        if (!is_opened)
            ew_polar_decompose(&rigid, &stretch, &pose->linear);
        prototype *placed;
        EW_TRY(find_or_make(&placed, with, is_submodel ? &with->submodels : &with->parts,
                            is_submodel ? make_submodel : make_part, index, &stretch));
        EW_TRY(add_member(with, placed, &rigid, pose->position, color, bounds));
    }
    for (size_t c = 0; !is_submodel && c < node->child_count; c++) {
        const ew_scene_child *child = &node->children[c];
        ew_pose below = ew_pose_multiply(pose, &child->pose);
        EW_TRY(gather(with, child->node, &below, child->color.a ? child->color : color, false,
                      bounds));
    }
    return EW_OK;
}

/* Submodels are chosen by name, so the second of one name becomes "name (2)". */
static ew_status name_submodel(converter *with, uint32_t index)
{
    ew_arena *scratch = with->importer->scratch;
    const char *name = with->graph->nodes[index].name, **made = &with->states[index].submodel_name;
    if (*made)
        return EW_OK;
    const char *folded;
    EW_ALLOCATED(folded, ew_text_fold(scratch, name, strlen(name)));
    const ew_value *earlier = ew_map_find(&with->name_counts, ew_digest_string(folded));
    unsigned long count = earlier ? earlier->number + 1 : 1;
    EW_ALLOCATED(*made, count > 1 ? ew_arena_printf(scratch, "%s (%lu)", name, count) : name);
    return ew_map_put(&with->name_counts, scratch, ew_digest_string(folded), (ew_value){count});
}

static ew_status make_submodel(prototype *made, converter *with, uint32_t index,
                               const ew_affine *stretch)
{
    size_t first = with->members.count;
    ew_double_box bounds = EW_EMPTY_DOUBLE_BOX;
    *made = (prototype){EW_NONE};
    EW_TRY(gather(with, index, &(ew_pose){*stretch}, (ew_rgba){0}, true, &bounds));
    if (with->members.count == first)
        return EW_OK;
    made->centre = choose_centre(with, bounds);
    EW_TRY(name_submodel(with, index));
    return close_group(made, with, first, bounds, with->states[index].submodel_name, EW_GROUP_MODEL,
                       &with->upright);
}

ew_status ew_import_scene(ew_importer *importer, const ew_scene_graph *graph)
{
    ew_builder *builder = importer->source->builder;
    converter with = {importer, graph, builder};
    EW_NEW_ZEROED(with.states, importer->scratch, graph->node_count);
    EW_TRY(measure(&with, graph->root, 0));
    with.upright = find_upright_turn(graph);
    ew_double_box bounds = EW_EMPTY_DOUBLE_BOX;
    EW_TRY(gather(&with, graph->root, &EW_IDENTITY_POSE, (ew_rgba){0}, true, &bounds));
    ew_double3 origin = builder->model->origin;
    builder->has_stopped =
        builder->may_stop &&
        ew_origin_for(&builder->shift, d3_sub(bounds.min, origin), d3_sub(bounds.max, origin));
    if (builder->has_stopped)
        return EW_OK;
    builder->model->flags |=
        ew_has_origin(builder->model) && !with.shares_origin ? EW_LOCAL_GROUPS : 0;
    builder->has_points &= !importer->baked_count;
    return close_group(&(prototype){.centre = origin}, &with, 0, bounds, importer->source->name,
                       EW_GROUP_MODEL, &EW_IDENTITY);
}
