/* Chooses a view from extended Gaussian images, which are histograms of normals: of a part's print,
 * of its faces that have a fixed colour, and of its whole surface. A print is known by the borders
 * between its colours that lie on a smooth surface, so a tyre or a hand in a colour of its own is
 * none. */
#include "scene/auto_view.h"

#include "scene/builder.h"
#include "scene/camera.h"
#include "scene/color.h"

/* A group with more is no printed part, and is not flat either. */
#define MOST_INSTANCES 4096
#define MOST_SAMPLED_TRIANGLES 8192 /* of a mesh, for its surface */

#define CELLS 5 /* along each axis of the cube that holds the normals */

#define SHORTEST_PRINT 0.25f /* its borders, as a share of the part's diagonal */
#define LEAST_ONE_SIDED 0.7f /* the share of a patch of paint that faces one way */
#define TEXTURE_DETAIL_LDU 4 /* a texture counts as a print with borders so far apart */
#define THICKEST_SHEET_LDU 1

/* The usual view is bad if it shows less than this share of what the best one does. */
#define LEAST_SHOWN 0.3f

/* Each cell holds a sum of weights times normals, in the space of the front view. */
typedef struct {
    ew_vec3 cells[CELLS * CELLS * CELLS];
} gaussian_image;

typedef struct {
    gaussian_image print, paint, surface;
    float painted_area, area;
    ew_vec3 centre;
    uint32_t parts;
    ew_arena *scratch;
} survey;

/* ---- The survey ---- */

static int cell_along(float component)
{
    return (int)ew_min(ew_max((component + 1) * CELLS / 2, 0), CELLS - 1);
}

static void add_normal(gaussian_image *image, ew_vec3 normal, float weight)
{
    ew_vec3 *cell = &image->cells[(cell_along(normal.x) * CELLS + cell_along(normal.y)) * CELLS +
                                  cell_along(normal.z)];
    *cell = ew_add(*cell, ew_scale(normal, weight));
}

/* Twice the area in length. Where the winding says nothing, a face is taken to look away from the
 * centre, or on a flat thing up and to the front. */
static ew_vec3 outward_normal(const survey *found, const ew_visit *at, const ew_run *run,
                              uint32_t triangle)
{
    const ew_vec3 *points = at->mesh->positions;
    const uint32_t *v = at->mesh->triangles[triangle].vertex;
    const ew_affine *matrix = &at->instance.matrix;
    ew_vec3 normal =
        ew_transform_vector(matrix, ew_area_normal(points[v[0]], points[v[1]], points[v[2]]));
    if (!(run->material.flags & EW_TWO_SIDED))
        return normal;
    ew_vec3 away = ew_sub(ew_transform(matrix, points[v[0]]), found->centre);
    bool is_inward = ew_dot(normal, ew_add(away, (ew_vec3){0.01f, 0.02f, 0.02f})) < 0;
    return is_inward ? ew_scale(normal, -1) : normal;
}

/* Electric contacts and magnets are set into a face, but are no print. */
static bool is_inlay(ew_color color)
{
    return color.code >= 493 && color.code <= 496;
}

static void survey_surface(survey *found, const ew_visit *at)
{
    const ew_mesh *mesh = at->mesh;
    uint32_t stride = (mesh->triangle_count / MOST_SAMPLED_TRIANGLES) | 1;
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        bool is_painted =
            run->material.color.source == EW_COLOR_FIXED && !is_inlay(run->material.color);
        for (uint32_t i = 0; i < run->triangles.count; i += stride) {
            ew_vec3 normal = outward_normal(found, at, run, run->triangles.first + i);
            float area = ew_length(normal) * (float)stride;
            add_normal(&found->surface, ew_unit(normal), area);
            found->area += area;
            if (is_painted) {
                add_normal(&found->paint, ew_unit(normal), area);
                found->painted_area += area;
            }
        }
    }
}

/* Marks the vertices that faces of two colours share, which they do only where they are smooth. */
static ew_status find_borders(bool **result, const ew_mesh *mesh, ew_arena *arena)
{
    uint32_t *codes;
    bool *on_border;
    EW_NEW_NONE(codes, arena, mesh->vertex_count);
    EW_NEW_ZEROED(on_border, arena, mesh->vertex_count);
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        ew_color color = run->material.color;
        const ew_triangle *triangles = mesh->triangles + run->triangles.first;
        for (uint32_t i = 0; i < run->triangles.count && !is_inlay(color); i++)
            for (int k = 0; k < 3; k++) {
                uint32_t v = triangles[i].vertex[k];
                on_border[v] |= codes[v] != EW_NONE && codes[v] != color.code;
                codes[v] = color.code;
            }
    }
    *result = on_border;
    return EW_OK;
}

static float border_length(const ew_mesh *mesh, const bool *on_border, const uint32_t v[3])
{
    float length = 0;
    for (int k = 0; k < 3; k++)
        if (on_border[v[k]] && on_border[v[(k + 1) % 3]])
            length += ew_length(ew_sub(mesh->positions[v[k]], mesh->positions[v[(k + 1) % 3]]));
    return length;
}

static bool meets_image(const ew_mesh *mesh, const uint32_t v[3])
{
    ew_box box = EW_EMPTY_BOX;
    for (int k = 0; k < 3; k++)
        box = ew_box_add(box, (ew_vec3){mesh->uvs[v[k]].u, mesh->uvs[v[k]].v, 0});
    return box.max.x > 0 && box.min.x < 1 && box.max.y > 0 && box.min.y < 1;
}

static ew_status survey_print(survey *found, const ew_visit *at)
{
    const ew_mesh *mesh = at->mesh;
    bool *on_border;
    EW_TRY(find_borders(&on_border, mesh, found->scratch));
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        for (uint32_t i = 0; i < run->triangles.count; i++) {
            const uint32_t *v = mesh->triangles[run->triangles.first + i].vertex;
            float weight = border_length(mesh, on_border, v);
            bool is_textured = run->material.texture != EW_NONE && meets_image(mesh, v);
            if (!(weight > 0) && !is_textured)
                continue;
            ew_vec3 normal = outward_normal(found, at, run, run->triangles.first + i);
            weight += is_textured ? ew_length(normal) / TEXTURE_DETAIL_LDU : 0;
            add_normal(&found->print, ew_unit(normal), weight);
        }
    return EW_OK;
}

static ew_status count_mesh(void *context, const ew_visit *at)
{
    ((survey *)context)->parts = at->instance.part + 1;
    return at->index < MOST_INSTANCES ? EW_OK : EW_OVER_LIMIT;
}

static bool is_one_brick(const survey *found, const ew_model *model)
{
    return found->parts == 1 && model->flags & EW_FROM_LDRAW;
}

static ew_status survey_mesh(void *context, const ew_visit *at)
{
    survey *found = context;
    survey_surface(found, at);
    if (!is_one_brick(found, at->model))
        return EW_OK;
    ew_mark mark = ew_arena_mark(found->scratch);
    ew_status status = survey_print(found, at);
    ew_arena_rewind(found->scratch, mark);
    return status;
}

/* ---- The choice ---- */

typedef struct {
    ew_vec3 normal; /* the mean */
    float weight;
    float flatness; /* 1 for a plane */
} lobe;

/* What of an image lies within some 70 degrees of a direction. */
static lobe lobe_about(const gaussian_image *image, ew_vec3 direction)
{
    ew_vec3 sum = {0};
    float lengths = 0;
    for (size_t i = 0; i < EW_COUNT(image->cells); i++) {
        float length = ew_length(image->cells[i]);
        if (ew_dot(image->cells[i], direction) > 0.35f * length) {
            sum = ew_add(sum, image->cells[i]);
            lengths += length;
        }
    }
    return (lobe){ew_unit(sum), ew_dot(sum, direction), lengths > 0 ? ew_length(sum) / lengths : 0};
}

/* The area that both sides of all faces project along a direction. */
static float projected_area(const gaussian_image *surface, ew_vec3 direction)
{
    float area = 0;
    for (size_t i = 0; i < EW_COUNT(surface->cells); i++)
        area += fabsf(ew_dot(surface->cells[i], direction));
    return area;
}

/* Parts are authored with their main side to the front or the top. A face has less detail than the
 * hair behind it, so another side must have far more to win. A sword is best seen where it is wide.
 */
static lobe main_lobe(const gaussian_image *image, const gaussian_image *surface)
{
    static const struct {
        ew_vec3 direction;
        float prior;
    } sides[] = {{{0, 0, 1}, 1},     {{0, 1, 0}, 0.8f},   {{1, 0, 0}, 0.35f},
                 {{-1, 0, 0}, 0.3f}, {{0, 0, -1}, 0.12f}, {{0, -1, 0}, 0.12f}};
    lobe best = {0};
    float best_score = 0;
    for (size_t i = 0; i < EW_COUNT(sides); i++) {
        lobe next = lobe_about(image, sides[i].direction);
        float score = next.weight * sides[i].prior * projected_area(surface, sides[i].direction);
        if (score > best_score) {
            best = next;
            best_score = score;
        }
    }
    return best;
}

/* In whole degrees, so that no rounding in libm moves a camera. */
static float degrees_of(double y, double x)
{
    return (float)round(atan2(y, x) / EW_RADIANS(1));
}

/* A sheet is seen square on. A solid is turned a little, to show two more sides. */
static ew_aspect facing(lobe print, bool is_sheet)
{
    ew_vec3 n = print.normal;
    float latitude = degrees_of(n.y, hypot(n.x, n.z)), longitude = degrees_of(n.x, n.z);
    bool is_level = fabsf(latitude) > 72, is_flat = print.flatness > 0.97f;
    float side = is_level ? 0 : 90 * roundf(longitude / 90);
    if (is_sheet && is_flat)
        return (ew_aspect){latitude, is_level ? 0 : longitude, EW_IDENTITY};
    /* What curves round a flank, as on a head or a helmet, goes with a face in front. */
    if (!is_level && !is_flat && fabsf(side) == 90)
        longitude = copysignf(75, side);
    else if (is_level || fabsf(longitude - side) < (is_flat ? 5 : 30))
        longitude = side;
    float turn = is_flat && !is_level ? 25 : 18;
    bool is_on_right = longitude > 20 && longitude < 135; /* each flank is turned to the front */
    return (ew_aspect){roundf(18 + latitude * (latitude > 0 ? 0.45f : 0.85f)),
                       longitude + (is_on_right ? -turn : turn), EW_IDENTITY};
}

/* Gives the direction in which a thing is widest, if from `usual` it is all but edge-on. */
static bool is_edge_on(ew_vec3 *widest, const gaussian_image *surface, ew_vec3 usual)
{
    float most = 0;
    for (size_t i = 0; i < EW_COUNT(surface->cells); i++) {
        ew_vec3 normal = ew_unit(surface->cells[i]);
        float area = ew_length(normal) > 0 ? projected_area(surface, normal) : 0;
        area *= normal.y + normal.z > 0 ? 1.01f : 1; /* of two sides, the front or the top */
        if (area > most) {
            most = area;
            *widest = normal;
        }
    }
    return projected_area(surface, usual) < LEAST_SHOWN * most;
}

static bool is_sheet(ew_box box)
{
    ew_vec3 size = ew_sub(box.max, box.min);
    return ew_min(ew_min(size.x, size.y), size.z) <= THICKEST_SHEET_LDU;
}

/* Leaves the aspect as it is, unless there is a reason. */
static void choose(ew_aspect *aspect, const survey *found, const ew_model *model, uint32_t group)
{
    static const ew_vec3 usual = {0.6124f, 0.5f, 0.6124f};
    bool is_brick = is_one_brick(found, model);
    bool is_sticker = is_brick && !strcmp(model->category, "Sticker");
    bool is_thin = is_brick && is_sheet(model->groups[group].bounds);
    lobe print = main_lobe(&found->print, &found->surface);
    lobe paint = main_lobe(&found->paint, &found->surface);
    ew_vec3 widest = usual;
    if (print.weight > SHORTEST_PRINT * ew_box_diagonal(model->groups[group].bounds))
        *aspect = facing(print, is_thin);
    else if (is_brick && paint.weight > LEAST_ONE_SIDED * found->painted_area &&
             found->painted_area < found->area)
        *aspect = facing(paint, is_thin); /* a print of one colour, which shares no vertex */
    else if (is_sticker && found->area > 0)
        *aspect = facing(main_lobe(&found->surface, &found->surface), is_thin);
    else if (is_edge_on(&widest, &found->surface, usual))
        *aspect = facing((lobe){widest, .flatness = 1}, false);
}

/* The rotation nearest to the !PREVIEW that shows the same side, the same way up. So one that
 * mirrors still gives a print that reads. */
static bool find_preview(ew_affine *rotation, const ew_model *model, const ew_affine *front)
{
    ew_section section = EW_SECTION(model, EW_TAG_PREVIEW, ew_affine);
    if (section.count != 1)
        return false;
    ew_affine placed = ew_affine_multiply(front, section.items);
    ew_vec3 to_eye = ew_unit(ew_affine_row(&placed, 2));
    ew_vec3 right = ew_unit(ew_cross(ew_affine_row(&placed, 1), to_eye));
    if (!(ew_length(right) > 0.5f))
        return false;
    ew_affine seen = ew_affine_of_rows(right, ew_cross(to_eye, right), to_eye);
    ew_affine back = ew_affine_inverse(front);
    *rotation = ew_affine_multiply(&back, &seen);
    return true;
}

ew_status ew_choose_aspect(ew_aspect *aspect, const ew_model *model, uint32_t group,
                           ew_arena *scratch)
{
    ew_view usual = ew_view_default();
    ew_affine front = ew_front_view(model->up);
    *aspect = (ew_aspect){usual.latitude, usual.longitude, EW_IDENTITY};
    if (group + 1 == model->group_count && find_preview(&aspect->rotation, model, &front))
        return EW_OK;
    survey found = {.centre = ew_transform(&front, ew_box_centre(model->groups[group].bounds)),
                    .scratch = scratch};
    ew_selection all = {group, EW_NONE, ew_color_default()};
    if (ew_visit_instances(model, &all, &front, &(ew_visitor){&found, count_mesh}) != EW_OK)
        return EW_OK;
    EW_TRY(ew_visit_instances(model, &all, &front, &(ew_visitor){&found, survey_mesh}));
    choose(aspect, &found, model, group);
    return EW_OK;
}

ew_status ew_settle_direction(ew_view *view, const ew_model *model, uint32_t group,
                              ew_arena *scratch)
{
    ew_aspect aspect;
    ew_affine front = ew_front_view(model->up);
    if (!view->auto_direction || view->camera || view->free_camera ||
        (group + 1 == model->group_count && find_preview(&aspect.rotation, model, &front)))
        return EW_OK;
    EW_TRY(ew_choose_aspect(&aspect, model, group, scratch));
    view->latitude = aspect.latitude;
    view->longitude = aspect.longitude;
    view->auto_direction = false;
    return EW_OK;
}

ew_status ew_model_inherit_preview(ew_model *model, const ew_model *source)
{
    ew_section section = EW_SECTION(source, EW_TAG_PREVIEW, ew_affine);
    if (section.count != 1)
        return EW_OK;
    ew_affine *copy;
    EW_NEW_COPY(copy, ew_model_arena(model), section.items, 1);
    return EW_PUT_SECTION(model, EW_TAG_PREVIEW, copy, 1, ew_model_arena(model));
}
