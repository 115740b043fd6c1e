/* Prints the silhouettes and contours of a model as they are seen from a point: "x y z" for each
 * point, and an empty line after each path, which is what gnuplot's splot reads.
 *
 *     cc contour.c -o contour $(pkg-config --cflags --libs edgewise)
 *     ./contour model.obj 0 0 100
 */
#include <edgewise.h>
#include <stdlib.h>

static ew_error error;

static void check(ew_status status)
{
    if (status == EW_OK)
        return;
    fprintf(stderr, "%s: %s\n", error.where, status == EW_NO_MEMORY ? "out of memory" : error.text);
    exit(EXIT_FAILURE);
}

static void print_paths(const ew_contours *contours)
{
    for (size_t i = 0; i < contours->path_count; i++) {
        ew_range range = contours->paths[i].points;
        for (uint32_t k = 0; k < range.count; k++) {
            ew_vec3 point = contours->points[range.first + k];
            printf("%g %g %g\n", point.x, point.y, point.z);
        }
        putchar('\n');
    }
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fprintf(stderr, "usage: %s MODEL X Y Z\n", argv[0]);
        return EXIT_FAILURE;
    }
    ew_loader *loader;
    ew_model *model;
    ew_load_options options = ew_load_default();
    check(ew_loader_new(&loader, &options, &error));
    check(ew_model_load(&model, loader, argv[1], &error));

    ew_contour_query query = ew_contour_default(model);
    query.eye = (ew_vec3){strtof(argv[2], NULL), strtof(argv[3], NULL), strtof(argv[4], NULL)};
    query.smooth = true;
    ew_contour_finder *finder;
    ew_contours contours;
    check(ew_contour_finder_new(&finder, model));
    check(ew_contours_find(&contours, finder, &query, &error));
    print_paths(&contours);

    ew_contour_finder_free(finder);
    ew_model_free(model);
    ew_loader_free(loader);
    return EXIT_SUCCESS;
}
