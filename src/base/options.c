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

ew_frame_options ew_frame_default(void)
{
    return (ew_frame_options){.step = EW_NONE};
}

ew_render_style ew_style_default(void)
{
    return (ew_render_style){0};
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
