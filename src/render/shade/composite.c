/* A lane is a pixel. Each round takes one face from every pixel that has any left, shades it at the
 * centroid of its samples there, and adds it by their weight. */
#include "render/shade/composite.h"

#include "render/shade/pixel_group.h"

/* A sample that lets less light through is finished: no more glass behind it could change it. */
#define NEGLIGIBLE_LIGHT (1.0f / 512)

/* Only the first `samples` of the transmittances are used, and kept. */
typedef struct {
    ew_rgbaxn sum;
    ew_vec3xn tint; /* by the glass so far, of the light that gets through */
    ew_f32xn through[EW_MAX_SAMPLES];
} group_light;

EW_SIMD_INLINE void add_tinted(group_light *light, ew_rgbaxn color, ew_f32xn weight)
{
    ew_add_weighted(&light->sum,
                    (ew_rgbaxn){ew_vec3xn_multiply(color.rgb, light->tint), color.alpha}, weight);
}

/* ---- Compositing ---- */

/* Of the light that passes a face, the share that it absorbs. LDraw's glass is dyed plastic, and
 * its alphas were chosen for blending in sRGB: with no tint, it would look pale in linear light. */
EW_SIMD_INLINE ew_vec3xn absorbed_by(ew_rgbaxn color)
{
    ew_vec3xn dye = ew_vec3xn_sqrt(ew_vec3xn_scale(color.rgb, color.alpha));
    return ew_vec3xn_sub((ew_vec3xn){color.alpha, color.alpha, color.alpha}, dye);
}

/* Uses the faces up. */
EW_SIMD_INLINE void add_faces(group_light *light, const ew_layer *layer, ew_i32xn *faces,
                              ew_pixel_group group, bool tints)
{
    ew_vec3xn absorbed = {0};
    EW_FOR_EACH_SAMPLE (k, group)
        faces[k] &= light->through[k] > 0;
    for (ew_i32xn face; ew_mask_lanes((face = ew_greatest_sample(faces, group)) != 0);) {
        ew_rgbaxn color = ew_face_colors(layer, faces, face, group);
        ew_f32xn weight = {0};
        EW_FOR_EACH_SAMPLE (k, group) {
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
    EW_FOR_EACH_SAMPLE (k, group)
        passed += light->through[k];
    light->tint = ew_vec3xn_sub(
        light->tint, ew_vec3xn_multiply(light->tint, ew_vec3xn_scale(absorbed, 1 / passed)));
}

EW_SIMD_INLINE void add_lines(group_light *light, const ew_layer *layer, const ew_i32xn *lines,
                              ew_pixel_group group)
{
    ew_rgbaxn color = ew_rgbaxn_splat(layer->line_colors.items[1]);
    EW_FOR_EACH_SAMPLE (k, group) {
        if (!layer->has_one_line_color)
            color = ew_gather_colors(layer->line_colors.items, lines[k] >> 8);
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
EW_SIMD_INLINE bool add_group(group_light *light, const layer_parts *parts, ew_pixel_group group)
{
    ew_i32xn numbers[EW_MAX_SAMPLES];
    bool has_lines = parts->lines && ew_load_samples(numbers, parts->line_plane, group);
    if (has_lines)
        add_lines(light, parts->lines, numbers, group);
    bool has_faces = parts->faces && ew_load_samples(numbers, parts->faces->buffer.faces, group);
    if (has_faces)
        add_faces(light, parts->faces, numbers, group, parts->tints);
    return has_lines || has_faces;
}

EW_SIMD_INLINE void clear_light(group_light *light, ew_pixel_group group)
{
    light->sum = (ew_rgbaxn){0};
    light->tint = ew_vec3xn_splat((ew_vec3){1, 1, 1});
    EW_FOR_EACH_SAMPLE (k, group)
        light->through[k] = ew_f32xn_splat(1);
}

EW_SIMD_INLINE size_t light_size(ew_pixel_group group)
{
    return offsetof(group_light, through) + (size_t)group.samples * sizeof(ew_f32xn);
}

/* Where a group's light is among an accumulator's values. */
EW_SIMD_INLINE size_t light_index(ew_pixel_group group)
{
    int32_t columns = EW_TILE_SIDE / group.factor / EW_PIXEL_GROUP;
    return (size_t)(group.y / EW_GROUP_ROWS * columns + group.x / EW_PIXEL_GROUP) *
           (light_size(group) / sizeof(float));
}

/* ---- Several layers ---- */

void EW_WIDE(ew_accumulator_start)(ew_accumulator *sums, ew_rect window, int32_t factor)
{
    sums->pixels = ew_whole_groups(window, factor);
    memset(sums->mask, 1, sizeof sums->mask);
    EW_FOR_EACH_GROUP (group, sums->pixels, factor)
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
    EW_FOR_EACH_GROUP (group, pixels, factor) {
        group_light *light = (group_light *)&sums->values[light_index(group)];
        if (!add_group(light, parts, group))
            continue;
        EW_FOR_EACH_SAMPLE (k, group)
            for (unsigned lanes = ew_mask_lanes(light->through[k] < NEGLIGIBLE_LIGHT); lanes;)
                sums->mask[ew_sample_index(group, (int32_t)ew_lanes_take(&lanes), k)] = 0;
        covered = ew_rect_join(covered, (ew_rect){group.x, group.y, group.x + EW_PIXEL_GROUP,
                                                  group.y + EW_GROUP_ROWS});
    }
    return ew_rect_scale(covered, factor);
}

ew_rect EW_WIDE(ew_accumulate)(ew_accumulator *sums, const ew_layer *layer, ew_layer *opaque)
{
    const ew_fill_job *job = &layer->buffer.job;
    int32_t factor = job->visible->viewport->factor;
    ew_rect pixels = ew_whole_groups(job->window, factor);
    layer_parts parts = parts_of(layer);
    if (parts.faces && opaque && opaque->buffer.line_draws.count) {
        take_due_lines(sums->due_lines, &opaque->buffer, &layer->buffer,
                       ew_rect_scale(pixels, factor));
        parts = (layer_parts){layer, opaque, sums->due_lines};
    }
    parts.tints = opaque && job->visible->style->shading != EW_SHADING_NONE &&
                  job->visible->raster_scene->model->flags & (EW_FROM_LDRAW | EW_EXPORTED_LDRAW);
    return ew_rect_intersect(job->window, factor == 2
                                              ? accumulate_groups(sums, &parts, pixels, 2)
                                              : accumulate_groups(sums, &parts, pixels, factor));
}

/* ---- Resolving ---- */

typedef struct {
    ew_rgbaxn light; /* premultiplied */
    ew_i32xn pixels;
} backdrop;

/* Each pixel is an ew_rgba, with straight alpha. */
EW_SIMD_INLINE ew_i32xn encode(group_light *light, const backdrop *behind, ew_pixel_group group)
{
    ew_f32xn covered = light->sum.alpha;
    add_tinted(light, behind->light, (float)group.samples - covered);
    ew_rgbaxn all = ew_rgbaxn_straight(light->sum);
    all.alpha *= 1.0f / group.samples;
    return ew_i32xn_select((covered > 0) & (all.alpha >= 0.5f / 255), ew_rgbaxn_encode(all, true),
                           behind->pixels);
}

/* `room` is the picture from the tile's top left on. */
EW_SIMD_INLINE void store_pixels(const ew_image *room, size_t pitch, ew_pixel_group group,
                                 ew_i32xn pixels)
{
    int32_t words[EW_WIDTH];
    *(ew_i32xn *)words = pixels;
    ew_rgba *first = room->pixels + (size_t)group.y * pitch + group.x;
    int32_t columns = ew_min_int((int32_t)room->width - group.x, EW_PIXEL_GROUP);
    int32_t rows = ew_min_int((int32_t)room->height - group.y, EW_GROUP_ROWS);
    if (columns * rows == EW_WIDTH) {
        EW_UNROLLED
        for (size_t row = 0; row < EW_GROUP_ROWS; row++)
            memcpy(first + row * pitch, &words[row * EW_PIXEL_GROUP],
                   EW_PIXEL_GROUP * sizeof *first);
        return;
    }
    for (int32_t row = 0; row < rows; row++)
        memcpy(first + row * pitch, &words[(size_t)row * EW_PIXEL_GROUP], columns * sizeof *first);
}

/* The face that fills a square of pixels with one colour, 0 if it is empty, and otherwise -1. */
EW_SIMD_INLINE int32_t sole_face(const layer_parts *parts, int32_t x, int32_t y, int32_t factor)
{
    if (!parts->faces)
        return 0;
    const int32_t *faces = parts->faces->buffer.faces;
    size_t first = ew_block_index(x / EW_PIXEL_GROUP * factor, y / EW_PIXEL_GROUP * factor);
    int32_t face = faces[first];
    ew_i32xn others = {0};
    for (int32_t row = 0; row < factor; row++)
        for (int32_t done = 0; done < factor * EW_BLOCK; done += EW_WIDTH) {
            size_t i = first + ew_block_index(0, row) + done;
            others |= *(const ew_i32xn *)&faces[i] ^ face;
            if (parts->lines)
                others |= *(const ew_i32xn *)&parts->line_plane[i];
        }
    return ew_mask_lanes(others != 0) || parts->faces->faces.items[face].color.a < 0 ? -1 : face;
}

EW_SIMD_INLINE ew_i32xn resolve_group(const float *kept, const layer_parts *parts,
                                      const backdrop *behind, ew_pixel_group group)
{
    group_light light;
    clear_light(&light, group);
    if (kept)
        memcpy(&light, kept + light_index(group), light_size(group));
    add_group(&light, parts, group);
    return encode(&light, behind, group);
}

EW_SIMD_INLINE void resolve_groups(const ew_image *image, const ew_accumulator *sums,
                                   const ew_layer *layer, int32_t factor)
{
    const ew_fill_job *job = &layer->buffer.job;
    ew_rect pixels = ew_whole_groups(job->window, factor), kept = sums->pixels;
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
    int32_t last_face = 0;
    ew_i32xn last_pixels = behind.pixels;
    for (int32_t y = pixels.top; y < pixels.bottom; y += EW_PIXEL_GROUP)
        for (int32_t x = pixels.left; x < pixels.right; x += EW_PIXEL_GROUP) {
            bool is_kept = y >= kept.top && y < kept.bottom && x >= kept.left && x < kept.right;
            int32_t face = is_kept ? -1 : sole_face(&parts, x, y, factor);
            for (ew_pixel_group group = {x, y, factor, factor * factor};
                 group.y < y + EW_PIXEL_GROUP; group.y += EW_GROUP_ROWS) {
                ew_i32xn encoded = face ? last_pixels : behind.pixels;
                if (face && face != last_face)
                    encoded = resolve_group(is_kept ? sums->values : NULL, &parts, &behind, group);
                if (face > 0) {
                    last_face = face;
                    last_pixels = encoded;
                }
                store_pixels(&room, image->width, group, encoded);
            }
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
