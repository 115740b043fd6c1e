/* Times the library's search for silhouettes, over a turntable of a mesh.
 * Usage: silhouettes MESH VIEWS tree|scan
 * Prints JSON: the seconds for each view after the first turn, both to find the edges and to have
 * them chained as points too, the edges in all, and the eyes. */
#include "lines/contour/finder.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ROUNDS 5

static ew_error error;

static void must(ew_status status)
{
    if (status == EW_OK)
        return;
    fprintf(stderr, "silhouettes: %s\n", status == EW_NO_MEMORY ? "out of memory" : error.text);
    exit(EXIT_FAILURE);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static size_t find_edges(ew_contour_finder *finder, const ew_contour_query *query, bool chained)
{
    if (chained) {
        ew_contours contours;
        must(ew_contours_find(&contours, finder, query, &error));
        return contours.point_count - contours.path_count;
    }
    ew_primitive_ids edges = {0};
    must(ew_finder_begin(finder, query, &error));
    for (size_t i = 0; i < finder->list.finished_count; i++)
        must(ew_finder_collect(&edges, finder, &finder->list.items[i], query, &error));
    return edges.count;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double seconds_per_view(size_t *edges, ew_contour_finder *finder, const ew_camera *cameras,
                               size_t count, bool chained)
{
    double times[ROUNDS + 1];
    for (int round = 0; round <= ROUNDS; round++) {
        double start = now();
        *edges = 0;
        for (size_t i = 0; i < count; i++) {
            ew_contour_query query =
                ew_contour_query_of(&cameras[i], finder->model->group_count - 1, false);
            *edges += find_edges(finder, &query, chained);
        }
        times[round] = (now() - start) / (double)count;
    }
    qsort(times + 1, ROUNDS, sizeof *times, compare_times);
    return times[1 + ROUNDS / 2];
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: silhouettes MESH VIEWS tree|scan\n", stderr);
        return 2;
    }
    ew_loader *loader;
    ew_model *model;
    must(ew_loader_new(&loader, &(ew_load_options){.crease_degrees = 180}, &error));
    must(ew_model_load(&model, loader, argv[1], &error));
    ew_view view = ew_view_default();
    view.turntable = (uint32_t)strtoul(argv[2], NULL, 10);
    ew_camera *cameras;
    size_t count, edges;
    must(ew_cameras_fit(&cameras, &count, model, model->group_count - 1, &view, &error));
    ew_contour_finder *finder;
    must(ew_contour_finder_new(&finder, model));
    finder->brute_force = !strcmp(argv[3], "scan");

    printf("{\"found\": %g, ", seconds_per_view(&edges, finder, cameras, count, false));
    printf("\"chained\": %g, ", seconds_per_view(&edges, finder, cameras, count, true));
    printf("\"edges\": %zu, \"eyes\": [", edges);
    for (size_t i = 0; i < count; i++)
        printf("%s[%.9g, %.9g, %.9g]", i ? ", " : "", cameras[i].eye.x, cameras[i].eye.y,
               cameras[i].eye.z);
    puts("]}");
    ew_contour_finder_free(finder);
    free(cameras);
    ew_model_free(model);
    ew_loader_free(loader);
    return 0;
}
