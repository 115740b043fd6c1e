#include "tests/support/figures.h"

#include <stdlib.h>

#define MOST_DRAWINGS 64

static ew_drafter *drafters[MOST_DRAWINGS];
static size_t drafter_count;

static void print_points(FILE *obj, float distance, int rings, int sides, float roughness)
{
    uint64_t seed = 1;
    for (int ring = 0; ring < rings; ring++)
        for (int side = 0; side < sides; side++) {
            double up = 2 * M_PI * ring / sides - M_PI / 2, round = 2 * M_PI * side / sides;
            bool is_pole = !distance && (ring == 0 || ring == rings - 1);
            double radius = is_pole ? 1 : 1 + random_between(&seed, -roughness, roughness);
            double out = is_pole ? 0 : distance + radius * cos(up);
            fprintf(obj, "v %.7f %.7f %.7f\n", out * sin(round), radius * sin(up),
                    out * cos(round));
        }
}

const ew_model *load_turned(float distance, int sides, float roughness)
{
    char *text;
    size_t size;
    FILE *obj = open_memstream(&text, &size);
    int rings = distance ? sides : sides / 2 + 1;
    print_points(obj, distance, rings, sides, roughness);
    for (int ring = 0; ring < rings - !distance; ring++)
        for (int side = 0; side < sides; side++) {
            int low = 1 + ring * sides, high = 1 + (ring + 1) % rings * sides;
            int next = (side + 1) % sides;
            fprintf(obj, "f %d %d %d\nf %d %d %d\n", low + side, low + next, high + next,
                    low + side, high + next, high + side);
        }
    fclose(obj);
    const ew_model *model = load_text("turned.obj", text);
    free(text);
    return model;
}

const ew_model *load_pipe(int sides, bool is_glass)
{
    char *text;
    size_t size;
    FILE *obj = open_memstream(&text, &size);
    write_text("pipe.mtl", is_glass ? "newmtl a\nKd 1 1 1\nd 0.5\n" : "newmtl a\n");
    fputs("mtllib pipe.mtl\nusemtl a\nv 0 0 0\nv 3 3.2 2.4\n", obj);
    for (int side = 0; side < 2 * sides; side++) {
        int end = side / sides;
        double x = cos(2 * M_PI * side / sides), z = sin(2 * M_PI * side / sides);
        double y = 4 * end - 0.6 * x;
        fprintf(obj, "v %.8f %.8f %.8f\n", 3 * end + 0.8 * x, 0.8 * y - 0.6 * z, 0.6 * y + 0.8 * z);
    }
    for (int side = 0; side < sides; side++) {
        int a = 3 + side, b = 3 + (side + 1) % sides;
        fprintf(obj, "f %d %d %d %d\nf 1 %d %d\nf 2 %d %d\n", a, a + sides, b + sides, b, a, b,
                b + sides, a + sides);
    }
    fclose(obj);
    const ew_model *model = load_text("pipe.obj", text);
    free(text);
    return model;
}

ew_camera camera_at(const ew_model *model, float latitude, float longitude, bool ortho)
{
    ew_view view = ew_view_default();
    view.width = view.height = 1024;
    view.latitude = latitude;
    view.longitude = longitude;
    view.ortho = ortho;
    ew_camera camera;
    ASSERT_OK(ew_camera_fit(&camera, model, model->group_count - 1, &view, &test_error));
    return camera;
}

ew_drawing draw_model(const ew_model *model, const ew_camera *camera, ew_draw_options options)
{
    ck_assert_uint_lt(drafter_count, MOST_DRAWINGS);
    ew_drafter **drafter = &drafters[drafter_count++];
    ASSERT_OK(ew_drafter_new(drafter, model));
    ew_selection all = ew_select_all(model);
    ew_drawing drawing;
    ASSERT_OK(ew_draw(&drawing, *drafter, camera, &all, &options, &test_error));
    return drawing;
}

ew_draw_options with_hidden(ew_hidden hidden)
{
    ew_draw_options options = ew_draw_default();
    options.hidden = hidden;
    return options;
}

void free_drawings(void)
{
    while (drafter_count)
        ew_drafter_free(drafters[--drafter_count]);
}
