/* Draws a model's conditional lines in an OpenGL context of its own, and saves the picture.
 *
 *     cc conditional-lines.c -o conditional-lines $(pkg-config --cflags --libs edgewise osmesa)
 *     ./conditional-lines model.ewc lines.png
 */
#include <GL/osmesa.h>
#include <edgewise.h>
#include <stdlib.h>

#define SIZE 512

static ew_error error;

static void check(ew_status status)
{
    if (status == EW_OK)
        return;
    fprintf(stderr, "%s: %s\n", error.where, status == EW_NO_MEMORY ? "out of memory" : error.text);
    exit(EXIT_FAILURE);
}

static ew_vec3 on_screen(const ew_camera *camera, const ew_affine *matrix, ew_vec3 point)
{
    float placed[3];
    for (int i = 0; i < 3; i++) {
        const float *row = matrix->row[i];
        placed[i] = row[0] * point.x + row[1] * point.y + row[2] * point.z + row[3];
    }
    return ew_camera_project(camera, (ew_vec3){placed[0], placed[1], placed[2]});
}

static bool is_clockwise(ew_vec3 a, ew_vec3 b, ew_vec3 c)
{
    return (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x);
}

/* A line shows when just one triangle of its pair faces the eye. */
static void draw_pairs(const ew_camera *camera, const ew_mesh *mesh, const ew_affine *matrix)
{
    glBegin(GL_LINES);
    for (uint32_t i = 0; i < mesh->pair_count; i++) {
        ew_vec3 p0 = on_screen(camera, matrix, mesh->positions[mesh->pairs[i].p0]);
        ew_vec3 p1 = on_screen(camera, matrix, mesh->positions[mesh->pairs[i].p1]);
        ew_vec3 a = on_screen(camera, matrix, mesh->positions[mesh->pairs[i].a]);
        ew_vec3 b = on_screen(camera, matrix, mesh->positions[mesh->pairs[i].b]);
        if (is_clockwise(p0, p1, a) != is_clockwise(p1, p0, b)) {
            glVertex2f(p0.x, p0.y);
            glVertex2f(p1.x, p1.y);
        }
    }
    glEnd();
}

static void draw_model(const ew_model *model)
{
    uint32_t root = model->group_count - 1;
    ew_view view = ew_view_default();
    view.width = view.height = SIZE;
    ew_camera camera;
    ew_instance *instances;
    size_t count;
    check(ew_camera_fit(&camera, model, root, &view, &error));
    check(ew_model_flatten(&instances, &count, model, root, ew_color_default()));

    glOrtho(0, SIZE, 0, SIZE, -1, 1); /* OSMesa's first row, like a picture's, has the least y */
    glClearColor(1, 1, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glColor3f(0, 0, 0);
    for (size_t i = 0; i < count; i++)
        draw_pairs(&camera, &model->meshes[instances[i].mesh], &instances[i].matrix);
    glFinish();
    free(instances);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s MODEL OUT.png\n", argv[0]);
        return EXIT_FAILURE;
    }
    ew_loader *loader;
    ew_model *model;
    ew_load_options options = ew_load_default();
    check(ew_loader_new(&loader, &options, &error));
    check(ew_model_load(&model, loader, argv[1], &error));

    static ew_rgba pixels[SIZE * SIZE];
    OSMesaContext context = OSMesaCreateContext(OSMESA_RGBA, NULL);
    if (!context || !OSMesaMakeCurrent(context, pixels, GL_UNSIGNED_BYTE, SIZE, SIZE)) {
        fputs("cannot start OSMesa\n", stderr);
        return EXIT_FAILURE;
    }
    draw_model(model);
    OSMesaDestroyContext(context);
    ew_model_free(model);
    ew_loader_free(loader);

    FILE *file = fopen(argv[2], "wb");
    if (file)
        check(ew_png_write(file, &(ew_image){pixels, SIZE, SIZE}, &error));
    if (!file || fclose(file)) {
        perror(argv[2]);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
