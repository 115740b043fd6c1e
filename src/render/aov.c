/* Arbitrary output variables, from a visibility buffer of one sample a pixel. Transparent layers
 * are peeled only where all in front was wholly clear. The back end says which triangle shows, and
 * its depth is then found by ray-plane intersection, which is exact whatever the depth buffer. */
#include "base/double3.h"
#include "render/renderer.h"
#include "scene/camera.h"

#include <stdlib.h>

/* A triangle's plane in the eye's space, where normal . p = offset. */
typedef struct {
    ew_double3 normal;
    double offset, nearest, furthest;
    uint32_t id;
} surface;

typedef struct {
    ew_aovs *aovs;
    const ew_tile *tile;
    uint8_t is_open[EW_PLANE_SIZE]; /* nothing has been found there yet */
    ew_linear_rgba shaded[EW_PIXEL_GROUP * EW_TILE_SIDE];
} tile_work;

static ew_double3 transform(const ew_affine *matrix, ew_double3 point)
{
    return d3_add(d3_transform_vector(matrix, point), d3_of(ew_affine_column(matrix, 3)));
}

static surface surface_of(const ew_visibility_buffer *buffer, int32_t face)
{
    const ew_visible_set *visible = buffer->job.visible;
    const ew_raster_scene *scene = visible->raster_scene;
    const ew_instance *instance = &scene->list.items[ew_face_draw(buffer, face)->instance];
    const ew_mesh *mesh = &scene->model->meshes[instance->mesh];
    const uint32_t *vertex = mesh->triangles[buffer->triangles.items[face - 1]].vertex;
    ew_double3 at[3];
    for (int k = 0; k < 3; k++)
        at[k] = transform(&visible->to_eye,
                          transform(&instance->matrix, d3_of(mesh->positions[vertex[k]])));
    ew_double3 normal = d3_cross(d3_sub(at[1], at[0]), d3_sub(at[2], at[0]));
    return (surface){normal, d3_dot(normal, at[0]), -d_max(d_max(at[0].z, at[1].z), at[2].z),
                     -d_min(d_min(at[0].z, at[1].z), at[2].z), instance->part + 1};
}

/* The ray may just miss a triangle that is nearly edge-on, so the depth is held within its own. */
static float depth_at(const surface *face, const ew_camera *camera, int32_t x, int32_t y)
{
    double aside = (face->normal.x * (x + 0.5 - camera->width / 2.0) +
                    face->normal.y * (camera->height / 2.0 - y - 0.5)) /
                   camera->focal;
    double depth = camera->ortho ? (aside - face->offset) / face->normal.z
                                 : face->offset / (aside - face->normal.z);
    return (float)d_min(d_max(depth, d_max(face->nearest, camera->near)), face->furthest);
}

/* Takes the faces in a band of a layer that are not clear, where nothing has been found. Returns
 * whether any of those was clear. */
static bool take_band(tile_work *work, const ew_layer *layer, ew_rect band)
{
    const ew_visibility_buffer *buffer = &layer->buffer;
    const ew_aovs *aovs = work->aovs;
    const ew_camera *camera = &work->tile->visible->viewport->camera;
    ew_rect rect = work->tile->rect;
    bool is_shaded = aovs->normals || buffer->job.kind != EW_LAYER_OPAQUE, has_clear = false;
    if (is_shaded)
        ew_layer_shade_samples(work->shaded, layer, band);
    int32_t last_face = 0;
    surface last = {0};
    for (int32_t y = band.top, in_band = 0; y < band.bottom; y++)
        for (int32_t x = band.left; x < band.right; x++, in_band++) {
            int32_t sample = EW_SAMPLE_INDEX(x, y), face = buffer->faces[sample];
            if (!face || !work->is_open[sample])
                continue;
            ew_linear_rgba shade = is_shaded ? work->shaded[in_band] : (ew_linear_rgba){.a = 1};
            if (!(shade.a > 0)) {
                has_clear = true;
                continue;
            }
            work->is_open[sample] = false;
            if (face != last_face)
                last = surface_of(buffer, last_face = face);
            size_t pixel = (size_t)(rect.top + y) * aovs->width + (size_t)(rect.left + x);
            if (aovs->depths)
                aovs->depths[pixel] = depth_at(&last, camera, rect.left + x, rect.top + y);
            if (aovs->normals)
                aovs->normals[pixel] = ew_unit((ew_vec3){shade.r, shade.g, shade.b});
            if (aovs->ids)
                aovs->ids[pixel] = last.id;
        }
    return has_clear;
}

/* The shader works on whole pixel groups, so a band is as high as one. */
static bool take_layer(tile_work *work, const ew_layer *layer)
{
    ew_rect window = layer->buffer.job.window;
    bool has_clear = false;
    for (int32_t top = window.top - window.top % EW_PIXEL_GROUP;
         top < window.bottom && !layer->buffer.is_empty; top += EW_PIXEL_GROUP) {
        ew_rect band = {window.left, top, window.right, top + EW_PIXEL_GROUP};
        has_clear |= take_band(work, layer, ew_rect_intersect(band, window));
    }
    return has_clear;
}

static ew_status take_layers(tile_work *work, ew_error *error)
{
    const ew_tile *tile = work->tile;
    ew_fill_job job = ew_tile_opaque_job(tile);
    EW_TRY(ew_layer_fill(tile->opaque, tile->rasteriser, &job, error));
    job.kind = EW_LAYER_TRANSPARENT;
    job.opaque = &tile->opaque->buffer;
    job.window = ew_rect_intersect(job.window, job.opaque->transparent);
    for (bool goes_on = !ew_rect_is_empty(job.window); goes_on;) {
        ew_layer *layer = tile->spare[job.front == &tile->spare[0]->buffer];
        EW_TRY(ew_layer_fill(layer, tile->rasteriser, &job, error));
        goes_on = take_layer(work, layer);
        job.front = &layer->buffer;
        job.mask = work->is_open;
    }
    take_layer(work, tile->opaque);
    return EW_OK;
}

static ew_status render_tile(void *aovs, const ew_tile *tile, ew_error *error)
{
    tile_work *work;
    EW_ALLOCATED(work, malloc(sizeof *work));
    work->aovs = aovs;
    work->tile = tile;
    memset(work->is_open, true, sizeof work->is_open);
    ew_status status = take_layers(work, error);
    free(work);
    return status;
}

static ew_status allocate(ew_aovs *aovs, uint32_t kinds)
{
    size_t count = (size_t)aovs->width * aovs->height;
    if (kinds & EW_AOV_DEPTH)
        EW_ALLOCATED(aovs->depths, calloc(count, sizeof *aovs->depths));
    if (kinds & EW_AOV_NORMAL)
        EW_ALLOCATED(aovs->normals, calloc(count, sizeof *aovs->normals));
    if (kinds & EW_AOV_ID)
        EW_ALLOCATED(aovs->ids, calloc(count, sizeof *aovs->ids));
    return EW_OK;
}

ew_status ew_render_aovs(ew_aovs *aovs, ew_renderer *renderer, const ew_camera *camera,
                         const ew_selection *selection, const ew_render_style *style,
                         uint32_t kinds, ew_error *error)
{
    EW_TRY(ew_check_style(style, error));
    EW_TRY(ew_check_image_size(camera->width, camera->height, error));
    if (kinds & ~(uint32_t)(EW_AOV_DEPTH | EW_AOV_NORMAL | EW_AOV_ID))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "there is no such kind of AOV");
    ew_render_style plain = {.shading = style->shading == EW_SHADING_FLAT ? EW_SHADING_FLAT
                                                                          : EW_SHADING_SMOOTH,
                             .samples = 1,
                             .no_lines = true,
                             .two_sided = style->two_sided};
    ew_raster_view view = ew_raster_view_default();
    view.shows_normals = true;
    ew_aovs made = {.width = camera->width, .height = camera->height};
    ew_status status = allocate(&made, kinds);
    if (status == EW_OK)
        status =
            ew_render_tiles(renderer, camera, selection, &plain, &view, render_tile, &made, error);
    if (status == EW_OK)
        *aovs = made;
    else
        ew_aovs_free(&made);
    return status;
}

void ew_aovs_free(ew_aovs *aovs)
{
    if (!aovs)
        return;
    free(aovs->depths);
    free(aovs->normals);
    free(aovs->ids);
    *aovs = (ew_aovs){0};
}
