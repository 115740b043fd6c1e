#include "cli/backend_options.h"

#include <stdlib.h>

static int backend;
static ew_renderer *renderer;

const option_group backend_options = {
    "OpenGL",
    (const option_spec[]){
        {"backend", "auto|osmesa|egl",
         "egl uses a GPU if there is one; auto (the default) renders in software", parse_choice,
         &backend},
        {0},
    },
};

ew_backend chosen_backend(void)
{
    return (ew_backend)backend;
}

void start_renderer(int threads)
{
    /* Mesa would give every worker a rasterising thread for every CPU of the machine. */
    char count[16];
    snprintf(count, sizeof count, "%d", threads > 1 ? threads : 0);
    setenv("LP_NUM_THREADS", count, false);
    ew_renderer_new(&renderer, chosen_backend(), (uint32_t)threads);
    must(renderer);
}

ew_renderer *worker_renderer(void)
{
    if (!renderer)
        start_renderer(1);
    return renderer;
}

void stop_renderer(void)
{
    ew_renderer_free(renderer);
    renderer = NULL;
}
