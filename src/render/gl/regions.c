/* A readback stalls a GPU, and each tile would send the same instances again. So a region, which is
 * a band of whole tiles, is drawn once and read into a pixel buffer, which stays mapped while
 * threads convert their tiles from it. When memory runs short, the region that was least recently
 * used is dropped for good, and a tile that still wants it is drawn by itself. */
#include "render/gl/regions.h"

#include "render/shade/composite.h"

/* Beyond this side, floats in clip space are too coarse for a fraction of a sample. */
#define WIDEST_REGION 8192

/* For each sample of a region: its opaque layer and four transparent ones, or other regions. */
#define KEPT_BYTES 48

typedef struct {
    ew_layer_kind kind;
    uint32_t slice, peels;
    GLuint buffer;
    size_t bytes;
    ew_gl_planes planes;
} kept_layer;

struct ew_gl_region {
    EW_LIST(kept_layer) layers;
    atomic_uint readers;
    uint64_t last_use;
    bool is_dropped;
};

static void drop(ew_gl_regions *regions, const ew_gl *gl, ew_gl_region *region)
{
    for (size_t i = 0; i < region->layers.count; i++) {
        gl->DeleteBuffers(1, &region->layers.items[i].buffer);
        regions->bytes -= region->layers.items[i].bytes;
    }
    region->layers.count = 0;
    region->is_dropped = true;
}

static int32_t divide_up(int32_t a, int32_t b)
{
    return (a + b - 1) / b;
}

/* The size of the fewest equal pieces of a length that are each at most so long. */
static int32_t even_share(int32_t length, int32_t most)
{
    return divide_up(length, divide_up(length, ew_max_int(most, 1)));
}

ew_status ew_gl_regions_set_view(ew_gl_regions *regions, const ew_gl *gl,
                                 const ew_visible_set *visible, size_t region_samples,
                                 ew_error *error)
{
    for (size_t i = 0; i < regions->count; i++)
        drop(regions, gl, &regions->regions[i]);
    ew_arena_reset(&regions->arena);
    *regions = (ew_gl_regions){.most_bytes = KEPT_BYTES * region_samples, .arena = regions->arena};
    if (!visible)
        return EW_OK;
    const ew_viewport *viewport = visible->viewport;
    int32_t tile = ew_tile_side(viewport);
    int32_t most_across = ew_min_int(gl->limits.side - 2 * EW_GL_MARGIN, WIDEST_REGION) / tile;
    int32_t most_tiles = (int32_t)(region_samples / ((size_t)tile * tile));
    int32_t across =
        even_share(divide_up(viewport->width, tile), ew_min_int(most_across, most_tiles));
    regions->width = across * tile;
    regions->columns = divide_up(viewport->width, regions->width);
    /* Tiles mostly come row by row, so regions that lie side by side are low enough to be kept
     * together. */
    int32_t most_down = ew_min_int(most_across, most_tiles / (across * regions->columns));
    regions->height = even_share(divide_up(viewport->height, tile), most_down) * tile;
    size_t count = (size_t)regions->columns * divide_up(viewport->height, regions->height);
    EW_NEW_ZEROED(regions->regions, &regions->arena, count);
    regions->count = count;
    ew_gl_plan plan;
    EW_TRY(ew_gl_plan_view(&plan, visible, (ew_rect){0, 0, viewport->width, viewport->height},
                           &regions->arena, error));
    regions->plan = plan;
    return EW_OK;
}

ew_rect ew_gl_region_of(const ew_gl_regions *regions, ew_rect tile)
{
    const ew_viewport *viewport = regions->plan.visible->viewport;
    int32_t left = tile.left - tile.left % regions->width;
    int32_t top = tile.top - tile.top % regions->height;
    return (ew_rect){left, top, ew_min_int(left + regions->width, viewport->width),
                     ew_min_int(top + regions->height, viewport->height)};
}

static bool make_room(ew_gl_regions *regions, const ew_gl *gl, const ew_gl_region *spared,
                      size_t bytes)
{
    while (regions->bytes + bytes > regions->most_bytes) {
        ew_gl_region *oldest = NULL;
        for (ew_gl_region *at = regions->regions; at < regions->regions + regions->count; at++)
            if (at != spared && at->layers.count && !atomic_load(&at->readers) &&
                (!oldest || at->last_use < oldest->last_use))
                oldest = at;
        if (!oldest)
            return false;
        drop(regions, gl, oldest);
    }
    return true;
}

static const kept_layer *find_layer(const ew_gl_region *region, const ew_gl_layer_job *job,
                                    uint32_t peels)
{
    for (size_t i = 0; i < region->layers.count; i++) {
        const kept_layer *layer = &region->layers.items[i];
        if (layer->kind == job->kind && layer->slice == job->slice && layer->peels == peels)
            return layer;
    }
    return NULL;
}

static ew_status draw_and_map(kept_layer *layer, ew_gl_device *device, const ew_gl_layer_job *job,
                              ew_error *error)
{
    const ew_gl *gl = device->gl;
    gl->GenBuffers(1, &layer->buffer);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, layer->buffer);
    gl->BufferData(GL_PIXEL_PACK_BUFFER, (GLsizeiptr)layer->bytes, NULL, GL_STREAM_READ);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    EW_TRY(ew_gl_check(gl, error));
    EW_TRY(ew_gl_draw_layer(NULL, layer->buffer, device, job, error));
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, layer->buffer);
    void *memory = gl->MapBuffer(GL_PIXEL_PACK_BUFFER, GL_READ_ONLY);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    EW_TRY(ew_gl_check(gl, error));
    layer->planes = ew_gl_planes_at(job, memory);
    return memory ? EW_OK : EW_NO_MEMORY;
}

/* Adds nothing where there is no room, or the layer in front was not kept. */
static ew_status add_layer(ew_gl_regions *regions, ew_gl_region *region, ew_gl_device *device,
                           ew_gl_layer_job job, uint32_t peels, ew_error *error)
{
    EW_RESERVE(region->layers, &regions->arena, 1);
    const kept_layer *front = peels ? find_layer(region, &job, peels - 1) : NULL;
    if (region->is_dropped || (peels && !front))
        return EW_OK;
    job.front = front ? &front->planes : NULL;
    job.window = ew_gl_layer_bounds(job.plan, job.kind, job.frame);
    kept_layer layer = {job.kind, job.slice, peels, .bytes = ew_gl_planes_size(&job)};
    if (!make_room(regions, device->gl, region, layer.bytes))
        return EW_OK;
    ew_status status = layer.bytes ? draw_and_map(&layer, device, &job, error) : EW_OK;
    if (status == EW_OK) {
        region->layers.items[region->layers.count++] = layer;
        regions->bytes += layer.bytes;
    } else {
        device->gl->DeleteBuffers(1, &layer.buffer);
    }
    return status;
}

ew_status ew_gl_regions_borrow(ew_gl_loan *loan, ew_gl_regions *regions, ew_gl_device *device,
                               const ew_gl_layer_job *job, uint32_t peels, ew_error *error)
{
    ew_gl_region *region = &regions->regions[job->frame.top / regions->height * regions->columns +
                                             job->frame.left / regions->width];
    region->last_use = ++regions->clock;
    if (!find_layer(region, job, peels)) {
        EW_TRY(ew_gl_bind(device->gl, error));
        ew_status status = add_layer(regions, region, device, *job, peels, error);
        ew_gl_release(device->gl);
        EW_TRY(status);
    }
    const kept_layer *layer = find_layer(region, job, peels);
    *loan = layer ? (ew_gl_loan){layer->planes, &region->readers} : (ew_gl_loan){0};
    if (layer)
        atomic_fetch_add(&region->readers, 1);
    return EW_OK;
}
