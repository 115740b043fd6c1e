/* Makes a scene graph of what the build reaches, breadth first, and reads further model parts as
 * it comes to them. A slicer's settings split objects into volumes, and put items on plates. */
#include "read/3mf/project.h"

#define KEPT_TEMPORARY_BYTES ((size_t)1 << 20)
#define COMPONENTS_PER_VOLUME 8

typedef EW_LIST(ew_scene_child) child_list;

typedef struct {
    ew_3mf_document *document;
    ew_arena *arena;
    EW_LIST(ew_scene_node) nodes;
    EW_LIST(ew_3mf_object *) waiting; /* objects that have a node, which is yet to be filled */
} graph_maker;

/* An object where a reference puts it. */
typedef struct {
    ew_3mf_object *object; /* NULL if there is nothing to draw */
    ew_pose pose;
} placed_object;

static ew_status add_node(uint32_t *index, graph_maker *maker, ew_scene_node node)
{
    *index = (uint32_t)maker->nodes.count;
    EW_PUSH(maker->nodes, maker->arena, node);
    return EW_OK;
}

static ew_status add_shape(uint32_t *index, graph_maker *maker, ew_3mf_shape shape)
{
    *index = (uint32_t)maker->document->shapes.count;
    EW_PUSH(maker->document->shapes, maker->arena, shape);
    return EW_OK;
}

static bool has_mesh(const ew_3mf_object *object)
{
    return object->triangles.count || object->lattice;
}

/* Ids are those of the root part, but early Bambu Studio kept each item's object in its own. */
static const ew_3mf_settings *settings_of(const graph_maker *maker, const ew_3mf_object *object)
{
    const ew_3mf_document *document = maker->document;
    bool is_known = object->part == document->root || object->item_count;
    return is_known ? ew_3mf_settings_of(document, object->id) : NULL;
}

/* As in the slicers, a filament that the project lacks is the first. */
static ew_rgba color_of(const graph_maker *maker, uint32_t filament)
{
    ew_rgba color = ew_3mf_filament_color(&maker->document->project, filament);
    return color.a || !filament ? color : ew_3mf_filament_color(&maker->document->project, 1);
}

/* ---- References ---- */

static ew_status follow(placed_object *placed, graph_maker *maker, const ew_3mf_part *from,
                        const ew_3mf_reference *reference)
{
    ew_3mf_document *document = maker->document;
    const ew_3mf_part *part = from;
    *placed = (placed_object){NULL, reference->pose};
    if (reference->path) {
        ew_dir_entry *file;
        EW_TRY(ew_package_find(&file, &document->package, from->file, reference->path));
        if (!file)
            return EW_SOURCE_NOTE(document->source, EW_NOTE_INCOMPLETE,
                                  "lacks the model part %.256s", reference->path);
        EW_TRY(ew_3mf_read_part(&part, document, file));
    }
    ew_3mf_object *object = ew_3mf_resource(document, part, EW_XML_OBJECT, reference->id);
    if (!object)
        return EW_SOURCE_NOTE(document->source, EW_NOTE_INCOMPLETE,
                              "left out the object %u, which %.256s does not define", reference->id,
                              part->file->name);
    if (!has_mesh(object) && !object->components.count && object->unknown_element)
        return EW_SOURCE_NOTE(document->source, EW_NOTE_INCOMPLETE,
                              "left out an object whose shape is a <%.40s>, which is not supported",
                              object->unknown_element);
    for (int i = 0; i < 9; i++)
        placed->pose.linear.row[i / 3][i % 3] *=
            (float)(part->metres_per_unit / from->metres_per_unit);
    placed->object = object->is_helper ? NULL : object;
    return EW_OK;
}

/* Adds the object's own node, in its own colour if it has one. */
static ew_status add_object(child_list *children, graph_maker *maker, placed_object placed,
                            ew_rgba color)
{
    ew_3mf_object *object = placed.object;
    if (object->node == EW_NONE) {
        EW_TRY(add_node(&object->node, maker, (ew_scene_node){NULL, EW_NONE}));
        EW_PUSH(maker->waiting, maker->arena, object);
    }
    const ew_3mf_settings *settings = settings_of(maker, object);
    ew_rgba own = ew_3mf_default_color(maker->document, object);
    if (!own.a && settings)
        own = color_of(maker, settings->filament);
    EW_PUSH(*children, maker->arena,
            (ew_scene_child){object->node, placed.pose, own.a ? own : color});
    return EW_OK;
}

/* The whole of a mesh, with the paint of its `owner`. */
static ew_status share_shape(ew_3mf_object *owner, graph_maker *maker, ew_3mf_object *mesh)
{
    if (owner->shape != EW_NONE)
        return EW_OK;
    return add_shape(&owner->shape, maker,
                     (ew_3mf_shape){mesh, {0, (uint32_t)mesh->triangles.count}, &owner->painting});
}

static ew_status name_part(const char **name, graph_maker *maker, const ew_3mf_object *object)
{
    if (!*name)
        *name = object->name;
    if (!*name)
        EW_ALLOCATED(*name, ew_arena_printf(maker->arena, "Object %u", object->id));
    return EW_OK;
}

/* ---- Volumes ---- */

/* The children of one object's node. */
typedef struct {
    ew_3mf_object *object;
    const ew_3mf_settings *settings;
    child_list children;
    uint32_t last_part; /* the node of the last that was made for it alone */
} assembly;

static ew_status is_drawn(bool *result, graph_maker *maker, const ew_3mf_volume *volume)
{
    *result = volume->role == EW_3MF_SOLID;
    return volume->role == EW_3MF_CUTTER ? ew_3mf_note(maker->document, EW_3MF_NOT_CUT) : EW_OK;
}

/* Bambu Studio saves the filament of an only volume, but then ignores it. */
static uint32_t filament_of(const ew_3mf_settings *settings, const ew_3mf_volume *volume)
{
    bool is_ignored = settings->is_from_bambu && settings->volumes.count == 1 && settings->filament;
    return volume->filament && !is_ignored ? volume->filament : settings->filament;
}

static ew_status add_part(assembly *whole, graph_maker *maker, const ew_3mf_volume *volume,
                          placed_object placed, uint32_t shape)
{
    ew_scene_node part = {volume->name, shape};
    EW_TRY(name_part(&part.name, maker, placed.object));
    EW_TRY(add_node(&whole->last_part, maker, part));
    uint32_t filament = filament_of(whole->settings, volume);
    EW_PUSH(whole->children, maker->arena,
            (ew_scene_child){whole->last_part, placed.pose, color_of(maker, filament)});
    return EW_OK;
}

static ew_status add_range(assembly *whole, graph_maker *maker, const ew_3mf_volume *volume,
                           uint32_t first, uint32_t end)
{
    bool is_solid;
    EW_TRY(is_drawn(&is_solid, maker, volume));
    if (!is_solid || (first == end && whole->object->triangles.count))
        return EW_OK;
    uint32_t shape;
    EW_TRY(
        add_shape(&shape, maker,
                  (ew_3mf_shape){whole->object, {first, end - first}, &whole->object->painting}));
    return add_part(whole, maker, volume, (placed_object){whole->object, EW_IDENTITY_POSE}, shape);
}

/* PrusaSlicer joins an object's volumes into one mesh. Triangles in none of them are drawn too. */
static ew_status add_ranges(assembly *whole, graph_maker *maker)
{
    const ew_3mf_volume *volumes = whole->settings->volumes.items, plain = {0}, *rest = &plain;
    size_t count = whole->settings->volumes.count;
    ew_keyed *order;
    EW_NEW(order, maker->arena, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (ew_keyed){volumes[i].triangles.first, i};
    EW_TRY(ew_sort_keyed(order, count, &maker->document->temporary));
    uint32_t done = 0, total = (uint32_t)whole->object->triangles.count;
    for (size_t i = 0; i < count; i++) {
        const ew_3mf_volume *volume = &volumes[order[i].value];
        uint32_t first = volume->triangles.first, end = first + volume->triangles.count;
        if (first == end) {
            rest = volume->id == whole->object->id ? volume : rest;
            continue;
        }
        if (first < done || end > total)
            EW_TRY(ew_3mf_note(maker->document, EW_3MF_BAD_VOLUME));
        first = first > done ? first : done;
        end = end < total ? end : total;
        if (first >= end)
            continue;
        if (done < first)
            EW_TRY(add_range(whole, maker, &plain, done, first));
        EW_TRY(add_range(whole, maker, volume, first, end));
        done = end;
    }
    return done < total || !total ? add_range(whole, maker, rest, done, total) : EW_OK;
}

/* In Bambu Studio, a volume is a component. In PrusaSlicer 3, that has the name and the paint, and
 * its own one component is a mesh that others may share. */
static ew_status add_volume(assembly *whole, graph_maker *maker, const ew_3mf_volume *volume,
                            placed_object placed)
{
    bool is_solid;
    EW_TRY(is_drawn(&is_solid, maker, volume));
    if (!is_solid)
        return EW_OK;
    ew_3mf_object *object = placed.object;
    placed_object mesh = {object, EW_IDENTITY_POSE};
    if (!has_mesh(object) && object->components.count == 1)
        EW_TRY(follow(&mesh, maker, object->part, object->components.items));
    if (!mesh.object)
        return EW_OK;
    if (mesh.object->components.count || settings_of(maker, object) ||
        settings_of(maker, mesh.object))
        return add_object(&whole->children, maker, placed, color_of(maker, volume->filament));
    ew_3mf_object *owner = object->painting.triangles.count ? object : mesh.object;
    EW_TRY(share_shape(owner, maker, mesh.object));
    placed.pose = ew_pose_multiply(&placed.pose, &mesh.pose);
    return add_part(whole, maker, volume, placed, owner->shape);
}

typedef EW_LIST(placed_object) placed_list;

static ew_status add_components(placed_list *list, graph_maker *maker, placed_object group)
{
    for (size_t i = 0; i < group.object->components.count; i++) {
        placed_object placed;
        EW_TRY(follow(&placed, maker, group.object->part, &group.object->components.items[i]));
        placed.pose = ew_pose_multiply(&group.pose, &placed.pose);
        EW_PUSH(*list, maker->arena, placed);
    }
    return EW_OK;
}

/* Volumes that share a mesh share an id, so their order counts first. Other programs nest them in
 * groups, which are opened as Bambu Studio does, for as long as the volumes account for that. */
static ew_status add_volumes(assembly *whole, graph_maker *maker)
{
    const ew_3mf_volume *volumes = whole->settings->volumes.items, plain = {0};
    size_t count = whole->settings->volumes.count;
    ew_map by_id = {0};
    for (size_t i = count; i-- > 0;)
        EW_TRY(ew_map_set(&by_id, maker->arena, ew_digest_of(&volumes[i].id, sizeof(uint32_t)),
                          &volumes[i]));
    placed_list list = {0};
    EW_TRY(add_components(&list, maker, (placed_object){whole->object, EW_IDENTITY_POSE}));
    for (size_t i = 0, group_count = 0; i < list.count; i++) {
        placed_object placed = list.items[i];
        const ew_3mf_object *object = placed.object;
        if (!object)
            continue;
        size_t nth = i - group_count;
        const ew_3mf_volume *volume =
            nth < count && volumes[nth].id == object->id
                ? &volumes[nth]
                : ew_map_get(&by_id, ew_digest_of(&object->id, sizeof(uint32_t)));
        bool is_group = !volume && !has_mesh(object) && !settings_of(maker, object) &&
                        list.count + object->components.count <= COMPONENTS_PER_VOLUME * count;
        group_count += is_group;
        EW_TRY(is_group ? add_components(&list, maker, placed)
                        : add_volume(whole, maker, volume ? volume : &plain, placed));
    }
    return EW_OK;
}

/* An object of one volume is just a part, with the object's name. */
static ew_status fill_from_settings(ew_scene_node *node, graph_maker *maker, ew_3mf_object *object,
                                    const ew_3mf_settings *settings)
{
    assembly whole = {object, settings, .last_part = EW_NONE};
    if (has_mesh(object))
        EW_TRY(add_ranges(&whole, maker));
    EW_TRY(add_volumes(&whole, maker));
    *node = (ew_scene_node){settings->name ? settings->name : object->name, EW_NONE,
                            whole.children.items, whole.children.count};
    if (node->name && node->child_count == 1 && whole.last_part != EW_NONE) {
        maker->nodes.items[whole.last_part].name = node->name;
        node->name = NULL;
    }
    return EW_OK;
}

static ew_status fill_plainly(ew_scene_node *node, graph_maker *maker, ew_3mf_object *object)
{
    child_list children = {0};
    for (size_t i = 0; i < object->components.count; i++) {
        placed_object placed;
        EW_TRY(follow(&placed, maker, object->part, &object->components.items[i]));
        if (placed.object)
            EW_TRY(add_object(&children, maker, placed, (ew_rgba){0}));
    }
    *node = (ew_scene_node){object->name, EW_NONE, children.items, children.count};
    if (!has_mesh(object))
        return object->painting.triangles.count ? ew_3mf_note(maker->document, EW_3MF_BAD_PAINT)
                                                : EW_OK;
    EW_TRY(share_shape(object, maker, object));
    node->shape = object->shape;
    return name_part(&node->name, maker, object);
}

static ew_status fill_waiting_nodes(graph_maker *maker)
{
    for (size_t i = 0; i < maker->waiting.count; i++) {
        ew_3mf_object *object = maker->waiting.items[i];
        const ew_3mf_settings *settings = settings_of(maker, object);
        ew_scene_node node;
        EW_TRY(settings ? fill_from_settings(&node, maker, object, settings)
                        : fill_plainly(&node, maker, object));
        maker->nodes.items[object->node] = node;
    }
    return EW_OK;
}

/* ---- The build ---- */

static ew_digest instance_key(uint32_t object, uint32_t nth)
{
    return ew_digest_of((uint32_t[]){object, nth}, 2 * sizeof(uint32_t));
}

/* Adds each item to the list of its plate, or to the list after those. An instance that no plate
 * lists goes with another of its object. */
static ew_status sort_items(child_list *lists, graph_maker *maker)
{
    const ew_3mf_document *document = maker->document;
    const ew_3mf_project *project = &document->project;
    ew_map plates = {0};
    for (size_t i = 0; i < project->instances.count; i++) {
        ew_3mf_instance at = project->instances.items[i];
        EW_TRY(
            ew_map_set(&plates, maker->arena, instance_key(at.object, at.nth), &lists[at.plate]));
        EW_TRY(
            ew_map_set(&plates, maker->arena, instance_key(at.object, EW_NONE), &lists[at.plate]));
    }
    for (size_t i = 0; i < document->items.count; i++) {
        placed_object placed;
        EW_TRY(follow(&placed, maker, document->root, &document->items.items[i]));
        if (!placed.object)
            continue;
        uint32_t id = placed.object->id;
        child_list *list = ew_map_get(&plates, instance_key(id, placed.object->item_count++));
        list = list ? list : ew_map_get(&plates, instance_key(id, EW_NONE));
        EW_TRY(add_object(list ? list : &lists[project->plates.count], maker, placed,
                          color_of(maker, 1)));
    }
    return EW_OK;
}

static ew_status add_build(uint32_t *root, graph_maker *maker)
{
    const ew_3mf_project *project = &maker->document->project;
    child_list *lists;
    EW_NEW_ZEROED(lists, maker->arena, project->plates.count + 1);
    EW_TRY(sort_items(lists, maker));
    child_list *top = &lists[project->plates.count];
    for (size_t i = 0; i < project->plates.count; i++) {
        ew_scene_node plate = {project->plates.items[i].name, EW_NONE, lists[i].items,
                               lists[i].count};
        if (!plate.name)
            EW_ALLOCATED(plate.name, ew_arena_printf(maker->arena, "Plate %u",
                                                     project->plates.items[i].number));
        ew_scene_child child = {.pose = EW_IDENTITY_POSE};
        EW_TRY(add_node(&child.node, maker, plate));
        EW_PUSH(*top, maker->arena, child);
    }
    return add_node(root, maker, (ew_scene_node){NULL, EW_NONE, top->items, top->count});
}

static ew_status read_shape(void *context, uint32_t index)
{
    ew_3mf_document *document = context;
    const ew_3mf_shape *shape = &document->shapes.items[index];
    ew_status status = ew_3mf_add_triangles(document, shape);
    if (status == EW_OK && shape->object->lattice && !shape->triangles.first)
        status = ew_3mf_add_lattice(document, shape->object);
    ew_arena_trim(&document->temporary, KEPT_TEMPORARY_BYTES);
    return status;
}

ew_status ew_3mf_import(ew_3mf_document *document)
{
    graph_maker maker = {document, document->arena};
    uint32_t root;
    EW_TRY(add_build(&root, &maker));
    EW_TRY(fill_waiting_nodes(&maker));
    return ew_import_scene(
        &document->importer,
        &(ew_scene_graph){maker.nodes.items, maker.nodes.count, root, read_shape, document});
}
