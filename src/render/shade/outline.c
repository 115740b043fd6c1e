/* Edge detection in a depth buffer (Saito and Takahashi, 1990), and a round pen. The faces are
 * drawn again with their glass solid, a patch at a time, and with an apron that hides the seams of
 * tiles. Wherever neighbouring samples differ, the pen inks a disc on the farther side. */
#include "render/shade/outline.h"

#include "render/shade/ink.h"

/* How far they reach beyond a line, in the usual widths of one. */
#define OUTLINE_REACH 1.25f
#define HIGHLIGHT_REACH 2.0f
#define FULL_REACH_SIDE 300.0f /* pixels: in a smaller picture they shrink, to half at most */
#define WIDEST_PEN 60.0f       /* the radius, in samples */

/* An outline swells as a step in depth grows from one of these to the other, as a share of the
 * picture's shorter side. It stays lighter than the silhouette. */
#define LEAST_STEP 0.06f
#define FULL_STEP 0.18f
#define STEP_WEIGHT 0.7f

/* Row by row. */
typedef struct {
    float depth[EW_TILE_SIDE * EW_TILE_SIDE]; /* reversed Z, or 0 */
    bool is_new[EW_TILE_SIDE * EW_TILE_SIDE];
} patch_samples;

typedef struct {
    ew_visibility_buffer *picture, *faces;
    ew_rasteriser *rasteriser;
    ew_error *error;
    patch_samples *samples;
    ew_visible_set visible;
    bool highlights;
    float half_line, reach; /* samples */
    int32_t first_draw;     /* the number in the plane of EW_INK_OUTLINE */
    ew_rect patch;          /* with its apron, in the picture's samples */
    ew_rect inked;          /* without it, from the patch's top left */
} outliner;

typedef struct {
    float x, y, radius; /* in the patch */
    float depth;
    float behind; /* only what is farther is inked */
    /* It then covers the whole of the part's own line, and otherwise none: half of a light line
     * would look broken. */
    bool is_silhouette;
    ew_outline_ink ink;
} pen_dot;

/* ---- The pen ---- */

static void ink_sample(const outliner *at, const pen_dot *dot, int32_t x, int32_t y, float distance)
{
    ew_visibility_buffer *picture = at->picture;
    float share = ew_min(dot->radius + 0.5f - distance, 1);
    int32_t opacity =
        (int32_t)(255 * (at->visible.lines.feather > 0 ? roundf(2 * share) / 2 : roundf(share)));
    x += at->patch.left - picture->job.tile.left;
    y += at->patch.top - picture->job.tile.top;
    size_t i = (size_t)EW_SAMPLE_INDEX(x, y);
    int32_t there = picture->lines[i], line = 256 * (at->first_draw + (int32_t)dot->ink) + opacity;
    if (!at->highlights && !dot->is_silhouette && (there & 255) == 255 &&
        there >> 8 < at->first_draw && picture->depth[i] >= dot->behind)
        return;
    /* The greater opacity wins, and then the later ink, in whatever order dots come. */
    if (opacity <= 0 || opacity < (there & 255) || (opacity == (there & 255) && line < there))
        return;
    picture->lines[i] = line;
    picture->depth[i] = ew_max(picture->depth[i], dot->depth);
}

/* Whether a new part's own line may lie on a sample of the patch. */
static bool is_beside_new(const outliner *at, int32_t x, int32_t y)
{
    int32_t reach = (int32_t)at->half_line;
    const bool *is_new = &at->samples->is_new[y * EW_TILE_SIDE + x];
    return is_new[-ew_min_int(reach, x)] ||
           is_new[ew_min_int(reach, ew_rect_width(at->patch) - 1 - x)] ||
           is_new[(ptrdiff_t)-ew_min_int(reach, y) * EW_TILE_SIDE] ||
           is_new[(ptrdiff_t)ew_min_int(reach, ew_rect_height(at->patch) - 1 - y) * EW_TILE_SIDE];
}

static void ink_dot(const outliner *at, const pen_dot *dot)
{
    const float *seams = at->visible.viewport->seams;
    uint32_t slice = at->picture->job.slice;
    if (slice != EW_NONE && !(dot->depth >= seams[slice] && dot->depth < seams[slice + 1]))
        return;
    float reach = dot->radius + 0.5f;
    ew_rect box = ew_rect_intersect(
        at->inked, (ew_rect){(int32_t)ceilf(dot->x - reach), (int32_t)ceilf(dot->y - reach),
                             (int32_t)(dot->x + reach) + 1, (int32_t)(dot->y + reach) + 1});
    for (int32_t y = box.top; y < box.bottom; y++)
        for (int32_t x = box.left; x < box.right; x++) {
            size_t i = (size_t)y * EW_TILE_SIDE + (size_t)x;
            float distance = sqrtf((x - dot->x) * (x - dot->x) + (y - dot->y) * (y - dot->y));
            if (at->highlights ? !at->samples->is_new[i] && !is_beside_new(at, x, y)
                               : at->samples->depth[i] < dot->behind ||
                                     (dot->is_silhouette && distance < at->half_line + 0.5f))
                ink_sample(at, dot, x, y, distance);
        }
}

/* ---- Edges ---- */

/* From 0 to 1. `depth` is the nearer of two samples, and `step` leads to the farther. */
static float weight_of_step(const ew_viewport *viewport, const float *depth, ptrdiff_t step)
{
    if (depth[step] == 0)
        return 1;
    /* What the slope of either face explains is no step. */
    float slope = ew_max(depth[-step] - depth[0], depth[step] - depth[2 * step]);
    float fall = depth[0] - depth[step];
    if (fall < 2 * slope)
        return 0;
    float samples = viewport->focal * fall /
                    (viewport->camera.ortho ? -viewport->gain : depth[0] - viewport->offset);
    float share = samples / (float)ew_min_int(viewport->width, viewport->height);
    return STEP_WEIGHT * ew_min((share - LEAST_STEP) / (FULL_STEP - LEAST_STEP), 1);
}

/* Between a sample and the next one in a direction. */
static void ink_edge(const outliner *at, int32_t x, int32_t y, int32_t across, int32_t down)
{
    ptrdiff_t i = (ptrdiff_t)y * EW_TILE_SIDE + x, step = (ptrdiff_t)down * EW_TILE_SIDE + across;
    const float *depth = at->samples->depth;
    const bool *is_new = at->samples->is_new;
    if (at->highlights ? is_new[i + step] : depth[i + step] > depth[i]) {
        i += step;
        step = -step;
    }
    pen_dot dot = {x + 0.5f * across, y + 0.5f * down, at->half_line + at->reach, EW_NEAREST_LINE,
                   .ink = EW_INK_HIGHLIGHT};
    if (at->highlights) {
        if (is_new[i - step]) /* else it may be a glimpse through a crack */
            ink_dot(at, &dot);
        return;
    }
    float weight = weight_of_step(at->visible.viewport, &depth[i], step);
    if (!(weight > 0))
        return;
    bool is_faded = !is_new[i] && at->visible.raster_scene->list.selection.step != EW_NONE;
    dot.radius = at->half_line + at->reach * weight;
    dot.depth = depth[i];
    dot.behind = 0.5f * (depth[i] + depth[i + step]);
    dot.is_silhouette = depth[i + step] == 0;
    dot.ink = is_faded ? EW_INK_FADED_OUTLINE : EW_INK_OUTLINE;
    ink_dot(at, &dot);
}

static void ink_edges(const outliner *at)
{
    const ew_viewport *viewport = at->visible.viewport;
    const patch_samples *samples = at->samples;
    int32_t width = ew_rect_width(at->patch), height = ew_rect_height(at->patch);
    /* The least fall in reversed Z that may count is gain * z + offset. */
    float least = LEAST_STEP * ew_min_int(viewport->width, viewport->height) / viewport->focal;
    float gain = viewport->camera.ortho ? 0 : least;
    float offset = -least * (viewport->camera.ortho ? viewport->gain : viewport->offset);
    for (int32_t down = 0; down < 2; down++)
        for (int32_t y = down; y < height - 2 * down; y++)
            for (int32_t across = !down, x = across; x < width - 2 * across; x++) {
                int32_t i = y * EW_TILE_SIDE + x, next = i + (down ? EW_TILE_SIDE : 1);
                float a = samples->depth[i], b = samples->depth[next];
                if (at->highlights ? samples->is_new[i] != samples->is_new[next]
                                   : (a == 0) != (b == 0) ||
                                         (a != b && fabsf(a - b) > gain * ew_min(a, b) + offset))
                    ink_edge(at, x, y, across, down);
            }
}

/* ---- Patches ---- */

static ew_status read_patch(const outliner *at)
{
    ew_visibility_buffer *faces = at->faces;
    bool *is_new;
    EW_NEW_ZEROED(is_new, &faces->arena, 1 + faces->triangles.count);
    for (size_t d = 0, face = 0; d < faces->face_draws.count; d++) {
        ew_draw_record draw = faces->face_draws.items[d];
        memset(&is_new[1 + face],
               ew_is_new(&at->visible, &at->visible.raster_scene->list.items[draw.instance]),
               draw.end - face);
        face = draw.end;
    }
    for (int32_t y = 0; y < ew_rect_height(at->patch); y++)
        for (int32_t x = 0; x < ew_rect_width(at->patch); x++) {
            int32_t face = faces->faces[EW_SAMPLE_INDEX(x, y)];
            at->samples->depth[y * EW_TILE_SIDE + x] =
                face ? faces->depth[EW_SAMPLE_INDEX(x, y)] : 0;
            at->samples->is_new[y * EW_TILE_SIDE + x] = is_new[face];
        }
    return EW_OK;
}

static ew_status start_inking(outliner *at)
{
    ew_visibility_buffer *picture = at->picture;
    if (picture->line_draws.count + EW_INK_COUNT > EW_MAX_LINE_DRAWS)
        return EW_FAIL(at->error, EW_OVER_LIMIT, "too many parts show in one tile of the picture");
    if (picture->is_empty)
        ew_visibility_buffer_clear(picture);
    at->first_draw = 1 + (int32_t)picture->line_draws.count;
    for (uint32_t ink = 0; ink < EW_INK_COUNT; ink++)
        EW_PUSH(picture->line_draws, &picture->arena, (ew_draw_record){EW_NONE, ink});
    return EW_OK;
}

/* `inner` is in the picture's samples. */
static ew_status outline_patch(outliner *at, ew_rect inner, int32_t apron)
{
    const ew_viewport *viewport = at->visible.viewport;
    at->patch = ew_rect_intersect(
        (ew_rect){inner.left - apron, inner.top - apron, inner.right + apron, inner.bottom + apron},
        (ew_rect){0, 0, viewport->width, viewport->height});
    at->inked = ew_rect_relative(inner, at->patch);
    ew_visibility_buffer_start(at->faces, &(ew_fill_job){&at->visible, at->patch,
                                                         ew_rect_relative(at->patch, at->patch),
                                                         EW_LAYER_OPAQUE, .slice = EW_NONE});
    EW_TRY(at->rasteriser->fill(at->faces, at->rasteriser, at->error));
    if (at->faces->is_empty || !at->faces->triangles.count)
        return EW_OK;
    if (!at->first_draw)
        EW_TRY(start_inking(at));
    EW_TRY(read_patch(at));
    ink_edges(at);
    return EW_OK;
}

static ew_status outline_tile(outliner *at, bool highlights)
{
    const ew_fill_job *job = &at->picture->job;
    const ew_viewport *viewport = job->visible->viewport;
    uint32_t width = viewport->camera.width, height = viewport->camera.height;
    float usual =
        ew_style_line_width(&(ew_render_style){.look = job->visible->style->look}, width, height);
    float shrink = ew_min(ew_max(ew_min(width, height) / FULL_REACH_SIDE, 0.5f), 1);
    at->highlights = highlights;
    at->visible.view.glass = highlights ? EW_GLASS_SOLID_IF_NEW : EW_GLASS_SOLID;
    at->reach = (highlights ? HIGHLIGHT_REACH : OUTLINE_REACH) * usual * shrink * viewport->factor;
    at->reach = ew_min(at->reach, WIDEST_PEN / 2);
    at->half_line = ew_min(job->visible->lines.widest / 2, WIDEST_PEN - at->reach);

    int32_t apron = (int32_t)(at->half_line + at->reach) + 4, side = EW_TILE_SIDE - 2 * apron;
    ew_rect all = ew_rect_move(job->window, job->tile.left, job->tile.top);
    for (int32_t y = all.top; y < all.bottom; y += side)
        for (int32_t x = all.left; x < all.right; x += side)
            EW_TRY(outline_patch(at, ew_rect_intersect(all, (ew_rect){x, y, x + side, y + side}),
                                 apron));
    return EW_OK;
}

ew_status ew_draw_outlines(ew_visibility_buffer *buffer, ew_rasteriser *rasteriser, ew_error *error)
{
    const ew_visible_set *visible = buffer->job.visible;
    ew_render_style style = *visible->style;
    bool outlines = style.look == EW_LOOK_INSTRUCTIONS && !style.no_lines;
    bool highlights = style.highlight.a && visible->raster_scene->list.selection.step != EW_NONE;
    bool is_seen_in_glass = buffer->job.mask && buffer->job.slice == EW_NONE;
    if (!(outlines || highlights) || buffer->job.kind != EW_LAYER_OPAQUE || is_seen_in_glass)
        return EW_OK;
    style.no_lines = true;
    style.conditional = EW_CONDITIONAL_TEST;
    outliner at = {buffer, .rasteriser = rasteriser, .error = error, .visible = *visible};
    at.visible.style = &style;
    EW_NEW(at.samples, &buffer->arena, 1);
    EW_TRY(ew_visibility_buffer_new(&at.faces, &buffer->arena));
    ew_status status = outlines ? outline_tile(&at, false) : EW_OK;
    if (status == EW_OK && highlights)
        status = outline_tile(&at, true);
    ew_arena_free(&at.faces->arena);
    return status;
}
