/* Perspective-correct interpolation: evaluates the attribute planes of faces whose colour varies,
 * and shades them, one surface at a time. */
#include "render/shade/pixel_group.h"

typedef struct {
    ew_f32xn across[4], down[4], value[4];
} attribute_values;

EW_SIMD_INLINE void evaluate(attribute_values *out, const ew_layer *layer, ew_i32xn planes,
                             const ew_centroids *at)
{
    uint32_t quads[EW_WIDTH];
    *(ew_i32xn *)quads = 3 * planes;
    __asm__("" : "+m"(quads));
    ew_gather_records(out->across, layer->planes.items->across, 4, quads, 1);
    ew_gather_records(out->down, layer->planes.items->down, 4, quads, 1);
    ew_gather_records(out->value, layer->planes.items->start, 4, quads, 1);
    EW_UNROLLED
    for (int i = 0; i < 4; i++)
        out->value[i] += out->across[i] * at->x + out->down[i] * at->y;
}

static void find_uvs(ew_surface_points *points, const attribute_values *uv,
                     const attribute_values *first, float pixel)
{
    ew_f32xn w = 1 / first->value[3], u = uv->value[0] * w, v = uv->value[1] * w, step = w * pixel;
    points->uv.middle = (ew_uvxn){u, v};
    points->uv.across = (ew_uvxn){(uv->across[0] - u * first->across[3]) * step,
                                  (uv->across[1] - v * first->across[3]) * step};
    points->uv.down = (ew_uvxn){(uv->down[0] - u * first->down[3]) * step,
                                (uv->down[1] - v * first->down[3]) * step};
}

EW_SIMD_INLINE ew_vec3xn view_through(const ew_fill_job *job, const ew_centroids *at)
{
    const ew_viewport *viewport = job->visible->viewport;
    if (viewport->camera.ortho)
        return ew_vec3xn_splat((ew_vec3){0, 0, -1});
    return (ew_vec3xn){at->x + (job->tile.left - 0.5f * viewport->width),
                       (0.5f * viewport->height - job->tile.top) - at->y,
                       ew_f32xn_splat(-viewport->focal)};
}

EW_SIMD_INLINE void find_points(ew_surface_points *points, const ew_layer *layer,
                                const ew_surface *surface, ew_i32xn planes, const ew_centroids *at)
{
    attribute_values first, more;
    evaluate(&first, layer, planes, at);
    points->normal = (ew_vec3xn){first.value[0], first.value[1], first.value[2]};
    if (surface->metallic > 0)
        points->view = view_through(&layer->buffer.job, at);
    if (surface->flags & EW_SURFACE_MAPPED) {
        evaluate(&more, layer, planes += 1, at);
        find_uvs(points, &more, &first, at->size);
    }
    if (surface->flags & EW_SURFACE_VERTEX_COLORS) {
        evaluate(&more, layer, planes + 1, at);
        ew_f32xn w = 1 / first.value[3];
        points->color = (ew_rgbaxn){{more.value[0] * w, more.value[1] * w, more.value[2] * w},
                                    more.value[3] * w};
    }
}

void EW_WIDE(ew_shade_varying)(ew_rgbaxn *colors, const ew_layer *layer, const ew_centroids *at)
{
    ew_i32xn varies = colors->alpha < 0;
    ew_i32xn planes = (ew_i32xn)colors->rgb.x, surfaces = (ew_i32xn)colors->rgb.y;
    for (unsigned left = ew_mask_lanes(varies); left;) {
        int32_t index = surfaces[__builtin_ctz(left)];
        const ew_surface *surface = &layer->surfaces.items[index];
        ew_i32xn own = varies & (surfaces == index);
        unsigned lanes = ew_mask_lanes(own);
        ew_surface_points points;
        find_points(&points, layer, surface, planes & own, at);
        points.gloss = colors->rgb.z;
        ew_rgbaxn shaded;
        EW_WIDE(ew_shade)(&shaded, surface, &points, lanes);
        *colors = ew_rgbaxn_select(own, shaded, *colors);
        left &= ~lanes;
    }
}
