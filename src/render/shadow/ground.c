/* The ground is bare, so the steps between the shadows of single maps would show on it. Its shadow
 * is therefore worked out on a grid, apart for low and for high blockers, and each part is blurred
 * by about as far as those steps are apart. One more map, from below, darkens it where the model
 * all but touches it. */
#include "render/shadow/ground.h"

#include "scene/camera.h"

/* How much of the ground's light each gives. */
#define SKY_SHARE 0.68f
#define KEY_SHARE 0.26f

/* As shares of the model's height. */
#define HIGH_BLOCKER 0.2f
#define LOW_BLUR 0.012f
#define HIGH_BLUR 0.05f
#define REACH_OF_HEIGHT 0.9f

/* As shares of its diagonal. */
#define REACH_OF_SIZE 0.08f
#define CONTACT_HEIGHT 0.02f
#define CONTACT_BLUR 0.004f
#define FINEST_CAST (1.0f / 100)
#define FINEST_CONTACT (1.0f / 400)

#define CONTACT_STRENGTH 0.6f
#define BLUR_PASSES 3

static ew_vec3 on_ground(const ew_stage *stage, const ew_ground_grid *grid, int32_t column,
                         int32_t row)
{
    return ew_transposed_times(&stage->upright,
                               (ew_vec3){grid->start.u + column * grid->texel, stage->ground,
                                         grid->start.v + row * grid->texel});
}

static size_t size_of(const ew_ground_grid *grid)
{
    return (size_t)grid->columns * (size_t)grid->rows;
}

/* It reaches so far beyond the model. */
static ew_status make_grid(ew_ground_grid *grid, ew_box model, float reach, float texel,
                           ew_arena *arena)
{
    ew_vec3 size = ew_sub(model.max, model.min);
    *grid = (ew_ground_grid){NULL,
                             (int32_t)((size.x + 2 * reach) / texel) + 4,
                             (int32_t)((size.z + 2 * reach) / texel) + 4,
                             {model.min.x - reach - texel, model.min.z - reach - texel},
                             texel};
    EW_NEW(grid->texels, arena, size_of(grid));
    return EW_OK;
}

/* A box filter along the rows, whose result is transposed. Beyond them there is no shadow. */
static void blur_rows(ew_f32x4 *out, const ew_f32x4 *in, int32_t columns, int32_t rows,
                      float radius)
{
    int32_t whole = (int32_t)radius;
    float rest = radius - whole, share = 1 / (2 * radius + 1);
    const ew_f32x4 none = {0};
    for (int32_t y = 0; y < rows; y++, in += columns) {
        ew_f32x4 sum = none;
        for (int32_t x = -whole - 1; x < columns; x++) {
            ew_f32x4 next = x + whole + 1 < columns ? in[x + whole + 1] : none;
            ew_f32x4 last = x > whole ? in[x - whole - 1] : none;
            sum -= last;
            if (x >= 0)
                out[(size_t)x * rows + y] = (sum + rest * (next + last)) * share;
            sum += next;
        }
    }
}

/* About a Gaussian of that deviation. */
static ew_status blur(const ew_ground_grid *grid, float radius, ew_arena *arena)
{
    ew_f32x4 *spare;
    EW_NEW(spare, arena, size_of(grid));
    for (int pass = 0; pass < BLUR_PASSES; pass++) {
        blur_rows(spare, grid->texels, grid->columns, grid->rows, radius / grid->texel);
        blur_rows(grid->texels, spare, grid->rows, grid->columns, radius / grid->texel);
    }
    return EW_OK;
}

/* ---- The shadow of the lights ---- */

typedef struct {
    const ew_lights *lights;
    const ew_ground_grid *grid;
    float least_height;
} casting;

static ew_status cast_on_texels(void *context, size_t first, size_t end)
{
    const casting *at = context;
    const ew_stage *stage = &at->lights->stage;
    ew_vec3 up = ew_affine_row(&stage->upright, 1);
    ew_receiver points[EW_EXPOSURE_BATCH] = {0};
    ew_exposure found[EW_EXPOSURE_BATCH];
    int32_t columns = at->grid->columns;
    for (size_t i = first; i < end; i++)
        points[i - first] = (ew_receiver){
            on_ground(stage, at->grid, (int32_t)i % columns, (int32_t)i / columns), up, up};
    ew_exposure_query query = {0, 1, at->least_height, true};
    EW_DISPATCH(ew_expose)(found, at->lights, points, end - first, query);
    for (size_t i = 0; i < end - first; i++)
        at->grid->texels[first + i] =
            SKY_SHARE * (1 - found[i].sky) + KEY_SHARE * (1 - found[i].key);
    return EW_OK;
}

static ew_status cast_above(ew_ground_grid *grid, const ew_ground *ground, const ew_lights *lights,
                            float height, ew_arena *arena)
{
    const ew_tier_plan *plan = lights->stage.tiers;
    float texel = ew_max(plan->texel, FINEST_CAST * 2 * plan->region.radius);
    EW_TRY(make_grid(grid, ground->model, ground->reach, texel, arena));
    return ew_run_stretches(cast_on_texels, &(casting){lights, grid, height}, size_of(grid),
                            EW_EXPOSURE_BATCH, lights->stage.casters.scene->threads);
}

static ew_status cast_shadow(ew_ground *ground, const ew_lights *lights, ew_arena *arena)
{
    float height = ground->model.max.y - ground->stage->ground;
    ew_ground_grid *all = &ground->cast, high;
    EW_TRY(cast_above(all, ground, lights, 0, arena));
    EW_TRY(cast_above(&high, ground, lights, HIGH_BLOCKER * height, arena));
    for (size_t i = 0; i < size_of(all); i++)
        all->texels[i] -= high.texels[i];
    EW_TRY(blur(all, ew_max(LOW_BLUR * height, all->texel / 2), arena));
    EW_TRY(blur(&high, HIGH_BLUR * height, arena));
    for (size_t i = 0; i < size_of(all); i++)
        all->texels[i] += high.texels[i];
    return EW_OK;
}

/* ---- Contact ---- */

/* From 1 where a texel of the map from below touches the ground, to 0 at `range` texels above. */
static float closeness(const ew_depth_map *map, int32_t column, int32_t row, float ground,
                       float range)
{
    if (column < 0 || row < 0 || column >= map->columns || row >= map->rows)
        return 0;
    uint16_t height = map->heights[(size_t)row * map->columns + column];
    float share = height ? ew_max(1 - (ground - height * map->height_step) / range, 0) : 0;
    return share * share;
}

static float closeness_at(const ew_depth_map *map, ew_vec3 point, float range)
{
    ew_vec3 place = ew_transform(&map->to_map, point);
    float left = floorf(place.x), top = floorf(place.y), sum = 0;
    for (int k = 0; k < 4; k++)
        sum += closeness(map, (int32_t)left + k % 2, (int32_t)top + k / 2, place.z, range) *
               (k % 2 ? place.x - left : 1 + left - place.x) *
               (k / 2 ? place.y - top : 1 + top - place.y);
    return sum;
}

static ew_status find_contact(ew_ground *ground, const ew_lights *lights, ew_arena *arena)
{
    const ew_stage *stage = ground->stage;
    const ew_map_region *whole = &stage->tiers->region;
    float size = 2 * whole->radius, texel = ew_max(stage->tiers[1].texel, FINEST_CONTACT * size);
    ew_depth_map map =
        ew_depth_map_over(whole, ew_scale(ew_affine_row(&stage->upright, 1), -1), texel);
    EW_NEW(map.heights, arena, ew_depth_map_size(&map));
    EW_TRY(ew_depth_map_rasterise(&map, NULL, &stage->casters, lights->canvases[0]));
    ew_ground_grid *grid = &ground->contact;
    float radius = CONTACT_BLUR * size;
    EW_TRY(make_grid(grid, ground->model, BLUR_PASSES * (radius + texel) + texel, texel, arena));
    for (int32_t row = 0; row < grid->rows; row++)
        for (int32_t column = 0; column < grid->columns; column++)
            grid->texels[(size_t)row * grid->columns + column] =
                (ew_f32x4){0} + CONTACT_STRENGTH * closeness_at(&map,
                                                                on_ground(stage, grid, column, row),
                                                                CONTACT_HEIGHT * size / texel);
    return blur(grid, radius, arena);
}

ew_status ew_ground_make(ew_ground *ground, const ew_lights *lights, ew_arena *arena)
{
    const ew_stage *stage = &lights->stage;
    *ground =
        (ew_ground){stage, .model = ew_box_transform(&stage->upright, stage->tiers->region.box)};
    ew_vec3 up = ew_affine_row(&stage->upright, 1);
    if (!(ew_dot(ew_toward_eye(&stage->camera, ew_scale(up, stage->ground)), up) > 0))
        return EW_OK;
    ew_vec3 size = ew_sub(ground->model.max, ground->model.min);
    ground->reach = REACH_OF_HEIGHT * size.y + REACH_OF_SIZE * ew_length(size);
    EW_TRY(cast_shadow(ground, lights, arena));
    return find_contact(ground, lights, arena);
}

/* ---- Looking it up ---- */

/* By a quadratic B-spline, since the creases of a linear one would show. */
static inline ew_f32x4 filter(const ew_ground_grid *grid, ew_uv place)
{
    float x = (place.u - grid->start.u) / grid->texel + 0.5f;
    float y = (place.v - grid->start.v) / grid->texel + 0.5f;
    ew_f32x4 sum = {0};
    if (!(x >= 1 && y >= 1 && x < grid->columns - 1 && y < grid->rows - 1))
        return sum;
    int32_t column = (int32_t)x, row = (int32_t)y;
    ew_f32x4 ends = {1 + column - x, x - column, 1 + row - y, y - row};
    ends *= 0.5f * ends;
    const float down[] = {ends[2], 1 - ends[2] - ends[3], ends[3]};
    for (int k = 0; k < 3; k++) {
        const ew_f32x4 *at = &grid->texels[(size_t)(row + k - 1) * grid->columns + column];
        sum += down[k] * (at[-1] * ends[0] + at[0] * (1 - ends[0] - ends[1]) + at[1] * ends[1]);
    }
    return sum;
}

ew_f32x4 ew_ground_shadow(const ew_ground *ground, ew_uv place)
{
    const ew_box *box = &ground->model;
    float across = ew_max(ew_max(box->min.x - place.u, place.u - box->max.x), 0);
    float along = ew_max(ew_max(box->min.z - place.v, place.v - box->max.z), 0);
    float nearness = 1 - sqrtf(across * across + along * along) / ground->reach;
    if (!(nearness > 0))
        return (ew_f32x4){0};
    return filter(&ground->cast, place) * ew_smooth_step(nearness) +
           filter(&ground->contact, place);
}
