#include "render/gl/backend.h"
#define NONE EW_FAIL(error, EW_UNAVAILABLE, "no OpenGL")
#pragma GCC diagnostic ignored "-Wunused-parameter"
ew_status ew_gl_rasteriser_new(ew_rasteriser **rasteriser, ew_backend backend, ew_error *error)
{
    return NONE;
}
void ew_gl_rasteriser_free(ew_rasteriser *rasteriser)
{
}
ew_status ew_gl_rasteriser_name(const char **name, ew_rasteriser *rasteriser, ew_error *error)
{
    return NONE;
}
ew_status ew_check_pairs(ew_pair_check *check, ew_renderer *renderer, const ew_model *model,
                         ew_error *error)
{
    return NONE;
}
