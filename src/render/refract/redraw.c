/* Stencil refraction. What a beam sees is drawn by OpenGL, with its lines: the beam's samples are
 * marked in the stencil, and the objects that it comes near are drawn through its matrix, cut off
 * at its facet.
 *
 * Beams overlap, so each goes to the first layer that has room for it. The layers of a block lie
 * side by side in the framebuffer, and are read back at once. */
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

#define LAYERS_ACROSS (EW_TILE_SIDE / EW_BLOCK_SIDE)
#define STENCIL_VALUES 255

/* A part of a beam for which one matrix is good. */
typedef struct pane pane;
struct pane {
    ew_rect window; /* in the samples of the block */
    ew_affine to_eye;
    float near, far;
    pane *next;
};

typedef struct {
    ew_sample_sum found; /* by this ray and all that came of it */
    ew_vec3 light;
    uint32_t sample;
} redrawn_ray;

struct ew_redraw {
    redrawn_ray *rays;
    uint32_t count;
    int layer;
    pane *panes;
    ew_raster_view raster_view;
    ew_redraw *next;
};

/* ---- Planning ---- */

typedef struct {
    ew_tracer *tracer;
    const ew_beam *beam;
    const ew_beam_hits *hits;
    ew_redraw *redraw;
    size_t fewest_rays;
    ew_box bounds; /* of the objects that it comes near */
} plan;

/* How many rays make it worth drawing the objects that the last beam came near. */
static size_t count_rays_needed(const ew_tracer *tracer, const ew_beam *beam)
{
    size_t clusters = 0;
    bool shows_model = false, shows_glass_lines = false;
    for (uint32_t i = 0; i < tracer->caster.visited_count; i++) {
        const ew_glass_object *object = &tracer->scene->objects[tracer->caster.visited[i]];
        bool has_lines = object->has_lines && !tracer->visible->style->no_lines;
        clusters += object->cluster_count;
        shows_model |= object->has_opaque_faces || (has_lines && !object->has_glass);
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
    for (uint32_t r = 0; r < at->redraw->count; r++) {
        uint32_t sample = at->redraw->rays[r].sample;
        if (!holds(window, sample))
            continue;
        int32_t x = (int32_t)(sample % EW_BLOCK_SIDE), y = (int32_t)(sample / EW_BLOCK_SIDE);
        found.window = (ew_rect){ew_min_int(found.window.left, x), ew_min_int(found.window.top, y),
                                 ew_max_int(found.window.right, x + 1), y + 1};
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
        uint32_t sample = at->redraw->rays[r].sample, row = sample / EW_BLOCK_SIDE;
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

static ew_status add_panes(const plan *at, ew_rect window)
{
    ew_tracer *tracer = at->tracer;
    ray_group rays = rays_within(at, window);
    if (!rays.count)
        return EW_OK;
    pane made = {rays.window, .next = at->redraw->panes};
    bool has_matrix =
        ew_beam_matrix(&made.to_eye, at->beam, tracer->visible->viewport,
                       tracer->block.left + rays.x, tracer->block.top + rays.y, rays.reach);
    int32_t width = rays.window.right - rays.window.left,
            height = rays.window.bottom - rays.window.top;
    if (ew_max_int(width, height) > NARROWEST_PANE && rays.count >= 2 * at->fewest_rays &&
        !(has_matrix && fits(at, &made))) {
        ew_rect first = rays.window, second = rays.window;
        if (width > height)
            first.right = second.left = first.left + width / 2;
        else
            first.bottom = second.top = first.top + height / 2;
        EW_TRY(add_panes(at, first));
        return add_panes(at, second);
    }
    if (has_matrix && find_depths(&made, at)) {
        EW_NEW_COPY(at->redraw->panes, &tracer->redraw_arena, &made, 1);
        tracer->redraws_left--;
    }
    return EW_OK;
}

static ew_status choose_view(plan *at)
{
    ew_tracer *tracer = at->tracer;
    EW_LIST(uint32_t) instances = {0};
    for (uint32_t i = 0; i < tracer->caster.visited_count; i++) {
        const ew_object *object = &tracer->scene->accel.objects[tracer->caster.visited[i]];
        at->bounds = ew_box_join(at->bounds, object->bounds);
        for (uint32_t p = 0; p < object->instances.count; p++)
            EW_PUSH(instances, &tracer->redraw_arena, object->instances.first + p);
    }
    /* The facet itself is cut off, and its lines with it. */
    ew_plane plane = at->beam->plane;
    at->redraw->raster_view = (ew_raster_view){
        .clip_plane = {plane.normal.x, plane.normal.y, plane.normal.z,
                       -plane.offset - tracer->scene->touch},
        .only = instances.items,
        .only_count = instances.count,
        .glass =
            ew_shows_glass_lines(tracer, at->beam) ? EW_GLASS_MASKED : EW_GLASS_MASKED_NO_LINES};
    return EW_OK;
}

/* Returns -1 if all are taken. */
static int take_layer(ew_tracer *tracer, const ew_rays *rays)
{
    uint64_t taken = 0;
    for (uint32_t r = 0; r < rays->count; r++)
        taken |= tracer->layers_taken[ew_ray_sample(rays, r)];
    int layer = ~taken ? __builtin_ctzll(~taken) : -1;
    for (uint32_t r = 0; layer >= 0 && r < rays->count; r++)
        tracer->layers_taken[ew_ray_sample(rays, r)] |= (uint64_t)1 << layer;
    return layer;
}

ew_status ew_redraw_plan(ew_redraw **redraw, ew_tracer *tracer, const ew_beam *beam,
                         const ew_beam_hits *hits)
{
    *redraw = NULL;
    size_t fewest_rays = count_rays_needed(tracer, beam);
    if (!beam->depth || beam->rays.count < fewest_rays || tracer->optics->show_bounces ||
        ew_brightest_ray(&beam->rays) < MIN_THROUGHPUT * tracer->full_light)
        return EW_OK;
    int layer = tracer->redraws_left > 0 ? take_layer(tracer, &beam->rays) : -1;
    if (layer < 0) {
        ew_shape_of(tracer->scene, beam->start.object)->is_over_budget = true;
        return EW_OK;
    }
    plan at = {tracer, beam, hits, .fewest_rays = fewest_rays, .bounds = EW_EMPTY_BOX};
    EW_NEW(at.redraw, &tracer->redraw_arena, 1);
    *at.redraw = (ew_redraw){NULL, beam->rays.count, layer, .next = tracer->redraws};
    EW_NEW(at.redraw->rays, &tracer->redraw_arena, beam->rays.count);
    for (uint32_t r = 0; r < beam->rays.count; r++) {
        uint32_t sample = ew_ray_sample(&beam->rays, r);
        at.redraw->rays[r] = (redrawn_ray){tracer->sums[sample],
                                           ew_ray_vector(&beam->rays, EW_RAY_LIGHT, r), sample};
    }
    EW_TRY(choose_view(&at));
    EW_TRY(add_panes(&at, (ew_rect){0, 0, EW_BLOCK_SIDE, EW_BLOCK_SIDE}));
    *redraw = tracer->redraws = at.redraw;
    tracer->counts.redrawn++;
    return EW_OK;
}

void ew_redraw_close(ew_redraw *redraw, ew_tracer *tracer)
{
    for (redrawn_ray *at = redraw->rays; at < redraw->rays + redraw->count; at++)
        at->found.all = tracer->sums[at->sample].all - at->found.all;
}

/* ---- Drawing ---- */

typedef struct {
    ew_tracer *tracer;
    int stencil;           /* the last value used */
    int32_t width, height; /* of the layers in use */
    ew_rgba *samples;
} redrawing;

static ew_rect layer_place(int layer, ew_rect within)
{
    return ew_rect_move(within, layer % LAYERS_ACROSS * EW_BLOCK_SIDE,
                        layer / LAYERS_ACROSS * EW_BLOCK_SIDE);
}

static void set_rectangle(ew_screen_triangle halves[2], ew_rect at)
{
    halves[0] =
        (ew_screen_triangle){{{at.left, at.top}, {at.right, at.top}, {at.right, at.bottom}}};
    halves[1] =
        (ew_screen_triangle){{{at.left, at.top}, {at.right, at.bottom}, {at.left, at.bottom}}};
}

/* Rectangles that cover just the pane's samples. They are clear, and as far away as can be. */
static ew_status outline(ew_vertex_stream *mask, const ew_redraw *redraw, const pane *part,
                         ew_arena *arena)
{
    EW_NEW(mask->triangles.items, arena, 2 * (size_t)redraw->count);
    ew_rect last = {0};
    const redrawn_ray *end = redraw->rays + redraw->count;
    for (const redrawn_ray *at = redraw->rays; at < end; at++) {
        if (!holds(part->window, at->sample))
            continue;
        int32_t x = (int32_t)(at->sample % EW_BLOCK_SIDE),
                y = (int32_t)(at->sample / EW_BLOCK_SIDE);
        ew_rect run = {x, y, x + 1, y + 1};
        for (; at + 1 < end && at[1].sample == at->sample + 1 && run.right < part->window.right;
             at++)
            run.right++;
        if (run.left == last.left && run.right == last.right && run.top == last.bottom)
            run.top = last.top;
        else
            mask->triangles.count += 2;
        set_rectangle(mask->triangles.items + mask->triangles.count - 2,
                      layer_place(redraw->layer, run));
        last = run;
    }
    return EW_OK;
}

static ew_status mark_stencil(redrawing *work, const ew_tile *tile, const ew_vertex_stream *mask,
                              ew_error *error)
{
    const ew_gl *gl = tile->pipeline->gl;
    if (work->stencil == STENCIL_VALUES) {
        gl->Disable(GL_SCISSOR_TEST);
        gl->Clear(GL_STENCIL_BUFFER_BIT);
        gl->Enable(GL_SCISSOR_TEST);
        work->stencil = 0;
    }
    gl->StencilFunc(GL_ALWAYS, ++work->stencil, 0xFF);
    gl->StencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
    EW_TRY(
        ew_gl_draw_stream(tile->pipeline, mask, 0, (ew_depth_slice){.is_all = true}, false, error));
    gl->StencilFunc(GL_EQUAL, work->stencil, 0xFF);
    gl->StencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
    return EW_OK;
}

static ew_status draw_pane(redrawing *work, const ew_tile *tile, const ew_redraw *redraw,
                           const pane *part, ew_error *error)
{
    ew_tracer *tracer = work->tracer;
    const ew_visible_set *picture = tracer->visible;
    ew_render_style style = *picture->style;
    style.conditional = EW_CONDITIONAL_TEST;
    style.depth_slices = 1;
    ew_camera camera = picture->viewport->camera;
    camera.near = part->near;
    camera.far = part->far;
    ew_viewport viewport;
    EW_TRY(ew_viewport_make(&viewport, &camera, &style, error));
    ew_raster_view raster_view = redraw->raster_view;
    ew_affine from_eye = ew_affine_inverse(&camera.to_eye);
    raster_view.transform = ew_affine_multiply(&from_eye, &part->to_eye);
    ew_visible_set visible;
    EW_TRY(ew_visible_set_make(&visible, picture->raster_scene, &viewport, &style, &raster_view,
                               &tracer->arena));

    /* The tile is put where the block falls on the beam's layer. */
    ew_rect corner = layer_place(redraw->layer, (ew_rect){0}),
            scissor = layer_place(redraw->layer, part->window);
    ew_rect moved = ew_rect_move((ew_rect){0, 0, EW_TILE_SIDE, EW_TILE_SIDE},
                                 tracer->block.left - corner.left, tracer->block.top - corner.top);
    EW_TRY(ew_rasterise(tile->spare, &visible, moved,
                        ew_rect_move(part->window, tracer->block.left, tracer->block.top)));
    if (ew_rect_is_empty(tile->spare->draw_list.drawn))
        return EW_OK;
    ew_vertex_stream mask = {0};
    EW_TRY(outline(&mask, redraw, part, &tracer->arena));
    tile->pipeline->gl->Scissor(scissor.left, scissor.top, scissor.right - scissor.left,
                                scissor.bottom - scissor.top);
    EW_TRY(mark_stencil(work, tile, &mask, error));
    return ew_gl_draw_opaque(tile->pipeline, &tile->spare->draw_list,
                             (ew_depth_slice){.is_all = true}, error);
}

static ew_status draw_layers(void *context, const ew_tile *tile, ew_error *error)
{
    redrawing *work = context;
    const ew_gl *gl = tile->pipeline->gl;
    gl->Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    gl->Enable(GL_STENCIL_TEST);
    gl->Enable(GL_SCISSOR_TEST);
    ew_mark mark = ew_arena_mark(&work->tracer->arena);
    for (const ew_redraw *redraw = work->tracer->redraws; redraw; redraw = redraw->next)
        for (const pane *part = redraw->panes; part; part = part->next) {
            EW_TRY(draw_pane(work, tile, redraw, part, error));
            ew_arena_rewind(&work->tracer->arena, mark);
        }
    gl->ReadPixels(0, 0, work->width, work->height, GL_RGBA, GL_UNSIGNED_BYTE, work->samples);
    return ew_gl_check(gl, error);
}

static void replace_traced(const redrawing *work, const ew_redraw *redraw)
{
    ew_tracer *tracer = work->tracer;
    ew_rect corner = layer_place(redraw->layer, (ew_rect){0});
    const ew_rgba *layer = work->samples + (size_t)corner.top * work->width + corner.left;
    for (const redrawn_ray *at = redraw->rays; at < redraw->rays + redraw->count; at++) {
        ew_rgba drawn =
            layer[at->sample / EW_BLOCK_SIDE * work->width + at->sample % EW_BLOCK_SIDE];
        if (!drawn.a)
            continue;
        ew_sample_sum *sum = &tracer->sums[at->sample];
        sum->all -= at->found.all * (drawn.a / 255.0f);
        sum->light =
            ew_add(sum->light, ew_tinted(at->light, ew_decode_premultiplied(tracer->srgb, drawn)));
    }
}

ew_status ew_redraw_all(ew_tracer *tracer, const ew_drawn_tile *tile, ew_error *error)
{
    if (!tracer->redraws)
        return EW_OK;
    redrawing work = {tracer};
    for (const ew_redraw *redraw = tracer->redraws; redraw; redraw = redraw->next) {
        ew_rect place = layer_place(redraw->layer, (ew_rect){0, 0, EW_BLOCK_SIDE, EW_BLOCK_SIDE});
        work.width = ew_max_int(work.width, place.right);
        work.height = ew_max_int(work.height, place.bottom);
    }
    EW_NEW(work.samples, &tracer->redraw_arena, (size_t)work.width * work.height);
    EW_TRY(ew_tile_with_context(tile, draw_layers, &work, error));
    for (const ew_redraw *redraw = tracer->redraws; redraw; redraw = redraw->next)
        replace_traced(&work, redraw);
    tracer->redraws = NULL;
    memset(tracer->layers_taken, 0, sizeof tracer->layers_taken);
    ew_arena_reset(&tracer->redraw_arena);
    return EW_OK;
}
