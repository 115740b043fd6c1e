/* Checks that a STEP or IGES file is whole, has the module tessellate it, and imports the scene. */
#include "base/module.h"
#include "base/text.h"
#include "read/brep/exchange_text.h"
#include "read/brep/occt.h"
#include "read/formats/scene_graph.h"
#include "scene/origin.h"

#include <dlfcn.h>

/* A body's edges are its lines, so no angle between its triangles is a crease. */
#define NO_CREASES 180

typedef struct {
    ew_source *source;
    ew_importer importer;
    const ew_occt_scene *scene;
    uint32_t tangent_material;
} brep_reader;

static ew_status find_module(ew_occt_reader **read, const ew_source *source)
{
#ifdef HAVE_OCCT
    *read = (ew_occt_reader *)ew_module_function("occt", "ew_occt_read");
    if (*read)
        return EW_OK;
    return EW_SOURCE_FAIL(source, EW_UNAVAILABLE,
                          "STEP and IGES need the Open CASCADE module: install edgewise-occt (%s)",
                          dlerror());
#else
    *read = NULL;
    return EW_SOURCE_FAIL(source, EW_UNAVAILABLE,
                          "STEP and IGES need Open CASCADE, which this program was built without: "
                          "install libocct-data-exchange-dev and g++, and build it again");
#endif
}

/* ---- The scene ---- */

static ew_status find_material(uint32_t *material, brep_reader *reader, const ew_occt_body *body,
                               uint32_t element)
{
    *material = element == EW_OCCT_TANGENT_EDGE ? reader->tangent_material : EW_PLAIN_FACES;
    if (element >= EW_OCCT_SHARP_EDGE || !body->colors[element].a)
        return EW_OK;
    return ew_material_of_color(material, &reader->importer.materials, body->colors[element]);
}

static ew_status add_body(brep_reader *reader, const ew_occt_body *body)
{
    ew_importer *importer = &reader->importer;
    uint32_t first = (uint32_t)importer->points.count, material = EW_PLAIN_FACES;
    for (size_t p = 0; p < body->point_count; p++)
        EW_TRY(ew_importer_add_point(importer, body->points[p]));
    EW_APPEND(importer->normals, importer->scratch, body->normals, body->point_count);
    for (size_t t = 0; t < body->triangle_count; t++) {
        const ew_occt_triangle *triangle = &body->triangles[t];
        if (!t || triangle->element != triangle[-1].element)
            EW_TRY(find_material(&material, reader, body, triangle->element));
        ew_face_vertex corners[3];
        for (int k = 0; k < 3; k++) {
            uint32_t point = first + triangle->point[k];
            corners[k] = (ew_face_vertex){point, EW_NONE, point, EW_NONE};
        }
        EW_TRY(ew_importer_add_polygon(importer, corners, 3, material));
    }
    for (size_t i = 0; i < body->line_count; i++) {
        const ew_occt_line *line = &body->lines[i];
        EW_TRY(find_material(&material, reader, body, line->element));
        EW_TRY(ew_importer_add_line(importer, first + line->point[0], first + line->point[1],
                                    material));
    }
    return EW_OK;
}

static ew_status read_shape(void *context, uint32_t shape)
{
    brep_reader *reader = context;
    const ew_occt_node *node = &reader->scene->nodes[shape];
    for (size_t b = 0; b < node->body_count; b++)
        EW_TRY(add_body(reader, &node->bodies[b]));
    return EW_OK;
}

static ew_scene_child child_of(const ew_occt_child *given)
{
    const double(*row)[4] = given->matrix;
    ew_scene_child child = {given->node, {.position = {row[0][3], row[1][3], row[2][3]}}};
    for (int i = 0; i < 9; i++)
        child.pose.linear.row[i / 3][i % 3] = (float)row[i / 3][i % 3];
    return child;
}

static ew_status take_scene(void *context, const ew_occt_scene *scene)
{
    brep_reader *reader = context;
    ew_arena *scratch = reader->source->scratch;
    ew_scene_node *nodes;
    EW_NEW(nodes, scratch, scene->node_count);
    for (uint32_t n = 0; n < scene->node_count; n++) {
        const ew_occt_node *given = &scene->nodes[n];
        ew_scene_child *children;
        EW_NEW(children, scratch, given->child_count);
        for (size_t c = 0; c < given->child_count; c++)
            children[c] = child_of(&given->children[c]);
        nodes[n] =
            (ew_scene_node){NULL, given->body_count ? n : EW_NONE, children, given->child_count};
        EW_ALLOCATED(nodes[n].name, ew_text_utf8(scratch, given->name, strlen(given->name)));
    }
    uint32_t root = (uint32_t)scene->node_count - 1;
    ew_builder *builder = reader->source->builder;
    ew_model *model = builder->model;
    EW_ALLOCATED(model->title,
                 ew_arena_string(builder->arena, nodes[root].name, strlen(nodes[root].name)));
    if (scene->metres_per_unit) {
        model->metres_per_unit = (float)scene->metres_per_unit;
        model->flags &= ~EW_UNIT_ASSUMED;
    }
    /* Left to the loader, a far model would be translated twice. */
    ew_double3 origin;
    if (!ew_has_origin(model) && ew_origin_for(&origin, scene->min, scene->max))
        model->origin = origin;
    reader->scene = scene;
    return ew_import_scene(&reader->importer,
                           &(ew_scene_graph){nodes, scene->node_count, root, read_shape, reader});
}

/* ---- Files and notes ---- */

static ew_status note(void *context, ew_note_kind kind, const char *text)
{
    const ew_source *source = ((brep_reader *)context)->source;
    EW_ALLOCATED(text, ew_text_utf8(source->scratch, text, strlen(text)));
    return EW_SOURCE_NOTE(source, kind, "%s", text);
}

static ew_status read_file(ew_bytes *text, void *context, const char *folder, const char *name)
{
    const ew_source *source = ((brep_reader *)context)->source;
    *text = (ew_bytes){0};
    if (*folder) {
        const char *path;
        EW_ALLOCATED(path, ew_arena_printf(source->scratch, "%s%s", folder, name));
        EW_TRY(ew_source_read_asset(text, source, path));
    }
    if (!text->data)
        EW_TRY(ew_source_search_asset(text, source, name));
    if (!text->data)
        return ew_source_note_missing(source, "part", name);
    ew_error fault;
    ew_status status = ew_step_text(text, source->scratch, name, &fault);
    if (status == EW_OK || status == EW_NO_MEMORY)
        return status;
    *text = (ew_bytes){0};
    return EW_SOURCE_NOTE(source, EW_NOTE_INCOMPLETE, "left out %.256s, which %s", name,
                          fault.text);
}

static ew_status read_brep(ew_source *source, bool is_iges)
{
    brep_reader reader = {source};
    ew_source uncreased = *source;
    uncreased.crease_degrees = NO_CREASES;
    uncreased.denoises = false;
    EW_TRY(ew_importer_start(&reader.importer, &uncreased, EW_UP_Z, 0.001f));
    EW_TRY(ew_material_add(&reader.tangent_material, &reader.importer.materials,
                           ew_file_material_of(EW_INHERITED_EDGE)));
    source->builder->model->flags |= EW_TESSELLATED;
    ew_occt_request request = {source->bytes,
                               is_iges,
                               source->is_for_fingerprint,
                               source->tolerance,
                               source->threads,
                               &reader,
                               note,
                               read_file,
                               take_scene};
    ew_occt_reader *read;
    EW_TRY(find_module(&read, source));
    ew_error fault = {0};
    ew_status status = read(&request, &fault);
    return *fault.text ? EW_SOURCE_FAIL(source, status, "%s", fault.text) : status;
}

static ew_status read_step(ew_source *source)
{
    return read_brep(source, false);
}

static ew_status read_iges(ew_source *source)
{
    return read_brep(source, true);
}

/* The module is loaded before the fork, so that a batch loads it once. */
static ew_status read_isolated(ew_source *source, ew_reader *read)
{
    ew_occt_reader *function;
    EW_TRY(find_module(&function, source));
    return ew_read_isolated(source, read, "Open CASCADE");
}

ew_status ew_read_step(ew_source *source)
{
    EW_TRY(ew_step_text(&source->bytes, source->scratch, source->path, source->error));
    if (!source->is_for_fingerprint || ew_step_may_name_files(source->bytes))
        return read_isolated(source, read_step);
    source->builder->has_stopped = true;
    return EW_OK;
}

ew_status ew_read_iges(ew_source *source)
{
    EW_TRY(ew_iges_text(&source->bytes, source->scratch, source->path, source->error));
    return read_isolated(source, read_iges);
}
