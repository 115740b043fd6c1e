/* The colours of single samples, for what is blended or refracted before the resolve. */
#include "render/shade/pixel_group.h"

/* Dims the samples of each pixel, so that their mean is what the compositor makes of its lines. An
 * opaque background is dimmed too, by covering it. */
EW_SIMD_INLINE void weigh_ink(ew_rgbaxn *samples, ew_rgbaxn rest, ew_rgbaxn ink, ew_rgba background,
                              ew_pixel_group group)
{
    ew_rgbaxn sum = {0};
    EW_FOR_EACH_SAMPLE (k, group)
        ew_add_weighted(&sum, samples[k], ew_f32xn_splat(1));
    if (background.a == 255) {
        ew_rgbaxn behind = ew_rgbaxn_splat(ew_srgb_decode(ew_srgb_table(), background));
        ew_add_weighted(&rest, behind, (float)group.samples - sum.alpha);
        ew_add_weighted(&sum, behind, (float)group.samples - sum.alpha);
    }
    ew_vec3xn linear = ew_rgbaxn_straight(sum).rgb;
    ew_vec3xn wanted = ew_squared(ew_root_with_ink(rest, ink).rgb);
    ew_vec3xn gain = {wanted.x / (linear.x + FLT_MIN), wanted.y / (linear.y + FLT_MIN),
                      wanted.z / (linear.z + FLT_MIN)};
    ew_f32xn cover =
        ew_f32xn_clamp(1 - (gain.x + gain.y + gain.z) * (1.0f / 3), 0, background.a == 255 ? 1 : 0);
    EW_FOR_EACH_SAMPLE (k, group) {
        ew_rgbaxn dimmed = {ew_vec3xn_multiply(samples[k].rgb, gain),
                            samples[k].alpha + (1 - samples[k].alpha) * cover};
        samples[k] = ew_rgbaxn_select(ink.alpha > 0, dimmed, samples[k]);
    }
}

/* Faces are shaded once in a pixel, as the compositor does, so that both give the same picture. */
EW_SIMD_INLINE void shade_group(ew_rgbaxn *samples, const ew_layer *layer, ew_pixel_group group)
{
    ew_i32xn lines[EW_MAX_SAMPLES], faces[EW_MAX_SAMPLES];
    ew_rgbaxn ink = {0}, rest = {0};
    EW_FOR_EACH_SAMPLE (k, group) {
        samples[k] = (ew_rgbaxn){0};
        faces[k] = (ew_i32xn){0};
    }
    if (!layer->buffer.is_empty)
        ew_load_samples(faces, layer->buffer.faces, group);
    bool has_lines =
        layer->buffer.line_draws.count && ew_load_samples(lines, layer->buffer.lines, group);
    if (has_lines)
        EW_FOR_EACH_SAMPLE (k, group) {
            ew_rgbaxn root = ew_gather_colors(layer->line_roots.items, lines[k] >> 8);
            ew_f32xn opacity = EW_FLOATS(lines[k] & 255) * root.alpha;
            root.alpha = ew_f32xn_splat(1);
            ew_add_weighted(&ink, root, opacity);
            ew_add_weighted(&samples[k], (ew_rgbaxn){ew_squared(root.rgb), root.alpha}, opacity);
            faces[k] &= samples[k].alpha < 1;
        }
    for (ew_i32xn face; ew_mask_lanes((face = ew_greatest_sample(faces, group)) != 0);) {
        ew_rgbaxn color = ew_face_colors(layer, faces, face, group);
        EW_FOR_EACH_SAMPLE (k, group) {
            ew_i32xn is_own = faces[k] == face;
            ew_f32xn weight = ew_f32xn_and(is_own, 1 - samples[k].alpha);
            ew_add_weighted(&samples[k], color, weight);
            if (has_lines)
                ew_add_weighted(&rest, color, weight);
            faces[k] &= ~is_own;
        }
    }
    const ew_render_style *style = layer->buffer.job.visible->style;
    if (has_lines && style->shading != EW_SHADING_NONE)
        weigh_ink(samples, rest, ink, style->background, group);
}

EW_SIMD_INLINE void shade_groups(ew_linear_rgba *colors, const ew_layer *layer, ew_rect rect,
                                 int32_t factor)
{
    ew_rect pixels = ew_whole_groups(rect, factor);
    EW_FOR_EACH_GROUP (group, pixels, factor) {
        ew_rect own = ew_rect_scale(
            (ew_rect){group.x, group.y, group.x + EW_PIXEL_GROUP, group.y + EW_GROUP_ROWS}, factor);
        int32_t left = own.left, top = own.top, pitch = EW_PIXEL_GROUP * factor;
        own = ew_rect_intersect(own, rect);
        if (ew_rect_is_empty(own))
            continue;
        ew_rgbaxn samples[EW_MAX_SAMPLES];
        shade_group(samples, layer, group);
        /* A row for each k / factor, in which the lanes' samples lie side by side. */
        ew_linear_rgba all[EW_MAX_SAMPLES * EW_WIDTH];
        EW_FOR_EACH_SAMPLE (k, group)
            ew_scatter_quads(&all[k / factor * factor * EW_WIDTH + k % factor], (size_t)factor,
                             samples[k].rgb.x, samples[k].rgb.y, samples[k].rgb.z,
                             samples[k].alpha);
        for (int32_t y = own.top; y < own.bottom; y++) {
            const ew_linear_rgba *row =
                &all[(y - top) % factor * factor * EW_WIDTH + (y - top) / factor * pitch];
            for (int32_t x = own.left; x < own.right; x++)
                colors[(y - rect.top) * (rect.right - rect.left) + x - rect.left] = row[x - left];
        }
    }
}

void EW_WIDE(ew_shade_samples)(ew_linear_rgba *colors, const ew_layer *layer, ew_rect rect)
{
    int32_t factor = layer->buffer.job.visible->viewport->factor;
    if (factor == 2)
        shade_groups(colors, layer, rect, 2);
    else
        shade_groups(colors, layer, rect, factor);
}
