/* The ground is bare, so the steps between the shadows of single maps would show on it. The first
 * tier's shadow is therefore worked out on a grid, in bands by the height of the blocker, and each
 * band is blurred by about as far as those steps are apart. Finer tiers add the contact. */
#include "render/shadow/ground.h"

#include "scene/camera.h"

/* How much of the ground's light each gives. The rest is never stopped. */
#define SKY_SHARE 0.66f
#define KEY_SHARE 0.27f

#define BANDS 3
#define BAND_RATIO 4.0f
#define LOWEST_BAND 1.5f /* texels */
#define BLUR_OF_HEIGHT 0.17f
#define BLUR_PASSES 3

/* The shadow ends within these shares of the model's height and its diagonal, added. */
#define REACH_OF_HEIGHT 0.9f
#define REACH_OF_SIZE 0.08f

#define CONTACT_REACH 12   /* texels from the model's box, beyond which finer tiers add nothing */
#define FAINTEST 0.012f    /* this much is taken off, so that the shadow has an end */
#define PICTURE_RIM 0.09f  /* of the shorter side: it fades over this, toward the picture's edge */
#define GRAZING_SINE 0.06f /* and as the line of sight gets this flat */

static float smooth_step(float share)
{
    share = ew_min(ew_max(share, 0), 1);
    return share * share * (3 - 2 * share);
}

static ew_receiver receiver_at(const ew_stage *stage, float x, float z)
{
    ew_vec3 up = ew_affine_row(&stage->upright, 1);
    return (ew_receiver){ew_transposed_times(&stage->upright, (ew_vec3){x, stage->ground, z}), up,
                         up};
}

static ew_ground_texel add_scaled(ew_ground_texel sum, ew_ground_texel more, float scale)
{
    return (ew_ground_texel){ew_add(sum.sky, ew_scale(more.sky, scale)),
                             ew_add(sum.key, ew_scale(more.key, scale))};
}

/* ---- The grid ---- */

typedef struct {
    const ew_ground *ground;
    ew_ground_texel *stopped; /* by all that is above the height */
    float height;
} band_drawing;

static ew_status draw_row(void *context, size_t row, int thread)
{
    (void)thread;
    const band_drawing *at = context;
    const ew_ground *ground = at->ground;
    const ew_vec3 all = {1, 1, 1};
    for (int32_t first = 0; first < ground->columns; first += EW_GROUND_BATCH) {
        ew_receiver points[EW_GROUND_BATCH];
        ew_exposure found[EW_GROUND_BATCH];
        int32_t count = ew_min_int(ground->columns - first, EW_GROUND_BATCH);
        for (int32_t i = 0; i < count; i++)
            points[i] =
                receiver_at(&ground->lights->stage,
                            ground->model.min.x - ground->reach + (first + i) * ground->texel,
                            ground->model.min.z - ground->reach + row * ground->texel);
        EW_DISPATCH(ew_expose)
        (found, ground->lights, points, (size_t)count, (ew_exposure_query){0, 1, at->height, true});
        for (int32_t i = 0; i < count; i++)
            at->stopped[row * ground->columns + first + i] =
                (ew_ground_texel){ew_sub(all, found[i].sky), ew_sub(all, found[i].key)};
    }
    return EW_OK;
}

/* A box filter along the rows, whose result is transposed. Beyond them there is no shadow. */
static void blur_rows(ew_ground_texel *out, const ew_ground_texel *in, int32_t columns,
                      int32_t rows, int32_t radius)
{
    float share = 1.0f / (2 * radius + 1);
    for (int32_t y = 0; y < rows; y++, in += columns) {
        ew_ground_texel sum = {0};
        for (int32_t x = -radius; x < columns; x++) {
            if (x + radius < columns)
                sum = add_scaled(sum, in[x + radius], share);
            if (x > radius)
                sum = add_scaled(sum, in[x - radius - 1], -share);
            if (x >= 0)
                out[(size_t)x * rows + y] = sum;
        }
    }
}

static ew_status draw_bands(ew_ground *ground, ew_arena *arena)
{
    size_t size = (size_t)ground->columns * ground->rows;
    ew_ground_texel *higher, *band, *spare;
    EW_NEW_ZEROED(ground->texels, arena, size);
    EW_NEW_ZEROED(higher, arena, size);
    EW_NEW(band, arena, size);
    EW_NEW(spare, arena, size);
    for (int level = BANDS - 1; level >= 0; level--) {
        float height = LOWEST_BAND;
        for (int i = 0; i < level; i++)
            height *= BAND_RATIO;
        band_drawing at = {ground, spare, level ? height * ground->texel : 0};
        EW_TRY(ew_run_tasks(draw_row, &at, (size_t)ground->rows,
                            ground->lights->stage.casters.scene->threads));
        for (size_t i = 0; i < size; i++) {
            band[i] = add_scaled(spare[i], higher[i], -1);
            higher[i] = spare[i];
        }
        int32_t radius = (int32_t)(BLUR_OF_HEIGHT * height + 0.5f);
        for (int pass = 0; radius && pass < BLUR_PASSES; pass++) {
            blur_rows(spare, band, ground->columns, ground->rows, radius);
            blur_rows(band, spare, ground->rows, ground->columns, radius);
        }
        for (size_t i = 0; i < size; i++)
            ground->texels[i] = add_scaled(ground->texels[i], band[i], 1);
    }
    return EW_OK;
}

ew_status ew_ground_make(ew_ground *ground, const ew_lights *lights, ew_arena *arena)
{
    const ew_stage *stage = &lights->stage;
    const ew_camera *camera = &stage->camera;
    *ground = (ew_ground){lights, .texel = stage->tiers->texel,
                          .model = ew_box_transform(&stage->upright, stage->tiers->region.box)};
    ew_receiver middle = receiver_at(stage, 0, 0);
    if (!(ew_dot(ew_toward_eye(camera, middle.position), middle.normal) > 0))
        return EW_OK;
    ew_vec3 size = ew_sub(ground->model.max, ground->model.min);
    ground->reach = REACH_OF_HEIGHT * size.y + REACH_OF_SIZE * ew_length(size);
    ground->columns = (int32_t)((size.x + 2 * ground->reach) / ground->texel) + 3;
    ground->rows = (int32_t)((size.z + 2 * ground->reach) / ground->texel) + 3;
    return draw_bands(ground, arena);
}

/* ---- Pixels ---- */

/* A quadratic B-spline, since the creases of a linear one would show. */
static ew_ground_texel filter_grid(const ew_ground *ground, float x, float z)
{
    const float places[] = {(x - ground->model.min.x + ground->reach) / ground->texel,
                            (z - ground->model.min.z + ground->reach) / ground->texel};
    const int32_t sides[] = {ground->columns, ground->rows};
    int32_t middles[2];
    float weights[2][3];
    for (int i = 0; i < 2; i++) {
        float place = ew_min(ew_max(places[i], 1), sides[i] - 2);
        middles[i] = (int32_t)(place + 0.5f);
        float off = place - middles[i];
        weights[i][0] = 0.5f * (0.5f - off) * (0.5f - off);
        weights[i][1] = 0.75f - off * off;
        weights[i][2] = 0.5f * (0.5f + off) * (0.5f + off);
    }
    ew_ground_texel sum = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            sum = add_scaled(
                sum,
                ground->texels[(middles[1] + row - 1) * ground->columns + middles[0] + column - 1],
                weights[0][column] * weights[1][row]);
    return sum;
}

/* Where a pixel's ray meets the ground. */
typedef struct {
    float x, z;
    float distance; /* from the model's box */
    float strength;
} ground_hit;

static float picture_fade(const ew_camera *camera, ew_uv pixel)
{
    float rim = PICTURE_RIM * ew_min((float)camera->width, (float)camera->height);
    return smooth_step((ew_min(pixel.u, camera->width - pixel.u) - 0.5f) / rim) *
           smooth_step((ew_min(pixel.v, camera->height - pixel.v) - 0.5f) / rim);
}

static ground_hit hit_ground(const ew_ground *ground, ew_uv pixel)
{
    const ew_stage *stage = &ground->lights->stage;
    const ew_camera *camera = &stage->camera;
    ew_vec3 aside = ew_transposed_times(
        &camera->to_eye, (ew_vec3){(pixel.u - 0.5f * camera->width) / camera->focal,
                                   (0.5f * camera->height - pixel.v) / camera->focal});
    ew_vec3 from = camera->ortho ? ew_add(camera->eye, aside) : camera->eye;
    ew_vec3 along = camera->ortho ? camera->direction : ew_add(camera->direction, aside);
    from = ew_transform_vector(&stage->upright, from);
    along = ew_transform_vector(&stage->upright, along);
    if (!(along.y < 0))
        return (ground_hit){0};
    ew_vec3 at = ew_add(from, ew_scale(along, (stage->ground - from.y) / along.y));
    const ew_box *box = &ground->model;
    float distance = ew_length((ew_vec3){ew_max(ew_max(box->min.x - at.x, at.x - box->max.x), 0),
                                         ew_max(ew_max(box->min.z - at.z, at.z - box->max.z), 0)});
    if (!(distance < ground->reach))
        return (ground_hit){0};
    return (ground_hit){at.x, at.z, distance,
                        smooth_step(1 - distance / ground->reach) * picture_fade(camera, pixel) *
                            smooth_step(-along.y / (GRAZING_SINE * ew_length(along)))};
}

static float light_left(float sky, float key, ew_uv contact, float strength)
{
    float stopped =
        SKY_SHARE * (1 - (1 - sky) * contact.u) + KEY_SHARE * (1 - (1 - key) * contact.v);
    return 1 - ew_max(strength * stopped - FAINTEST, 0);
}

void ew_ground_shade(ew_vec3 left[EW_GROUND_BATCH], const ew_ground *ground, const ew_uv *pixels,
                     size_t count)
{
    const ew_stage *stage = &ground->lights->stage;
    ground_hit hits[EW_GROUND_BATCH];
    ew_receiver near[EW_GROUND_BATCH] = {0};
    ew_exposure found[EW_GROUND_BATCH];
    size_t near_count = 0;
    float contact_reach = CONTACT_REACH * ground->texel;
    for (size_t i = 0; i < count; i++) {
        hits[i] = ground->texels ? hit_ground(ground, pixels[i]) : (ground_hit){0};
        if (hits[i].strength > 0 && hits[i].distance < contact_reach)
            near[near_count++] = receiver_at(stage, hits[i].x, hits[i].z);
    }
    EW_DISPATCH(ew_expose)
    (found, ground->lights, near, near_count, (ew_exposure_query){1, stage->tier_count});
    const ew_exposure *next = found;
    for (size_t i = 0; i < count; i++) {
        left[i] = (ew_vec3){1, 1, 1};
        if (!(hits[i].strength > 0))
            continue;
        ew_uv contact = {1, 1};
        if (hits[i].distance < contact_reach) {
            contact = (ew_uv){next->sky.x, next->key.x};
            next++;
        }
        ew_ground_texel far = filter_grid(ground, hits[i].x, hits[i].z);
        left[i] = (ew_vec3){light_left(far.sky.x, far.key.x, contact, hits[i].strength),
                            light_left(far.sky.y, far.key.y, contact, hits[i].strength),
                            light_left(far.sky.z, far.key.z, contact, hits[i].strength)};
    }
}

/* ---- Over the background ---- */

/* The sRGB level of that share of white, from 0 to 1. */
static float level_of(float light)
{
    float root = sqrtf(sqrtf(light));
    return ew_min(EW_SRGB_ABOVE_KNEE(root) / 255, 1);
}

/* Viewers blend a picture's alpha in sRGB. So on a clear background, the shadow is the clearest
 * colour that looks right when it is blended over white in that way. */
ew_linear_rgba ew_ground_color(ew_vec3 left, ew_rgba background)
{
    const float *table = ew_srgb_table();
    if (background.a == 255)
        return (ew_linear_rgba){left.x * table[background.r], left.y * table[background.g],
                                left.z * table[background.b], 1};
    if (left.x == left.y && left.x == left.z)
        return (ew_linear_rgba){.a = 1 - level_of(left.x)};
    ew_vec3 levels = {level_of(left.x), level_of(left.y), level_of(left.z)};
    float least = ew_min(ew_min(levels.x, levels.y), levels.z), alpha = 1 - least;
    float scale = 255 / ew_max(alpha, 1e-6f);
    return ew_premultiplied((ew_linear_rgba){table[(int)((levels.x - least) * scale + 0.5f)],
                                             table[(int)((levels.y - least) * scale + 0.5f)],
                                             table[(int)((levels.z - least) * scale + 0.5f)],
                                             alpha});
}
