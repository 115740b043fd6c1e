/* The defaults of the public structs of options. */
#include "base/status.h"

ew_load_options ew_load_default(void)
{
    return (ew_load_options){0};
}

ew_input_options ew_input_default(void)
{
    return (ew_input_options){0};
}

ew_view ew_view_default(void)
{
    return (ew_view){.width = 512,
                     .height = 512,
                     .latitude = 30,
                     .longitude = 45,
                     .fov_degrees = 30,
                     .margin = 4};
}

ew_frame_options ew_frame_default(void)
{
    return (ew_frame_options){.step = EW_NONE};
}

ew_picture_options ew_picture_default(void)
{
    return (ew_picture_options){.format = EW_PICTURE_PNG, .threads = 1};
}

ew_render_style ew_style_default(void)
{
    return (ew_render_style){0};
}

ew_optics ew_optics_default(void)
{
    return (ew_optics){
        .dispersion = -1, .absorption = 1, .bounces = 31, .bands = 3, .beam_budget = 128};
}

ew_dice_options ew_dice_default(void)
{
    return (ew_dice_options){0};
}

ew_warp_options ew_warp_default(void)
{
    return (ew_warp_options){0};
}

ew_contour_query ew_contour_default(const ew_model *model)
{
    return (ew_contour_query){.group = model->group_count - 1};
}

ew_draw_options ew_draw_default(void)
{
    return (ew_draw_options){.hidden = EW_HIDDEN_NONE, .dash = 3, .gap = 3, .threads = 1};
}

ew_layout_options ew_layout_default(void)
{
    return (ew_layout_options){.draw = {.threads = 1}, .margin = -1};
}

ew_page ew_page_default(void)
{
    return (ew_page){.ink = {0, 0, 0, 255}, .line_width = 1};
}

ew_export_options ew_export_default(void)
{
    return (ew_export_options){.format = EW_FORMAT_GLB};
}
