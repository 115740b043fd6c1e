/* The example in the manual of Edgewise 0.1.0, which every later version builds and runs. */
#include <edgewise.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    ew_error error = {"", "out of memory"};
    ew_loader *loader = NULL;
    ew_model *model = NULL;
    ew_renderer *renderer = NULL;
    ew_view view = ew_view_default();
    ew_camera camera;
    ew_image image = {0};

    bool failed = ew_renderer_new(&renderer, EW_BACKEND_AUTO, 1) ||
                  ew_loader_new(&loader, &(ew_load_options){0}, &error) ||
                  ew_model_load(&model, loader, argv[argc - 1], &error);
    if (!failed) {
        ew_selection all = ew_select_all(model);
        failed = ew_camera_fit(&camera, model, all.group, &view, &error) ||
                 ew_renderer_set_model(renderer, model, &error) ||
                 ew_render(&image, renderer, &camera, &all, &(ew_render_style){0}, &error) ||
                 ew_png_write(stdout, &image, &error);
    }
    if (failed)
        fprintf(stderr, "%s: %s\n", error.where, error.text);
    free(image.pixels);
    ew_renderer_free(renderer);
    ew_model_free(model);
    ew_loader_free(loader);
    return failed;
}
