/* Shadows on a layer. The samples of one face in one pixel are a fragment, which is placed on its
 * triangle by homogeneous barycentric weights, and becomes a face of one colour. */
#include "render/shadow/shadows.h"

#include "base/double3.h"
#include "render/shade/composite.h"
#include "render/shadow/dimming.h"
#include "render/shadow/interpolation.h"
#include "render/shadow/pixel_samples.h"

#define KNOWN_FACES 512

typedef struct {
    ew_lit_run run; /* its mesh is NULL until the draw is met */
    ew_affine projection;
    bool is_mirrored;
} known_draw;

typedef struct {
    int32_t number; /* in the layer */
    bool is_back;
    const ew_lit_run *run;
    ew_lit_triangle triangle;
    ew_double3 weights[3]; /* of each corner: their dot products with a sample's x, y and 1 */
} known_face;

typedef struct {
    const ew_lit_run *run;
    uint32_t receiver;
    ew_linear_rgba color;
} fragment;

typedef struct {
    const ew_shadows *shadows;
    ew_layer *layer;
    known_draw *draws;
    known_face faces[KNOWN_FACES];
    ew_rect band;                /* of samples, as high as a group of pixels */
    ew_linear_rgba *colors;      /* of those */
    EW_LIST(fragment) fragments; /* which will be the layer's next faces */
    EW_LIST(ew_receiver) receivers;
    EW_LIST(uint32_t) starts; /* as in ew_receiver_grid */
} layer_work;

static const known_draw *draw_of(const layer_work *work, int32_t face)
{
    const ew_visibility_buffer *buffer = &work->layer->buffer;
    const ew_draw_record *record = ew_face_draw(buffer, face);
    known_draw *draw = &work->draws[record - buffer->face_draws.items];
    if (draw->run.mesh)
        return draw;
    draw->run =
        ew_lit_run_of(buffer->job.visible, record->instance, record->run, work->shadows->strength);
    ew_affine to_eye =
        ew_affine_multiply(&buffer->job.visible->to_eye, &draw->run.instance->matrix);
    draw->projection = ew_tile_projection(&buffer->job, &to_eye);
    draw->is_mirrored = ew_determinant(&to_eye) < 0;
    return draw;
}

static void learn_face(known_face *face, const layer_work *work, int32_t number)
{
    const known_draw *draw = draw_of(work, number);
    const ew_mesh *mesh = draw->run.mesh;
    uint32_t triangle = work->layer->buffer.triangles.items[number - 1];
    face->number = number;
    face->run = &draw->run;
    face->triangle = ew_lit_triangle_of(&draw->run, triangle);
    ew_double3 at[3];
    for (int k = 0; k < 3; k++)
        at[k] = d3_of(
            ew_transform(&draw->projection, mesh->positions[mesh->triangles[triangle].vertex[k]]));
    bool is_clockwise = d3_dot(at[0], d3_cross(at[1], at[2])) > 0;
    face->is_back = is_clockwise != draw->is_mirrored;
    for (int k = 0; k < 3; k++)
        face->weights[k] =
            d3_scale(d3_cross(at[(k + 1) % 3], at[(k + 2) % 3]), is_clockwise ? 1 : -1);
}

/* The point is held within the triangle, which a ray may just miss. */
static ew_surface_hit hit_at(const known_face *face, ew_uv sample)
{
    double weights[3];
    for (int k = 0; k < 3; k++)
        weights[k] = d_max(d3_dot(face->weights[k], (ew_double3){sample.u, sample.v, 1}), 0);
    double scale = 1 / (weights[0] + weights[1] + weights[2] + DBL_MIN);
    return (ew_surface_hit){0, (float)(weights[1] * scale), (float)(weights[2] * scale),
                            face->is_back};
}

/* Takes one of the pixel's if it will do, or else adds it. */
static uint32_t find_receiver(layer_work *work, const ew_receiver *wanted)
{
    for (uint32_t i = work->starts.items[work->starts.count - 1]; i < work->receivers.count; i++)
        if (ew_share_exposure(&work->shadows->lights, wanted, &work->receivers.items[i]))
            return i;
    work->receivers.items[work->receivers.count] = *wanted;
    return (uint32_t)work->receivers.count++;
}

/* Gives the samples of a face in a pixel a new number, and returns their centroid. */
static ew_uv renumber(int32_t *faces, ew_pixel_samples pixel, int32_t old, int32_t new)
{
    int32_t count = 0, across = 0, down = 0;
    EW_FOR_EACH_SAMPLE_OF (x, y, pixel) {
        bool is_own = faces[EW_SAMPLE_INDEX(x, y)] == old;
        faces[EW_SAMPLE_INDEX(x, y)] += is_own * (new - old);
        count += is_own;
        across += is_own * x;
        down += is_own * y;
    }
    return (ew_uv){(float)across / count + 0.5f, (float)down / count + 0.5f};
}

static void take_pixel(layer_work *work, ew_pixel_samples pixel)
{
    ew_layer *layer = work->layer;
    ew_rect band = work->band;
    EW_FOR_EACH_SAMPLE_OF (x, y, pixel) {
        int32_t number = layer->buffer.faces[EW_SAMPLE_INDEX(x, y)];
        if (!number || (size_t)number > layer->buffer.triangles.count)
            continue;
        ew_linear_rgba color = work->colors[(y - band.top) * ew_rect_width(band) + x - band.left];
        if (!(color.a > 0))
            continue;
        known_face *face = &work->faces[number % KNOWN_FACES];
        if (face->number != number)
            learn_face(face, work, number);
        ew_uv middle = renumber(layer->buffer.faces, pixel, number,
                                (int32_t)(layer->faces.count + work->fragments.count));
        ew_receiver receiver = ew_receiver_on(&face->triangle, hit_at(face, middle));
        work->fragments.items[work->fragments.count++] =
            (fragment){face->run, find_receiver(work, &receiver), color};
    }
    work->starts.items[work->starts.count++] = (uint32_t)work->receivers.count;
}

static void take_band(layer_work *work, int32_t factor)
{
    ew_layer *layer = work->layer;
    /* Lines stay as they are, over the new faces. */
    size_t line_draws = layer->buffer.line_draws.count;
    layer->buffer.line_draws.count = 0;
    ew_layer_shade_samples(work->colors, layer, work->band);
    layer->buffer.line_draws.count = line_draws;
    for (int32_t y = work->band.top; y < work->band.bottom; y += factor)
        for (int32_t x = work->band.left; x < work->band.right; x += factor)
            take_pixel(work, (ew_pixel_samples){x, y, factor});
}

static ew_status add_colors(const layer_work *work, ew_rect pixels)
{
    ew_receiver_grid grid = {work->receivers.items, work->starts.items, pixels};
    ew_exposure *exposures;
    EW_TRY(ew_expose_grid(&exposures, &work->shadows->lights, &grid, &work->layer->buffer.arena));
    ew_linear_rgba *colors;
    EW_TRY(ew_layer_add_colors(&colors, &(int32_t){0}, work->layer, work->fragments.count));
    for (size_t i = 0; i < work->fragments.count; i++) {
        const fragment *one = &work->fragments.items[i];
        colors[i] = ew_dimmed(one->color, one->run, &grid.receivers[one->receiver],
                              &exposures[one->receiver]);
    }
    return EW_OK;
}

ew_status ew_shadow_layer(const ew_shadows *shadows, ew_layer *layer)
{
    ew_visibility_buffer *buffer = &layer->buffer;
    if (buffer->is_empty || !buffer->triangles.count)
        return EW_OK;
    int32_t factor = buffer->job.visible->viewport->factor, height = EW_PIXEL_GROUP * factor;
    ew_rect pixels = ew_rect_cells(buffer->job.window, (uint32_t)factor);
    ew_rect window = ew_rect_scale(pixels, factor);
    ew_arena *arena = &buffer->arena;
    layer_work *work;
    EW_NEW_ZEROED(work, arena, 1);
    work->shadows = shadows;
    work->layer = layer;
    EW_NEW_ZEROED(work->draws, arena, buffer->face_draws.count);
    EW_NEW(work->colors, arena, (size_t)height * (size_t)ew_rect_width(window));
    EW_RESERVE(work->fragments, arena, ew_rect_area(window));
    EW_RESERVE(work->receivers, arena, ew_rect_area(window));
    EW_RESERVE(work->starts, arena, ew_rect_area(pixels) + 1);
    work->starts.items[work->starts.count++] = 0;
    for (int32_t top = window.top - window.top % height; top < window.bottom; top += height) {
        work->band = ew_rect_intersect((ew_rect){0, top, window.right, top + height}, window);
        take_band(work, factor);
    }
    return add_colors(work, pixels);
}
