/* A lane is a pixel. Each round takes one face from every pixel that has any left, shades it at the
 * centroid of its samples there, and adds it by their weight. */
#include "render/shade/composite.h"

#include "render/shade/lighting.h"

#define GROUP_ROWS (EW_WIDTH / EW_PIXEL_GROUP)

/* A sample that lets less light through is finished: no more glass behind it could change it. */
#define NEGLIGIBLE_LIGHT (1.0f / 512)

/* A vector of pixels. The usual factors are compiled as constants. */
typedef struct {
    int32_t x, y; /* of the first, in the tile's pixels */
    int32_t factor, samples;
} pixel_group;

#define FOR_EACH_SAMPLE(k, group)                                                                  \
    _Pragma("GCC unroll 4") for (int32_t k = 0; k < (group).samples; k++)

/* Only the first `samples` of the transmittances are used, and kept. */
typedef struct {
    ew_rgbaxn sum;
    ew_vec3xn tint; /* by the glass so far, of the light that gets through */
    ew_f32xn through[EW_MAX_SAMPLES];
} group_light;

EW_SIMD_INLINE size_t sample_index(pixel_group group, int32_t lane, int32_t sample)
{
    int32_t x = (group.x + lane % EW_PIXEL_GROUP) * group.factor + sample % group.factor;
    int32_t y = (group.y + lane / EW_PIXEL_GROUP) * group.factor + sample / group.factor;
    return (size_t)EW_SAMPLE_INDEX(x, y);
}

EW_SIMD_INLINE ew_i32xn greatest(const ew_i32xn *numbers, pixel_group group)
{
    ew_i32xn most = {0};
    FOR_EACH_SAMPLE (k, group)
        most = ew_i32xn_max(most, numbers[k]);
    return most;
}

/* out[k] gets sample k of each pixel. Returns whether any is not 0. */
EW_SIMD_INLINE bool load_samples(ew_i32xn *out, const int32_t *plane, pixel_group group)
{
    if (group.factor == 2) {
#define QUAD(x, q) EW_SAMPLE_INDEX(2 * (x), (q) / 2) / 4
#define ROW(q) QUAD(0, q), QUAD(1, q), QUAD(2, q), QUAD(3, q)
        const uint32_t quads[] = {EW_EACH_QUAD(ROW)};
        ew_gather_records((ew_f32xn *)out, plane + sample_index(group, 0, 0), 4, quads, 1);
        return ew_mask_lanes((out[0] | out[1] | out[2] | out[3]) != 0);
    }
    int32_t all = 0;
    FOR_EACH_SAMPLE (k, group) {
        int32_t values[EW_WIDTH];
        for (int32_t lane = 0; lane < EW_WIDTH; lane++)
            all |= values[lane] = plane[sample_index(group, lane, k)];
        out[k] = *(ew_i32xn *)values;
    }
    return all;
}

EW_SIMD_INLINE void add_light(ew_rgbaxn *sum, ew_rgbaxn color, ew_f32xn weight)
{
    sum->rgb = ew_vec3xn_add(sum->rgb, ew_vec3xn_scale(color.rgb, weight));
    sum->alpha += color.alpha * weight;
}

EW_SIMD_INLINE void add_tinted(group_light *light, ew_rgbaxn color, ew_f32xn weight)
{
    add_light(&light->sum, (ew_rgbaxn){ew_vec3xn_multiply(color.rgb, light->tint), color.alpha},
              weight);
}

EW_SIMD_INLINE ew_rgbaxn gather_colors(const void *colors, ew_i32xn indices)
{
    ew_f32xn words[4];
    ew_gather_quads(words, colors, indices);
    return (ew_rgbaxn){{words[0], words[1], words[2]}, words[3]};
}

/* ---- Faces whose colour varies ---- */

/* Where they are shaded, in the samples of the tile. */
typedef struct {
    ew_f32xn x, y;
    float size; /* of a pixel */
} centroids;

typedef struct {
    ew_f32xn across[4], down[4], value[4];
} attribute_values;

EW_SIMD_INLINE void evaluate(attribute_values *out, const ew_layer *layer, ew_i32xn planes,
                             const centroids *at)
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
    points->uv = (ew_uvxn){u, v};
    points->uv_across = (ew_uvxn){(uv->across[0] - u * first->across[3]) * step,
                                  (uv->across[1] - v * first->across[3]) * step};
    points->uv_down = (ew_uvxn){(uv->down[0] - u * first->down[3]) * step,
                                (uv->down[1] - v * first->down[3]) * step};
}

EW_SIMD_INLINE ew_vec3xn view_through(const ew_fill_job *job, const centroids *at)
{
    const ew_viewport *viewport = job->visible->viewport;
    if (viewport->camera.ortho)
        return ew_vec3xn_splat((ew_vec3){0, 0, -1});
    return (ew_vec3xn){at->x + (job->tile.left - 0.5f * viewport->width),
                       (0.5f * viewport->height - job->tile.top) - at->y,
                       ew_f32xn_splat(-viewport->focal)};
}

EW_SIMD_INLINE void find_points(ew_surface_points *points, const ew_layer *layer,
                                const ew_surface *surface, ew_i32xn planes, const centroids *at)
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

/* Takes ew_face_shading, and replaces those that vary by colours, one surface at a time. */
static void shade_varying(ew_rgbaxn *colors, const ew_layer *layer, const centroids *at)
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
        ew_rgbaxn shaded;
        EW_WIDE(ew_shade)(&shaded, surface, &points, lanes);
        *colors = (ew_rgbaxn){{ew_f32xn_select(own, shaded.rgb.x, colors->rgb.x),
                               ew_f32xn_select(own, shaded.rgb.y, colors->rgb.y),
                               ew_f32xn_select(own, shaded.rgb.z, colors->rgb.z)},
                              ew_f32xn_select(own, shaded.alpha, colors->alpha)};
        left &= ~lanes;
    }
}

/* A centroid lies within its face, where the middle of a pixel might not. */
EW_SIMD_INLINE centroids find_centroids(const ew_i32xn *faces, ew_i32xn face, pixel_group group)
{
    ew_i32xn sums = {0}; /* ten bits each: the count, the sum of x, and that of y */
    FOR_EACH_SAMPLE (k, group)
        sums += (faces[k] == face) & (1 | k % group.factor << 10 | k / group.factor << 20);
    ew_f32xn share = 1 / EW_FLOATS(sums & 1023);
    ew_f32xn x = EW_FLOATS((group.x + (EW_LANE_INDEX & 3)) * group.factor);
    ew_f32xn y = EW_FLOATS((group.y + (EW_LANE_INDEX >> 2)) * group.factor);
    return (centroids){x + 0.5f + EW_FLOATS(sums >> 10 & 1023) * share,
                       y + 0.5f + EW_FLOATS(sums >> 20) * share, (float)group.factor};
}

/* ---- Compositing ---- */

EW_SIMD_INLINE ew_rgbaxn face_colors(const ew_layer *layer, const ew_i32xn *faces, ew_i32xn face,
                                     pixel_group group)
{
    ew_rgbaxn color = gather_colors(layer->faces.items, face);
    if (!ew_mask_lanes(color.alpha < 0))
        return color;
    centroids at = find_centroids(faces, face, group);
    ew_rgbaxn shaded = color;
    shade_varying(&shaded, layer, &at);
    return shaded;
}

/* Of the light that passes a face, the share that it absorbs. LDraw's glass is dyed plastic, and
 * its alphas were chosen for blending in sRGB: with no tint, it would look pale in linear light. */
EW_SIMD_INLINE ew_vec3xn absorbed_by(ew_rgbaxn color)
{
    ew_vec3xn dye = ew_vec3xn_sqrt(ew_vec3xn_scale(color.rgb, color.alpha));
    return ew_vec3xn_sub((ew_vec3xn){color.alpha, color.alpha, color.alpha}, dye);
}

/* Uses the faces up. */
EW_SIMD_INLINE void add_faces(group_light *light, const ew_layer *layer, ew_i32xn *faces,
                              pixel_group group, bool tints)
{
    ew_vec3xn absorbed = {0};
    FOR_EACH_SAMPLE (k, group)
        faces[k] &= light->through[k] > 0;
    for (ew_i32xn face; ew_mask_lanes((face = greatest(faces, group)) != 0);) {
        ew_rgbaxn color = face_colors(layer, faces, face, group);
        ew_f32xn weight = {0};
        FOR_EACH_SAMPLE (k, group) {
            ew_i32xn is_own = faces[k] == face;
            ew_f32xn share = ew_f32xn_and(is_own, light->through[k]);
            weight += share;
            light->through[k] -= share * color.alpha;
            faces[k] &= ~is_own;
        }
        add_tinted(light, color, weight);
        if (tints)
            absorbed = ew_vec3xn_add(
                absorbed, ew_vec3xn_scale(absorbed_by(color), weight * (1 - color.alpha)));
    }
    if (!tints)
        return;
    ew_f32xn passed = ew_f32xn_splat(FLT_MIN);
    FOR_EACH_SAMPLE (k, group)
        passed += light->through[k];
    light->tint = ew_vec3xn_sub(
        light->tint, ew_vec3xn_multiply(light->tint, ew_vec3xn_scale(absorbed, 1 / passed)));
}

EW_SIMD_INLINE void add_lines(group_light *light, const ew_layer *layer, const ew_i32xn *lines,
                              pixel_group group)
{
    ew_rgbaxn color = ew_rgbaxn_splat(layer->line_colors.items[1]);
    FOR_EACH_SAMPLE (k, group) {
        if (!layer->has_one_line_color)
            color = gather_colors(layer->line_colors.items, lines[k] >> 8);
        ew_f32xn weight = light->through[k] * (EW_FLOATS(lines[k] & 255) * (1.0f / 255));
        add_tinted(light, color, weight);
        light->through[k] -= weight;
    }
}

/* Lines of one layer, and behind them faces of the same or another. */
typedef struct {
    const ew_layer *faces, *lines; /* either may be NULL */
    const int32_t *line_plane;
    bool tints;
} layer_parts;

static layer_parts parts_of(const ew_layer *layer)
{
    const ew_visibility_buffer *buffer = &layer->buffer;
    if (buffer->is_empty)
        return (layer_parts){0};
    return (layer_parts){layer, buffer->line_draws.count ? layer : NULL, buffer->lines};
}

/* Returns whether they have anything in the group. */
EW_SIMD_INLINE bool add_group(group_light *light, const layer_parts *parts, pixel_group group)
{
    ew_i32xn numbers[EW_MAX_SAMPLES];
    bool has_lines = parts->lines && load_samples(numbers, parts->line_plane, group);
    if (has_lines)
        add_lines(light, parts->lines, numbers, group);
    bool has_faces = parts->faces && load_samples(numbers, parts->faces->buffer.faces, group);
    if (has_faces)
        add_faces(light, parts->faces, numbers, group, parts->tints);
    return has_lines || has_faces;
}

EW_SIMD_INLINE void clear_light(group_light *light, pixel_group group)
{
    light->sum = (ew_rgbaxn){0};
    light->tint = ew_vec3xn_splat((ew_vec3){1, 1, 1});
    FOR_EACH_SAMPLE (k, group)
        light->through[k] = ew_f32xn_splat(1);
}

EW_SIMD_INLINE size_t light_size(pixel_group group)
{
    return offsetof(group_light, through) + (size_t)group.samples * sizeof(ew_f32xn);
}

/* Where a group's light is among an accumulator's values. */
EW_SIMD_INLINE size_t light_index(pixel_group group)
{
    int32_t columns = EW_TILE_SIDE / group.factor / EW_PIXEL_GROUP;
    return (size_t)(group.y / GROUP_ROWS * columns + group.x / EW_PIXEL_GROUP) *
           (light_size(group) / sizeof(float));
}

static ew_rect pixels_of(ew_rect window, int32_t factor)
{
    return ew_rect_scale(ew_rect_cells(window, (uint32_t)(EW_PIXEL_GROUP * factor)),
                         EW_PIXEL_GROUP);
}

#define FOR_EACH_GROUP(group, pixels, side)                                                        \
    for (pixel_group group = {0, (pixels).top, side, (side) * (side)}; group.y < (pixels).bottom;  \
         group.y += GROUP_ROWS)                                                                    \
        for (group.x = (pixels).left; group.x < (pixels).right; group.x += EW_PIXEL_GROUP)

/* ---- Sample by sample ---- */

/* Faces are shaded once in a pixel, as add_faces does, so that both give the same picture. */
EW_SIMD_INLINE void shade_group(ew_rgbaxn *samples, const layer_parts *parts, pixel_group group)
{
    ew_i32xn lines[EW_MAX_SAMPLES], faces[EW_MAX_SAMPLES];
    FOR_EACH_SAMPLE (k, group) {
        samples[k] = (ew_rgbaxn){0};
        faces[k] = (ew_i32xn){0};
    }
    if (parts->faces)
        load_samples(faces, parts->faces->buffer.faces, group);
    if (parts->lines && load_samples(lines, parts->line_plane, group))
        FOR_EACH_SAMPLE (k, group) {
            add_light(&samples[k], gather_colors(parts->lines->line_colors.items, lines[k] >> 8),
                      EW_FLOATS(lines[k] & 255) / 255);
            faces[k] &= samples[k].alpha < 1;
        }
    for (ew_i32xn face; ew_mask_lanes((face = greatest(faces, group)) != 0);) {
        ew_rgbaxn color = face_colors(parts->faces, faces, face, group);
        FOR_EACH_SAMPLE (k, group) {
            ew_i32xn is_own = faces[k] == face;
            add_light(&samples[k], color, ew_f32xn_and(is_own, 1 - samples[k].alpha));
            faces[k] &= ~is_own;
        }
    }
}

EW_SIMD_INLINE void shade_groups(ew_linear_rgba *colors, const ew_layer *layer, ew_rect rect,
                                 int32_t factor)
{
    layer_parts parts = parts_of(layer);
    ew_rect pixels = pixels_of(rect, factor);
    FOR_EACH_GROUP (group, pixels, factor) {
        ew_rect own = ew_rect_scale(
            (ew_rect){group.x, group.y, group.x + EW_PIXEL_GROUP, group.y + GROUP_ROWS}, factor);
        int32_t left = own.left, top = own.top, pitch = EW_PIXEL_GROUP * factor;
        own = ew_rect_intersect(own, rect);
        if (ew_rect_is_empty(own))
            continue;
        ew_rgbaxn samples[EW_MAX_SAMPLES];
        shade_group(samples, &parts, group);
        /* A row for each k / factor, in which the lanes' samples lie side by side. */
        ew_linear_rgba all[EW_MAX_SAMPLES * EW_WIDTH];
        FOR_EACH_SAMPLE (k, group)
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

/* ---- Several layers ---- */

void EW_WIDE(ew_accumulator_start)(ew_accumulator *sums, ew_rect window, int32_t factor)
{
    sums->pixels = pixels_of(window, factor);
    memset(sums->mask, 1, sizeof sums->mask);
    FOR_EACH_GROUP (group, sums->pixels, factor)
        clear_light((group_light *)&sums->values[light_index(group)], group);
}

static void take_due_lines(int32_t *due, ew_visibility_buffer *opaque,
                           const ew_visibility_buffer *glass, ew_rect samples)
{
    ew_rect blocks = ew_rect_cells(samples, 4);
    for (int32_t row = blocks.top; row < blocks.bottom; row++)
        for (size_t i = ew_block_index(blocks.left, row); i < ew_block_index(blocks.right, row);
             i += EW_WIDTH) {
            ew_i32xn is_due =
                (*(const ew_i32xn *)&glass->faces[i] != 0) &
                (*(ew_f32xn *)&opaque->depth[i] >= *(const ew_f32xn *)&glass->depth[i]);
            *(ew_i32xn *)&due[i] = *(ew_i32xn *)&opaque->lines[i] & is_due;
            *(ew_i32xn *)&opaque->lines[i] &= ~is_due;
        }
}

EW_SIMD_INLINE ew_rect accumulate_groups(ew_accumulator *sums, const layer_parts *parts,
                                         ew_rect pixels, int32_t factor)
{
    ew_rect covered = {0};
    FOR_EACH_GROUP (group, pixels, factor) {
        group_light *light = (group_light *)&sums->values[light_index(group)];
        if (!add_group(light, parts, group))
            continue;
        FOR_EACH_SAMPLE (k, group)
            for (unsigned lanes = ew_mask_lanes(light->through[k] < NEGLIGIBLE_LIGHT); lanes;)
                sums->mask[sample_index(group, (int32_t)ew_lanes_take(&lanes), k)] = 0;
        covered = ew_rect_join(
            covered, (ew_rect){group.x, group.y, group.x + EW_PIXEL_GROUP, group.y + GROUP_ROWS});
    }
    return ew_rect_scale(covered, factor);
}

ew_rect EW_WIDE(ew_accumulate)(ew_accumulator *sums, const ew_layer *layer, ew_layer *opaque)
{
    const ew_fill_job *job = &layer->buffer.job;
    int32_t factor = job->visible->viewport->factor;
    ew_rect pixels = pixels_of(job->window, factor);
    layer_parts parts = parts_of(layer);
    if (parts.faces && opaque && opaque->buffer.line_draws.count) {
        take_due_lines(sums->due_lines, &opaque->buffer, &layer->buffer,
                       ew_rect_scale(pixels, factor));
        parts = (layer_parts){layer, opaque, sums->due_lines};
    }
    parts.tints = opaque && job->visible->style->shading != EW_SHADING_NONE &&
                  job->visible->raster_scene->model->flags & EW_FROM_LDRAW;
    return ew_rect_intersect(job->window, factor == 2
                                              ? accumulate_groups(sums, &parts, pixels, 2)
                                              : accumulate_groups(sums, &parts, pixels, factor));
}

/* ---- Resolving ---- */

EW_SIMD_INLINE ew_u32xn to_srgb(ew_f32xn light)
{
    light = ew_f32xn_clamp(light, 0, 1);
    ew_f32xn root = ew_f32xn_sqrt(ew_f32xn_sqrt(light));
    return (ew_u32xn)EW_INTS(
        ew_f32xn_select(light < EW_SRGB_KNEE, EW_SRGB_BELOW_KNEE(light), EW_SRGB_ABOVE_KNEE(root)) +
        0.5f);
}

typedef struct {
    ew_rgbaxn light; /* premultiplied */
    ew_i32xn pixels;
} backdrop;

/* Each pixel is an ew_rgba, with straight alpha. */
EW_SIMD_INLINE ew_i32xn encode(group_light *light, const backdrop *behind, pixel_group group)
{
    ew_f32xn covered = light->sum.alpha;
    add_tinted(light, behind->light, (float)group.samples - covered);
    ew_rgbaxn all = light->sum;
    ew_vec3xn rgb = ew_vec3xn_scale(all.rgb, 1 / all.alpha);
    ew_u32xn alpha =
        (ew_u32xn)EW_INTS(ew_f32xn_clamp(all.alpha * (255.0f / group.samples), 0, 255) + 0.5f);
    ew_u32xn pixels = to_srgb(rgb.x) | to_srgb(rgb.y) << 8 | to_srgb(rgb.z) << 16 | alpha << 24;
    return ew_i32xn_select((covered > 0) & (alpha != 0), (ew_i32xn)pixels, behind->pixels);
}

/* `room` is the picture from the tile's top left on. */
EW_SIMD_INLINE void store_pixels(const ew_image *room, size_t pitch, pixel_group group,
                                 ew_i32xn pixels)
{
    int32_t words[EW_WIDTH];
    *(ew_i32xn *)words = pixels;
    ew_rgba *first = room->pixels + (size_t)group.y * pitch + group.x;
    int32_t columns = ew_min_int((int32_t)room->width - group.x, EW_PIXEL_GROUP);
    int32_t rows = ew_min_int((int32_t)room->height - group.y, GROUP_ROWS);
    if (columns * rows == EW_WIDTH) {
        EW_UNROLLED
        for (size_t row = 0; row < GROUP_ROWS; row++)
            memcpy(first + row * pitch, &words[row * EW_PIXEL_GROUP],
                   EW_PIXEL_GROUP * sizeof *first);
        return;
    }
    for (int32_t row = 0; row < rows; row++)
        memcpy(first + row * pitch, &words[(size_t)row * EW_PIXEL_GROUP], columns * sizeof *first);
}

EW_SIMD_INLINE void resolve_groups(const ew_image *image, const ew_accumulator *sums,
                                   const ew_layer *layer, int32_t factor)
{
    const ew_fill_job *job = &layer->buffer.job;
    ew_rect pixels = pixels_of(job->window, factor), kept = sums->pixels;
    ew_rect place = ew_rect_cells(job->tile, (uint32_t)factor);
    ew_image room = {image->pixels + (size_t)place.top * image->width + place.left,
                     image->width - place.left, image->height - place.top};
    ew_rgba background = job->visible->style->background;
    int32_t word;
    memcpy(&word, &background, sizeof word);
    backdrop behind = {
        ew_rgbaxn_splat(ew_premultiplied(ew_srgb_decode(ew_srgb_table(), background))),
        ew_i32xn_splat(word)};
    layer_parts parts = parts_of(layer);
    FOR_EACH_GROUP (group, pixels, factor) {
        bool is_kept = group.y >= kept.top && group.y < kept.bottom && group.x >= kept.left &&
                       group.x < kept.right;
        group_light light;
        clear_light(&light, group);
        if (is_kept)
            memcpy(&light, &sums->values[light_index(group)], light_size(group));
        ew_i32xn encoded = behind.pixels;
        if (add_group(&light, &parts, group) || is_kept)
            encoded = encode(&light, &behind, group);
        store_pixels(&room, image->width, group, encoded);
    }
}

void EW_WIDE(ew_resolve)(const ew_image *image, const ew_accumulator *sums, const ew_layer *layer)
{
    int32_t factor = layer->buffer.job.visible->viewport->factor;
    if (factor == 2)
        resolve_groups(image, sums, layer, 2);
    else
        resolve_groups(image, sums, layer, factor);
}
