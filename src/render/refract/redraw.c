/* Stencil refraction. What a beam sees is drawn by the back end, with its lines: the beam's samples
 * are the mask of a fill, and the objects that it comes near are drawn through its matrix, cut off
 * at its facet. */
#include "render/refract/tracer.h"
#include "scene/camera.h"

/* A beam with less than this share of the light, or fewer rays, keeps what its rays found. */
#define MIN_THROUGHPUT 0.08f
#define MIN_RAYS 4

/* So does one with too few rays for all that it comes near, which keeps the time in proportion to
 * the picture. The second is for a beam that would show only the lines of glass. */
#define CLUSTERS_PER_RAY 16
#define GLASS_CLUSTERS_PER_RAY 2

#define MAX_ERROR 0.4f   /* pixels */
#define NARROWEST_PANE 8 /* samples */
#define DEPTH_RATIO 1000 /* the most from near to far */

/* A part of a beam for which one matrix is good. */
typedef struct {
    ew_rect window; /* in the samples of the block */
    ew_affine to_eye;
    float near, far;
} pane;

typedef struct {
    ew_tracer *tracer;
    const ew_beam *beam;
    const ew_beam_hits *hits;
    size_t fewest_rays;
    ew_box bounds; /* of the objects that it comes near */
    ew_raster_view view;
} plan;

/* ---- Planning ---- */

/* How many rays make it worth drawing the objects that the last beam came near. Rays shade faces as
 * well as a redraw does, so it is for lines, and for the filtering of textures. */
static size_t count_rays_needed(const ew_tracer *tracer, const ew_beam *beam)
{
    size_t clusters = 0;
    bool shows_model = false, shows_glass_lines = false;
    for (uint32_t i = 0; i < tracer->caster.visited_count; i++) {
        const ew_glass_object *object = &tracer->scene->objects[tracer->caster.visited[i]];
        bool has_lines = object->has_lines && !tracer->visible->style->no_lines;
        clusters += object->cluster_count;
        shows_model |=
            object->has_textures || (has_lines && (object->has_opaque_faces || !object->has_glass));
        shows_glass_lines |= has_lines && ew_shows_glass_lines(tracer, beam);
    }
    if (!shows_model && !shows_glass_lines)
        return SIZE_MAX;
    return MIN_RAYS + clusters / (shows_model ? CLUSTERS_PER_RAY : GLASS_CLUSTERS_PER_RAY);
}

static bool holds(ew_rect window, uint32_t sample)
{
    int32_t x = (int32_t)(sample % EW_BLOCK_SIDE), y = (int32_t)(sample / EW_BLOCK_SIDE);
    return x >= window.left && x < window.right && y >= window.top && y < window.bottom;
}

/* How far along a ray the things lie that it should show. */
static float reach_of(const plan *at, uint32_t ray)
{
    if (at->hits->object[ray] >= 0)
        return at->hits->distance[ray];
    ew_vec3 to_middle =
        ew_sub(ew_box_centre(at->bounds), ew_ray_vector(&at->beam->rays, EW_RAY_ORIGIN, ray));
    return ew_max(ew_dot(to_middle, ew_ray_vector(&at->beam->rays, EW_RAY_DIRECTION, ray)), 0);
}

/* The rays of a beam within a window. */
typedef struct {
    ew_rect window; /* shrunk to fit them */
    uint32_t count;
    float x, y, reach; /* their means */
} ray_group;

static ray_group rays_within(const plan *at, ew_rect window)
{
    ray_group found = {{EW_BLOCK_SIDE, EW_BLOCK_SIDE, 0, 0}};
    for (uint32_t r = 0; r < at->beam->rays.count; r++) {
        uint32_t sample = ew_ray_sample(&at->beam->rays, r);
        if (!holds(window, sample))
            continue;
        int32_t x = (int32_t)(sample % EW_BLOCK_SIDE), y = (int32_t)(sample / EW_BLOCK_SIDE);
        found.window = (ew_rect){ew_min_int(found.window.left, x), ew_min_int(found.window.top, y),
                                 ew_max_int(found.window.right, x + 1),
                                 ew_max_int(found.window.bottom, y + 1)};
        found.count++;
        found.x += x + 0.5f;
        found.y += y + 0.5f;
        found.reach += reach_of(at, r);
    }
    float share = 1 / ew_max(found.count, 1);
    return (ray_group){found.window, found.count, found.x * share, found.y * share,
                       found.reach * share};
}

/* Whether the matrix shows what each ray hits at that ray's own sample. */
static bool fits(const plan *at, const pane *tried)
{
    const ew_viewport *viewport = at->tracer->visible->viewport;
    const ew_rays *rays = &at->beam->rays;
    for (uint32_t r = 0; !viewport->camera.ortho && r < rays->count; r += 1 + rays->count / 128) {
        uint32_t sample = ew_ray_sample(rays, r), row = sample / EW_BLOCK_SIDE;
        if (!holds(tried->window, sample))
            continue;
        ew_vec3 end = ew_add(ew_ray_vector(rays, EW_RAY_ORIGIN, r),
                             ew_scale(ew_ray_vector(rays, EW_RAY_DIRECTION, r), reach_of(at, r)));
        ew_vec3 shown = ew_eye_to_screen(&viewport->camera, ew_transform(&tried->to_eye, end));
        float x =
            shown.x - (at->tracer->block.left + sample % EW_BLOCK_SIDE + 0.5f) / viewport->factor;
        float y = shown.y - (at->tracer->block.top + row + 0.5f) / viewport->factor;
        if (!(x * x + y * y <= MAX_ERROR * MAX_ERROR))
            return false;
    }
    return true;
}

static bool find_depths(pane *made, const plan *at)
{
    ew_box seen = ew_box_transform(&made->to_eye, at->bounds);
    made->far = -seen.min.z;
    made->near = -seen.max.z;
    if (!at->tracer->visible->viewport->camera.ortho)
        made->near = ew_max(made->near, made->far / DEPTH_RATIO);
    return made->near < made->far && isfinite(made->far - made->near);
}

/* ---- Drawing ---- */

/* A rectangle of the block, from the top left of its tile. */
static ew_rect in_tile(const ew_tracer *tracer, ew_rect rect)
{
    return ew_rect_move(rect, tracer->block.left - tracer->tile->rect.left,
                        tracer->block.top - tracer->tile->rect.top);
}

static void set_mask(const plan *at, ew_rect window, uint8_t value)
{
    ew_rect corner = in_tile(at->tracer, (ew_rect){0});
    for (uint32_t r = 0; r < at->beam->rays.count; r++) {
        uint32_t sample = ew_ray_sample(&at->beam->rays, r);
        uint32_t x = corner.left + sample % EW_BLOCK_SIDE, y = corner.top + sample / EW_BLOCK_SIDE;
        if (holds(window, sample))
            at->tracer->mask[EW_SAMPLE_INDEX(x, y)] = value;
    }
}

static void cover_rays(const plan *at, const ew_layer *layer, ew_rect window)
{
    ew_tracer *tracer = at->tracer;
    ew_layer_shade_samples(tracer->redrawn, layer, in_tile(tracer, window));
    for (uint32_t r = 0; r < at->beam->rays.count; r++) {
        uint32_t sample = ew_ray_sample(&at->beam->rays, r);
        if (!holds(window, sample))
            continue;
        int32_t x = (int32_t)(sample % EW_BLOCK_SIDE) - window.left,
                y = (int32_t)(sample / EW_BLOCK_SIDE) - window.top;
        ew_linear_rgba color = tracer->redrawn[y * ew_rect_width(window) + x];
        ew_cover_ray(tracer, &at->beam->rays, r, color);
        if (color.a >= 1)
            at->hits->object[r] = -1;
    }
}

static ew_status draw_pane(const plan *at, const pane *part)
{
    ew_tracer *tracer = at->tracer;
    const ew_visible_set *picture = tracer->visible;
    ew_render_style style = *picture->style;
    style.conditional = EW_CONDITIONAL_TEST;
    style.depth_slices = 1;
    ew_camera camera = picture->viewport->camera;
    camera.near = part->near;
    camera.far = part->far;
    ew_viewport viewport;
    EW_TRY(ew_viewport_make(&viewport, &camera, &style, tracer->error));
    ew_raster_view view = at->view;
    ew_affine from_eye = ew_affine_inverse(&camera.to_eye);
    view.transform = ew_affine_multiply(&from_eye, &part->to_eye);
    ew_visible_set visible;
    ew_mark mark = ew_arena_mark(&tracer->arena);
    EW_TRY(ew_visible_set_make(&visible, picture->raster_scene, &viewport, &style, &view,
                               &tracer->arena));

    ew_layer *layer = tracer->tile->spare[0];
    ew_fill_job job = {&visible,        tracer->tile->rect, in_tile(tracer, part->window),
                       EW_LAYER_OPAQUE, tracer->mask,       EW_NONE};
    set_mask(at, part->window, 1);
    ew_status status = ew_layer_fill(layer, tracer->tile->rasteriser, &job, tracer->error);
    set_mask(at, part->window, 0);
    if (status == EW_OK && tracer->tile->shadows)
        status = ew_shadow_layer(tracer->tile->shadows, layer);
    if (status == EW_OK && !layer->buffer.is_empty)
        cover_rays(at, layer, part->window);
    ew_arena_rewind(&tracer->arena, mark);
    tracer->redraws_left--;
    return status;
}

static ew_status draw_panes(const plan *at, ew_rect window)
{
    const ew_tracer *tracer = at->tracer;
    ray_group rays = rays_within(at, window);
    if (!rays.count)
        return EW_OK;
    pane made = {rays.window};
    bool has_matrix =
        ew_beam_matrix(&made.to_eye, at->beam, tracer->visible->viewport,
                       tracer->block.left + rays.x, tracer->block.top + rays.y, rays.reach);
    int32_t width = ew_rect_width(rays.window), height = ew_rect_height(rays.window);
    if (ew_max_int(width, height) > NARROWEST_PANE && rays.count >= 2 * at->fewest_rays &&
        !(has_matrix && fits(at, &made))) {
        ew_rect first = rays.window, second = rays.window;
        if (width > height)
            first.right = second.left = first.left + width / 2;
        else
            first.bottom = second.top = first.top + height / 2;
        EW_TRY(draw_panes(at, first));
        return draw_panes(at, second);
    }
    return has_matrix && find_depths(&made, at) ? draw_pane(at, &made) : EW_OK;
}

static ew_status choose_view(plan *at)
{
    ew_tracer *tracer = at->tracer;
    EW_LIST(uint32_t) instances = {0};
    for (uint32_t i = 0; i < tracer->caster.visited_count; i++) {
        const ew_object *object = &tracer->scene->accel.objects[tracer->caster.visited[i]];
        at->bounds = ew_box_join(at->bounds, object->bounds);
        for (uint32_t p = 0; p < object->instances.count; p++)
            EW_PUSH(instances, &tracer->arena, object->instances.first + p);
    }
    /* The facet itself is cut off, and its lines with it. */
    ew_plane plane = at->beam->plane;
    at->view = (ew_raster_view){.clip_plane = {plane.normal.x, plane.normal.y, plane.normal.z,
                                               -plane.offset - tracer->scene->touch},
                                .only = instances.items,
                                .only_count = instances.count,
                                .glass = ew_shows_glass_lines(tracer, at->beam)
                                             ? EW_GLASS_MASKED
                                             : EW_GLASS_MASKED_NO_LINES};
    return EW_OK;
}

ew_status ew_redraw(ew_tracer *tracer, const ew_beam *beam, const ew_beam_hits *hits)
{
    if (!beam->depth || beam->rays.count < MIN_RAYS || tracer->optics->show_bounces)
        return EW_OK;
    plan at = {tracer, beam, hits, count_rays_needed(tracer, beam), EW_EMPTY_BOX};
    if (beam->rays.count < at.fewest_rays ||
        ew_brightest_ray(&beam->rays) < MIN_THROUGHPUT * tracer->full_light)
        return EW_OK;
    if (tracer->redraws_left <= 0) {
        ew_shape_of(tracer->scene, beam->start.object)->is_over_budget = true;
        return EW_OK;
    }
    ew_mark mark = ew_arena_mark(&tracer->arena);
    EW_TRY(choose_view(&at));
    EW_TRY(draw_panes(&at, (ew_rect){0, 0, EW_BLOCK_SIDE, EW_BLOCK_SIDE}));
    ew_arena_rewind(&tracer->arena, mark);
    ew_rays_pad(&beam->rays);
    tracer->counts.redrawn++;
    return EW_OK;
}
