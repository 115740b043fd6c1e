/* A lane is a pixel. Each round takes one face from every pixel that has any left, shades it at the
 * centroid of its samples there, and adds it by their weight. */
#include "render/shade/composite.h"

#include "render/shade/pixel_group.h"

/* A sample that lets less light through is finished: no more glass behind it could change it. */
#define NEGLIGIBLE_LIGHT (1.0f / 512)

/* In linear light, so much of its alpha is left to clear glass, and to glass of a pure colour. */
#define CLEAR_VEIL 0.03f
#define COLORED_VEIL 0.55f

#define FULL_DYE_ALPHA 0.5f /* LDraw's usual one */
#define MOST_DYE 0.95f      /* the rest keeps what is behind from turning black */

/* One layer of dye gives most of its colour, and each further one deepens it by only this share of
 * that. So a thin wall is not pale, nor a thick part black. */
#define DEEPENING 0.12f

/* Lines behind glass fade by up to this share, the more the thinner its veil is. So the
 * inside of a brick does not hide its form. */
#define LINE_FADING 0.4f

/* What becomes of light from behind the layers so far. */
typedef struct {
    ew_f32xn through;
    ew_vec3xn tint; /* the square root of the share of that which is not absorbed */
} sample_filter;

/* Only the first `samples` of the filters are used, and kept. */
typedef struct {
    ew_rgbaxn sum;
    ew_rgbaxn ink; /* the sum of lines, in the square root of the light */
    sample_filter filters[EW_MAX_SAMPLES];
} group_light;

/* ---- Compositing ---- */

/* LDraw's glass is dyed plastic, with alphas that were chosen for blending in sRGB. It becomes a
 * thinner veil, and a dye. Returns the tint that this gives to white light. */
EW_SIMD_INLINE ew_vec3xn split_off_dye(ew_rgbaxn *color)
{
    ew_f32xn alpha = color->alpha;
    ew_vec3xn root = ew_vec3xn_sqrt(ew_rgbaxn_straight(*color).rgb);
    ew_f32xn most = ew_brightest(root) + FLT_MIN;
    ew_f32xn lightness = ew_f32xn_sqrt(most);
    /* Smoky glass does not count as pale: it needs its veil to show on black. */
    ew_f32xn paleness = ew_dimmest(root) / lightness;
    ew_f32xn veil = COLORED_VEIL + (CLEAR_VEIL - COLORED_VEIL) * paleness * paleness;
    veil = 1 - (1 - veil) * (1 - alpha * alpha * alpha * alpha);
    *color = (ew_rgbaxn){ew_vec3xn_scale(color->rgb, veil), alpha * veil};
    ew_f32xn strength = MOST_DYE * ew_f32xn_clamp(alpha * (1 / FULL_DYE_ALPHA), 0, 1);
    /* Dark glass dims no more than its alpha says. Even the clearest absorbs a little, by which it
     * is known. */
    ew_f32xn rest = ew_f32xn_max(1 - 1.001f * strength, 1 - alpha - strength * lightness);
    return ew_vec3xn_add(ew_vec3xn_scale(root, strength / lightness),
                         (ew_vec3xn){rest, rest, rest});
}

EW_SIMD_INLINE ew_f32xn dyed(ew_f32xn tint, ew_f32xn dye)
{
    return ew_f32xn_min(tint * (1 - DEEPENING + DEEPENING * dye), dye);
}

/* Uses the faces up. Unless `is_tinted`, the filters' tints are neither read nor written. */
EW_SIMD_INLINE void add_faces(group_light *light, const ew_layer *layer, ew_i32xn *faces,
                              ew_pixel_group group, bool is_tinted, bool dyes)
{
    EW_FOR_EACH_SAMPLE (k, group)
        faces[k] &= light->filters[k].through > 0;
    for (ew_i32xn face; ew_mask_lanes((face = ew_greatest_sample(faces, group)) != 0);) {
        ew_rgbaxn color = ew_face_colors(layer, faces, face, group);
        ew_vec3xn dye = {0}, tinted = {0};
        if (is_tinted && dyes)
            dye = split_off_dye(&color);
        ew_f32xn weight = {0};
        EW_FOR_EACH_SAMPLE (k, group) {
            sample_filter *filter = &light->filters[k];
            ew_i32xn is_own = faces[k] == face;
            ew_f32xn share = ew_f32xn_and(is_own, filter->through);
            weight += share;
            filter->through -= share * color.alpha;
            faces[k] &= ~is_own;
            if (is_tinted)
                tinted = ew_vec3xn_add(tinted, ew_vec3xn_scale(ew_squared(filter->tint), share));
            if (is_tinted && dyes)
                filter->tint = ew_color_select(is_own,
                                               (ew_vec3xn){dyed(filter->tint.x, dye.x),
                                                           dyed(filter->tint.y, dye.y),
                                                           dyed(filter->tint.z, dye.z)},
                                               filter->tint);
        }
        light->sum.rgb =
            ew_vec3xn_add(light->sum.rgb,
                          ew_vec3xn_multiply(
                              color.rgb, is_tinted ? tinted : (ew_vec3xn){weight, weight, weight}));
        light->sum.alpha += color.alpha * weight;
    }
}

EW_SIMD_INLINE void add_lines(group_light *light, const ew_layer *layer, const ew_i32xn *lines,
                              ew_pixel_group group, bool is_tinted)
{
    bool is_linear = layer->buffer.job.visible->style->shading == EW_SHADING_NONE;
    ew_rgbaxn color = ew_rgbaxn_splat(layer->line_roots.items[1]);
    EW_FOR_EACH_SAMPLE (k, group) {
        sample_filter *filter = &light->filters[k];
        if (!layer->has_one_line_color)
            color = ew_gather_colors(layer->line_roots.items, lines[k] >> 8);
        ew_f32xn weight = filter->through * (EW_FLOATS(lines[k] & 255) * color.alpha);
        if (is_tinted)
            weight *= 1 - ew_f32xn_and(filter->tint.x < 1, LINE_FADING * filter->through);
        ew_vec3xn root = is_tinted ? ew_vec3xn_multiply(color.rgb, filter->tint) : color.rgb;
        if (is_linear)
            ew_add_weighted(&light->sum, (ew_rgbaxn){ew_squared(root), ew_f32xn_splat(1)}, weight);
        else
            ew_add_weighted(&light->ink, (ew_rgbaxn){root, ew_f32xn_splat(1)}, weight);
        filter->through -= weight;
    }
}

/* Lines of one layer, and behind them faces of the same or another. */
typedef struct {
    const ew_layer *faces, *lines; /* either may be NULL */
    const int32_t *line_plane;
    bool dyes;
} layer_parts;

static layer_parts parts_of(const ew_layer *layer)
{
    const ew_visibility_buffer *buffer = &layer->buffer;
    if (buffer->is_empty)
        return (layer_parts){0};
    return (layer_parts){layer, buffer->line_draws.count ? layer : NULL, buffer->lines};
}

/* Returns whether they have anything in the group. */
EW_SIMD_INLINE bool add_group(group_light *light, const layer_parts *parts, ew_pixel_group group,
                              bool is_tinted)
{
    ew_i32xn numbers[EW_MAX_SAMPLES];
    bool has_lines = parts->lines && ew_load_samples(numbers, parts->line_plane, group);
    if (has_lines)
        add_lines(light, parts->lines, numbers, group, is_tinted);
    bool has_faces = parts->faces && ew_load_samples(numbers, parts->faces->buffer.faces, group);
    if (has_faces)
        add_faces(light, parts->faces, numbers, group, is_tinted, parts->dyes);
    return has_lines || has_faces;
}

EW_SIMD_INLINE void clear_light(group_light *light, ew_pixel_group group)
{
    /* GCC would zero a whole structure by a string instruction, which is slow to start. */
    light->sum = ew_rgbaxn_splat((ew_linear_rgba){0});
    light->ink = ew_rgbaxn_splat((ew_linear_rgba){0});
    EW_FOR_EACH_SAMPLE (k, group)
        light->filters[k] = (sample_filter){ew_f32xn_splat(1), ew_vec3xn_splat((ew_vec3){1, 1, 1})};
}

EW_SIMD_INLINE size_t light_size(ew_pixel_group group)
{
    return offsetof(group_light, filters) + (size_t)group.samples * sizeof(sample_filter);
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
        if (!add_group(light, parts, group, true))
            continue;
        EW_FOR_EACH_SAMPLE (k, group) {
            const sample_filter *filter = &light->filters[k];
            ew_f32xn most = filter->through * ew_brightest(ew_squared(filter->tint));
            for (unsigned lanes = ew_mask_lanes(most < NEGLIGIBLE_LIGHT); lanes;)
                sums->mask[ew_sample_index(group, (int32_t)ew_lanes_take(&lanes), k)] = 0;
        }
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
    parts.dyes = opaque && job->visible->style->shading != EW_SHADING_NONE &&
                 ew_has_bricks(job->visible->raster_scene);
    return ew_rect_intersect(job->window, factor == 2
                                              ? accumulate_groups(sums, &parts, pixels, 2)
                                              : accumulate_groups(sums, &parts, pixels, factor));
}

/* ---- Resolving ---- */

typedef struct {
    ew_rgbaxn light; /* premultiplied */
    ew_i32xn pixels;
} backdrop;

/* Alpha cannot tint. So dyed glass becomes the veil which, laid over white in sRGB, looks as the
 * glass would, and which lets as much of a background through on average. */
EW_SIMD_INLINE ew_rgbaxn as_veil(ew_rgbaxn sum, ew_rgbaxn passed)
{
    ew_f32xn covered = sum.alpha + passed.alpha, scale = 1 / (covered + FLT_MIN);
    ew_vec3xn on_black = ew_vec3xn_sqrt(ew_vec3xn_scale(sum.rgb, scale));
    ew_vec3xn on_white = ew_vec3xn_sqrt(ew_vec3xn_scale(ew_vec3xn_add(sum.rgb, passed.rgb), scale));
    ew_vec3xn gain = ew_vec3xn_sub(on_white, on_black);
    ew_f32xn clear = ew_f32xn_clamp((gain.x + gain.y + gain.z) * (1.0f / 3), 0, 0.999f);
    /* Where that is more than a channel holds, all are paled alike, which keeps the hue. */
    ew_f32xn paper = ew_f32xn_min(clear, ew_dimmest(on_white));
    ew_vec3xn root = ew_saturate(ew_vec3xn_scale(
        ew_vec3xn_sub(on_white, (ew_vec3xn){paper, paper, paper}), 1 / (1 - paper)));
    covered *= 1 - clear;
    return (ew_rgbaxn){ew_vec3xn_scale(ew_squared(root), covered), covered};
}

/* Takes from the sum what dyed glass absorbs of the background, which has yet to be added. */
EW_SIMD_INLINE void dye_backdrop(group_light *light, const backdrop *behind, ew_pixel_group group)
{
    ew_rgbaxn passed = {0}; /* of white light, at the samples that are dyed */
    EW_FOR_EACH_SAMPLE (k, group) {
        const sample_filter *filter = &light->filters[k];
        ew_add_weighted(&passed, (ew_rgbaxn){ew_squared(filter->tint), ew_f32xn_splat(1)},
                        ew_f32xn_and(filter->tint.x < 1, filter->through));
    }
    ew_i32xn is_dyed = passed.alpha > 0;
    if (!ew_mask_lanes(is_dyed))
        return;
    if (behind->light.alpha[0] < 1) {
        light->sum = ew_rgbaxn_select(is_dyed, as_veil(light->sum, passed), light->sum);
        return;
    }
    ew_vec3xn absorbed =
        ew_vec3xn_sub((ew_vec3xn){passed.alpha, passed.alpha, passed.alpha}, passed.rgb);
    light->sum.rgb = ew_vec3xn_sub(light->sum.rgb, ew_vec3xn_multiply(behind->light.rgb, absorbed));
}

/* Each pixel is an ew_rgba, with straight alpha. */
EW_SIMD_INLINE ew_i32xn encode(group_light *light, const backdrop *behind, ew_pixel_group group)
{
    ew_f32xn covered = light->sum.alpha + light->ink.alpha;
    ew_add_weighted(&light->sum, behind->light, (float)group.samples - covered);
    ew_rgbaxn all = ew_root_with_ink(light->sum, light->ink);
    all.alpha *= 1.0f / group.samples;
    return ew_i32xn_select((covered > 0) & (all.alpha >= 0.5f / 255), ew_rgbaxn_encode_root(all),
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
    if (!kept) {
        clear_light(&light, group);
        add_group(&light, parts, group, false);
        return encode(&light, behind, group);
    }
    memcpy(&light, kept + light_index(group), light_size(group));
    add_group(&light, parts, group, true);
    dye_backdrop(&light, behind, group);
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
