/* Shadows on faces. The samples of one face in one pixel are a fragment, which is placed on its
 * triangle by homogeneous barycentric weights, and becomes a face of one colour. */
#include "render/shadow/shadows.h"

#include "base/double3.h"
#include "render/shade/composite.h"
#include "render/shadow/flecks.h"
#include "scene/color.h"

/* Light that has bounced off the model: the share that reaches even the deepest corner, and how
 * much of a face's own colour its surroundings are taken to give back. */
#define LEAST_LIGHT 0.07f
#define BOUNCE 0.42f

#define METRES_PER_LDU 0.0004f

/* Fragments of one pixel share their light if their normals have this cosine, and they are about in
 * one plane. */
#define SHARING_COSINE 0.97f

#define KNOWN_FACES 256
#define BATCH 256 /* fragments */

/* What all the faces of a run of an instance have. */
typedef struct {
    const ew_instance *instance;
    const ew_mesh *mesh;
    ew_color color;
    uint32_t seed;
    float shaded; /* the share of its light that shadows take: 0 if it shines by itself */
    float fade;
    bool is_flat, has_flecks;
    bool is_mirrored; /* in the view of a layer */
} run_facts;

static run_facts facts_of(const ew_visible_set *visible, uint32_t index, uint32_t run)
{
    const ew_instance *instance = &visible->raster_scene->list.items[index];
    const ew_mesh *mesh = &visible->raster_scene->model->meshes[instance->mesh];
    ew_surface surface = ew_surface_of(visible, index, run);
    bool is_lit = surface.flags & EW_SURFACE_LIT;
    float glow = surface.glow, fade = ew_fade_of(visible, instance);
    for (int c = 0; c < 3 && surface.pbr && !surface.textures.emission; c++)
        glow = ew_max(glow, ew_min(surface.pbr->emission[c], 1));
    ew_color color = ew_color_resolve(mesh->runs[run].material.color, instance->color);
    return (run_facts){instance,
                       mesh,
                       color,
                       index,
                       is_lit ? (1 - glow) * (1 - 0.6f * fade) : 0,
                       fade,
                       surface.flags & EW_SURFACE_FLAT,
                       is_lit && ew_has_flecks(color) && !surface.textures.color};
}

/* In the mesh's space. */
typedef struct {
    ew_vec3 corners[3], normals[3];
    ew_vec3 normal; /* in the model's, as are the normals of the corners */
} facet;

static facet facet_of(const run_facts *run, uint32_t triangle)
{
    facet made;
    const ew_affine *matrix = &run->instance->matrix;
    const uint32_t *vertex = run->mesh->triangles[triangle].vertex;
    for (int k = 0; k < 3; k++) {
        made.corners[k] = run->mesh->positions[vertex[k]];
        made.normals[k] =
            ew_transform_vector(matrix, ew_normal_unpack(run->mesh->normals[vertex[k]]));
    }
    ew_vec3 normal = ew_cross(ew_unit(ew_sub(made.corners[1], made.corners[0])),
                              ew_sub(made.corners[2], made.corners[0]));
    made.normal = ew_unit(ew_transform_vector(matrix, normal));
    return made;
}

static ew_vec3 blend(const ew_vec3 values[3], float second, float third)
{
    return ew_add(values[0], ew_add(ew_scale(ew_sub(values[1], values[0]), second),
                                    ew_scale(ew_sub(values[2], values[0]), third)));
}

/* `local` gets the point in the mesh's space. */
static ew_receiver receiver_on(ew_vec3 *local, const facet *face, const run_facts *run,
                               ew_surface_hit hit)
{
    float side = hit.is_back ? -1 : 1;
    ew_vec3 smooth = run->is_flat ? face->normal : ew_unit(blend(face->normals, hit.u, hit.v));
    *local = blend(face->corners, hit.u, hit.v);
    return (ew_receiver){ew_transform(&run->instance->matrix, *local), ew_scale(face->normal, side),
                         ew_scale(smooth, side)};
}

static float pixel_size_at(const ew_camera *camera, ew_vec3 position)
{
    return (camera->ortho ? 1 : fabsf(ew_transform(&camera->to_eye, position).z)) / camera->focal;
}

/* ---- Colours ---- */

/* Light that is stopped comes back in part, as a geometric series in the albedo. That keeps the
 * corners of a white or a red model from turning grey. */
static float dimmed(float light, float albedo, float sky, float key, float key_share, float shaded)
{
    float direct = sky + (key - sky) * key_share;
    direct = LEAST_LIGHT + (1 - LEAST_LIGHT) * ew_max(direct, 0);
    float all = direct / (1 - BOUNCE * ew_min(albedo, 1) * (1 - direct));
    return light * (1 - shaded * (1 - all));
}

static ew_linear_rgba final_color(ew_linear_rgba color, const ew_visible_set *visible,
                                  const run_facts *run, ew_vec3 local, const ew_receiver *at,
                                  const ew_exposure *exposure)
{
    if (run->has_flecks) {
        const ew_camera *camera = &visible->viewport->camera;
        const ew_model *model = visible->raster_scene->model;
        float scale = model->metres_per_unit > 0 ? model->metres_per_unit / METRES_PER_LDU : 1;
        ew_fleck_point point = {ew_scale(local, scale), scale * pixel_size_at(camera, at->position),
                                run->seed, ew_transform_vector(&camera->to_eye, at->smooth),
                                exposure->light};
        color = ew_add_flecks(color, run->color, &point, 1 - run->fade);
    }
    float scale = 1 / (color.a * exposure->light + FLT_MIN), share = exposure->key_share;
    ew_vec3 sky = exposure->sky, key = exposure->key;
    return (ew_linear_rgba){dimmed(color.r, color.r * scale, sky.x, key.x, share, run->shaded),
                            dimmed(color.g, color.g * scale, sky.y, key.y, share, run->shaded),
                            dimmed(color.b, color.b * scale, sky.z, key.z, share, run->shaded),
                            color.a};
}

void ew_shadow_hits(ew_linear_rgba *colors, const ew_shadows *shadows,
                    const ew_visible_set *visible, uint32_t instance, uint32_t run,
                    const ew_surface_hit *hits, size_t count)
{
    run_facts facts = facts_of(visible, instance, run);
    for (size_t first = 0; first < count; first += BATCH) {
        size_t taken = count - first < BATCH ? count - first : BATCH;
        ew_receiver receivers[BATCH];
        ew_vec3 locals[BATCH];
        ew_exposure exposures[BATCH];
        for (size_t i = 0; i < taken; i++) {
            facet face = facet_of(&facts, hits[first + i].triangle);
            receivers[i] = receiver_on(&locals[i], &face, &facts, hits[first + i]);
        }
        EW_DISPATCH(ew_expose)
        (exposures, &shadows->lights, receivers, taken, ew_whole_exposure(&shadows->lights));
        for (size_t i = 0; i < taken; i++)
            colors[first + i] = final_color(colors[first + i], visible, &facts, locals[i],
                                            &receivers[i], &exposures[i]);
    }
}

/* ---- The fragments of a layer ---- */

typedef struct {
    int32_t number; /* in the layer */
    const run_facts *run;
    facet facet;
    ew_double3 weights[3]; /* of each corner: their dot products with a sample's x, y and 1 */
    bool is_back;
} known_face;

typedef struct {
    const run_facts *run;
    ew_vec3 local;
    uint32_t receiver;
    ew_linear_rgba color;
} fragment;

typedef struct {
    const ew_shadows *shadows;
    ew_layer *layer;
    run_facts *runs;        /* for each of the layer's draws; the mesh is NULL until it is met */
    ew_affine *projections; /* likewise */
    known_face faces[KNOWN_FACES];
    ew_rect band;              /* of samples, as high as a group of pixels */
    ew_linear_rgba *colors;    /* of those */
    fragment fragments[BATCH]; /* which will be the layer's next faces */
    ew_receiver receivers[BATCH];
    uint32_t fragment_count, receiver_count;
} layer_work;

static const known_face *face_of(layer_work *work, int32_t number)
{
    known_face *face = &work->faces[number % KNOWN_FACES];
    if (face->number == number)
        return face;
    const ew_visibility_buffer *buffer = &work->layer->buffer;
    const ew_visible_set *visible = buffer->job.visible;
    const ew_draw_record *draw = ew_face_draw(buffer, number);
    run_facts *run = &work->runs[draw - buffer->face_draws.items];
    ew_affine *projection = &work->projections[run - work->runs];
    if (!run->mesh) {
        *run = facts_of(visible, draw->instance, draw->run);
        ew_affine to_eye = ew_affine_multiply(&visible->to_eye, &run->instance->matrix);
        *projection = ew_tile_projection(&buffer->job, &to_eye);
        run->is_mirrored = ew_determinant(&to_eye) < 0;
    }
    face->number = number;
    face->run = run;
    face->facet = facet_of(run, buffer->triangles.items[number - 1]);
    ew_double3 at[3];
    for (int k = 0; k < 3; k++)
        at[k] = d3_add(d3_transform_vector(projection, d3_of(face->facet.corners[k])),
                       d3_of(ew_affine_column(projection, 3)));
    for (int k = 0; k < 3; k++)
        face->weights[k] = d3_cross(at[(k + 1) % 3], at[(k + 2) % 3]);
    bool is_clockwise = d3_dot(at[0], face->weights[0]) > 0;
    face->is_back = is_clockwise != run->is_mirrored;
    for (int k = 0; k < 3 && !is_clockwise; k++)
        face->weights[k] = d3_scale(face->weights[k], -1);
    return face;
}

/* The point is held within the triangle, which a ray may just miss. */
static ew_surface_hit hit_at(const known_face *face, float x, float y)
{
    double weights[3];
    for (int k = 0; k < 3; k++)
        weights[k] = d_max(d3_dot(face->weights[k], (ew_double3){x, y, 1}), 0);
    double scale = 1 / (weights[0] + weights[1] + weights[2] + DBL_MIN);
    return (ew_surface_hit){0, (float)(weights[1] * scale), (float)(weights[2] * scale),
                            face->is_back};
}

/* Takes one of those from `first` on if it will do, or else adds it. */
static uint32_t find_receiver(layer_work *work, uint32_t first, const ew_receiver *wanted)
{
    for (uint32_t i = first; i < work->receiver_count; i++) {
        const ew_receiver *other = &work->receivers[i];
        if (ew_dot(other->smooth, wanted->smooth) > SHARING_COSINE &&
            fabsf(ew_dot(ew_sub(other->position, wanted->position), wanted->normal)) <
                0.1f * work->shadows->lights.stage.tiers[1].texel)
            return i;
    }
    work->receivers[work->receiver_count] = *wanted;
    return work->receiver_count++;
}

static ew_status finish_fragments(layer_work *work)
{
    const ew_lights *lights = &work->shadows->lights;
    ew_exposure exposures[BATCH];
    EW_DISPATCH(ew_expose)
    (exposures, lights, work->receivers, work->receiver_count, ew_whole_exposure(lights));
    ew_linear_rgba *colors;
    EW_TRY(ew_layer_add_colors(&colors, &(int32_t){0}, work->layer, work->fragment_count));
    for (uint32_t i = 0; i < work->fragment_count; i++) {
        const fragment *one = &work->fragments[i];
        colors[i] = final_color(one->color, work->layer->buffer.job.visible, one->run, one->local,
                                &work->receivers[one->receiver], &exposures[one->receiver]);
    }
    work->fragment_count = work->receiver_count = 0;
    return EW_OK;
}

/* Gives the samples of a face in a pixel a new number, and returns their centroid. */
static ew_uv renumber(int32_t *faces, ew_rect pixel, int32_t old, int32_t new)
{
    int32_t count = 0, across = 0, down = 0;
    for (int32_t y = pixel.top; y < pixel.bottom; y++)
        for (int32_t x = pixel.left; x < pixel.right; x++)
            if (faces[EW_SAMPLE_INDEX(x, y)] == old) {
                faces[EW_SAMPLE_INDEX(x, y)] = new;
                count++;
                across += x;
                down += y;
            }
    return (ew_uv){(float)across / count + 0.5f, (float)down / count + 0.5f};
}

static void take_pixel(layer_work *work, ew_rect pixel)
{
    ew_layer *layer = work->layer;
    uint32_t first_receiver = work->receiver_count;
    for (int32_t y = pixel.top; y < pixel.bottom; y++)
        for (int32_t x = pixel.left; x < pixel.right; x++) {
            int32_t number = layer->buffer.faces[EW_SAMPLE_INDEX(x, y)];
            if (!number || (size_t)number > layer->buffer.triangles.count)
                continue;
            ew_linear_rgba color = work->colors[(y - work->band.top) * ew_rect_width(work->band) +
                                                x - work->band.left];
            if (!(color.a > 0))
                continue;
            const known_face *face = face_of(work, number);
            ew_uv middle = renumber(layer->buffer.faces, pixel, number,
                                    (int32_t)(layer->faces.count + work->fragment_count));
            fragment *made = &work->fragments[work->fragment_count++];
            ew_receiver receiver = receiver_on(&made->local, &face->facet, face->run,
                                               hit_at(face, middle.u, middle.v));
            made->run = face->run;
            made->receiver = find_receiver(work, first_receiver, &receiver);
            made->color = color;
        }
}

/* Pixels go column by column, so that the points of a vector lie close together. */
static ew_status take_band(layer_work *work, int32_t factor)
{
    ew_layer *layer = work->layer;
    /* Lines stay as they are, over the new faces. */
    size_t line_draws = layer->buffer.line_draws.count;
    layer->buffer.line_draws.count = 0;
    ew_layer_shade_samples(work->colors, layer, work->band);
    layer->buffer.line_draws.count = line_draws;
    ew_rect pixels = ew_rect_cells(work->band, (uint32_t)factor);
    for (int32_t x = pixels.left; x < pixels.right; x++)
        for (int32_t y = pixels.top; y < pixels.bottom; y++) {
            if (work->fragment_count + (uint32_t)(factor * factor) > BATCH)
                EW_TRY(finish_fragments(work));
            ew_rect pixel = ew_rect_scale((ew_rect){x, y, x + 1, y + 1}, factor);
            take_pixel(work, ew_rect_intersect(pixel, work->band));
        }
    return EW_OK;
}

ew_status ew_shadow_layer(const ew_shadows *shadows, ew_layer *layer)
{
    ew_visibility_buffer *buffer = &layer->buffer;
    if (buffer->is_empty || !buffer->triangles.count)
        return EW_OK;
    int32_t factor = buffer->job.visible->viewport->factor, height = EW_PIXEL_GROUP * factor;
    ew_rect window = buffer->job.window;
    layer_work *work;
    EW_NEW_ZEROED(work, &buffer->arena, 1);
    work->shadows = shadows;
    work->layer = layer;
    EW_NEW_ZEROED(work->runs, &buffer->arena, buffer->face_draws.count);
    EW_NEW(work->projections, &buffer->arena, buffer->face_draws.count);
    EW_NEW(work->colors, &buffer->arena, (size_t)height * (size_t)ew_rect_width(window));
    for (int32_t top = window.top - window.top % height; top < window.bottom; top += height) {
        work->band = ew_rect_intersect((ew_rect){0, top, window.right, top + height}, window);
        EW_TRY(take_band(work, factor));
    }
    return finish_fragments(work);
}
