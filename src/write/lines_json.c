/* The precomputed lines as JSON: flattened, in the model's coordinates, one to a line of text. */
#include "write/exporter.h"

typedef enum {
    EDGES,
    CREASES,
    PAIRS
} line_kind;

typedef struct {
    ew_exporter *exporter;
    line_kind kind;
    const char *separator; /* before the next item */
} line_list;

static void write_line(line_list *list, const ew_visit *at, const uint32_t *vertices, ew_rgba color)
{
    static const char *const keys[] = {"{\"p0\":[", "],\"p1\":[", "],\"a\":[", "],\"b\":["};
    ew_buffered_writer *out = &list->exporter->out;
    char *to = ew_put_text(ew_writer_reserve(out), list->separator);
    for (int k = 0; k < (list->kind == PAIRS ? 4 : 2); k++)
        to = ew_put_position(ew_put_text(to, keys[k]), &list->exporter->coordinates,
                             ew_transform(&at->instance.matrix, at->mesh->positions[vertices[k]]),
                             ',');
    to = ew_put_hex_color(ew_put_text(to, "],\"color\":\"#"), color);
    out->at = ew_put_text(to, "\"}");
    list->separator = ",\n";
}

static ew_status write_lines(void *context, const ew_visit *at)
{
    line_list *list = context;
    const ew_mesh *mesh = at->mesh;
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        ew_color color = ew_color_resolve(run->material.color, at->instance.color);
        ew_rgba ink = run->triangles.count ? color.edge : color.face;
        ew_range range = (ew_range[]){run->edges, run->creases, run->pairs}[list->kind];
        for (uint32_t i = range.first; i < range.first + range.count; i++)
            write_line(list, at,
                       list->kind == EDGES     ? mesh->edges[i].vertex
                       : list->kind == CREASES ? mesh->creases[i].vertex
                                               : (const uint32_t *)&mesh->pairs[i],
                       ink);
    }
    return ew_writer_status(&list->exporter->out);
}

static void write_path(ew_exporter *exporter, const ew_path *path, const ew_vec3 *points)
{
    ew_buffered_writer *out = &exporter->out;
    ew_writer_text(out, "{\"kind\":\"");
    ew_writer_text(out, ew_path_kind_name(path->kind));
    ew_writer_text(out, path->closed ? "\",\"closed\":true" : "\",\"closed\":false");
    for (uint32_t p = 0; p < path->points.count; p++) {
        char *to = ew_put_text(ew_writer_reserve(out), p ? "],[" : ",\"points\":[[");
        out->at = ew_put_position(to, &exporter->coordinates, points[path->points.first + p], ',');
    }
    ew_writer_text(out, "]]}");
}

static void write_view(ew_exporter *exporter, const ew_contour_query *view,
                       const ew_contours *contours)
{
    ew_buffered_writer *out = &exporter->out;
    ew_writer_text(out, view->ortho ? "{\"ortho\":true" : "{\"ortho\":false");
    char *to = ew_put_text(ew_writer_reserve(out), ",\"eye\":[");
    out->at = view->ortho ? ew_put_point(to, view->eye, ',')
                          : ew_put_position(to, &exporter->coordinates, view->eye, ',');
    ew_writer_text(out, "],\"paths\":[");
    for (size_t p = 0; p < contours->path_count; p++) {
        ew_writer_text(out, p ? ",\n" : "\n");
        write_path(exporter, &contours->paths[p], contours->points);
    }
    ew_writer_text(out, "]}");
}

/* A stored view shows all of one group, so it goes only with a selection of just that. */
static ew_status write_views(ew_exporter *exporter, ew_contour_finder *finder)
{
    const ew_selection *selection = &exporter->selection;
    if (selection->step < exporter->model->groups[selection->group].steps.count - 1 ||
        (selection->step != EW_NONE &&
         ew_group_transients(exporter->model, selection->group).count))
        return EW_OK;
    for (size_t v = 0, written = 0; v < ew_stored_view_count(exporter->model); v++) {
        ew_contours contours;
        ew_contour_query view;
        EW_TRY(ew_contours_stored(&contours, &view, finder, v, exporter->error));
        if (view.group != selection->group)
            continue;
        ew_writer_text(&exporter->out, written++ ? ",\n" : "\n");
        write_view(exporter, &view, &contours);
    }
    return EW_OK;
}

ew_status ew_write_lines_json(ew_exporter *exporter)
{
    static const char *const openings[] = {",\n\"edges\":[", "],\n\"creases\":[",
                                           "],\n\"pairs\":["};
    ew_buffered_writer *out = &exporter->out;
    ew_writer_text(out, "{\"name\":");
    EW_TRY(ew_writer_json_string(out, exporter->model->name));
    for (line_kind kind = EDGES; kind <= PAIRS; kind++) {
        ew_writer_text(out, openings[kind]);
        EW_TRY(ew_export_each(exporter, write_lines, &(line_list){exporter, kind, "\n"}));
    }
    ew_writer_text(out, "],\n\"contours\":[");
    ew_contour_finder *finder;
    EW_TRY(ew_contour_finder_new(&finder, exporter->model));
    ew_status status = write_views(exporter, finder);
    ew_contour_finder_free(finder);
    ew_writer_text(out, "]}\n");
    return status;
}
