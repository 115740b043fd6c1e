/* AOVs as files: depths in a Portable Float Map, normals and numbers in PNGs, and their key in
 * JSON. */
#include "scene/builder.h"
#include "scene/camera.h"
#include "write/camera_json.h"
#include "write/png.h"

#include <stdlib.h>

_Static_assert(EW_MAX_INSTANCES < 1 << 24, "a part's number fits in red, green and blue");

/* A negative scale means little-endian. Rows go from the bottom. */
static ew_status write_depths(FILE *stream, const ew_aovs *aovs, ew_error *error)
{
    fprintf(stream, "Pf\n%u %u\n-1.0\n", aovs->width, aovs->height);
    for (size_t row = aovs->height; row--;)
        fwrite(aovs->depths + row * aovs->width, sizeof *aovs->depths, aovs->width, stream);
    return ferror(stream) ? EW_FAIL_ERRNO(error, NULL, "write the depths") : EW_OK;
}

static uint8_t level_of(float component)
{
    return (uint8_t)ew_min(ew_max(component * 127.5f + 128, 0), 255);
}

static ew_rgba color_of_normal(ew_vec3 normal)
{
    return ew_dot(normal, normal) > 0
               ? (ew_rgba){level_of(normal.x), level_of(normal.y), level_of(normal.z), 255}
               : (ew_rgba){0};
}

static ew_rgba color_of_id(uint32_t id)
{
    return (ew_rgba){(uint8_t)(id >> 16), (uint8_t)(id >> 8), (uint8_t)id, id ? 255 : 0};
}

ew_status ew_aov_write(FILE *stream, const ew_aovs *aovs, ew_aov kind, uint32_t threads,
                       ew_error *error)
{
    EW_TRY(ew_check_image_size(aovs->width, aovs->height, error));
    if (kind == EW_AOV_DEPTH && aovs->depths)
        return write_depths(stream, aovs, error);
    if (!(kind == EW_AOV_NORMAL && aovs->normals) && !(kind == EW_AOV_ID && aovs->ids))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "that kind of AOV was not rendered");
    size_t count = (size_t)aovs->width * aovs->height;
    ew_image image = {NULL, aovs->width, aovs->height};
    EW_ALLOCATED(image.pixels, malloc(count * sizeof *image.pixels));
    for (size_t i = 0; i < count; i++)
        image.pixels[i] =
            kind == EW_AOV_ID ? color_of_id(aovs->ids[i]) : color_of_normal(aovs->normals[i]);
    ew_status status = ew_png_write_signed(stream, &image, true, threads, error);
    free(image.pixels);
    return status;
}

/* ---- The key ---- */

typedef struct {
    ew_instance instance; /* of the part's own group */
    uint32_t group, submodel;
    uint64_t pixels;
} placed_part;

typedef struct {
    EW_LIST(placed_part) parts; /* of all steps, by number */
    placed_part current;
    ew_arena arena;
} part_list;

static ew_status enter_group(void *context, const ew_visit *at);

static ew_status note_mesh(void *context, const ew_visit *at)
{
    part_list *list = context;
    if (at->instance.part < list->parts.count)
        return EW_OK;
    placed_part part = list->current;
    ew_color color = part.instance.color;
    part.instance = at->instance;
    part.instance.color = color;
    EW_PUSH(list->parts, &list->arena, part);
    return EW_OK;
}

static ew_status enter_group(void *context, const ew_visit *at)
{
    part_list *list = context;
    placed_part outer = list->current;
    if (at->group == at->part_group)
        list->current = (placed_part){at->instance, at->group, outer.group};
    EW_TRY(ew_visit_children(at, &(ew_visitor){list, note_mesh, enter_group}));
    list->current = outer;
    return EW_OK;
}

static const char *name_of(const ew_model *model, uint32_t group)
{
    return group == EW_NONE ? NULL : model->text + model->groups[group].name;
}

static ew_status list_parts(json_t *array, part_list *list, const ew_aovs *aovs,
                            const ew_model *model, const ew_selection *selection)
{
    ew_selection all = {selection->group, EW_EVERY_STEP, selection->color};
    EW_TRY(ew_visit_instances(model, &all, &EW_IDENTITY, &(ew_visitor){list, NULL, enter_group}));
    for (size_t i = 0; i < (size_t)aovs->width * aovs->height; i++)
        if (aovs->ids[i] - 1 < list->parts.count && aovs->ids[i])
            list->parts.items[aovs->ids[i] - 1].pixels++;
    for (size_t i = 0; i < list->parts.count; i++) {
        const placed_part *part = &list->parts.items[i];
        if (!part->pixels && !ew_instance_shows(&part->instance, selection->step))
            continue;
        json_t *entry = json_pack(
            "{sI ss ss* sI sI sI}", "id", (json_int_t)i + 1, "name", name_of(model, part->group),
            "in", name_of(model, part->submodel), "color", (json_int_t)part->instance.color.code,
            "step", (json_int_t)part->instance.step + 1, "pixels", (json_int_t)part->pixels);
        if (json_array_append_new(array, entry))
            return EW_NO_MEMORY;
    }
    return EW_OK;
}

ew_status ew_aovs_write_key(FILE *stream, const ew_aovs *aovs, const ew_model *model,
                            const ew_selection *selection, const ew_saved_camera *camera,
                            ew_error *error)
{
    EW_TRY(ew_check_group(model, selection->group, error));
    EW_TRY(ew_check_saved_camera(camera, error));
    json_t *parts = NULL;
    if (aovs->ids) {
        EW_ALLOCATED(parts, json_array());
        part_list list = {.current.group = EW_NONE};
        ew_status status = list_parts(parts, &list, aovs, model, selection);
        ew_arena_free(&list.arena);
        if (status != EW_OK) {
            json_decref(parts);
            return status;
        }
    }
    const char *depth = "along the view axis, in the model's units; 0 where empty";
    const char *normal = "RGB / 127.5 - 1, with x right, y up and z to the eye; clear where empty";
    const char *id = "65536 R + 256 G + B is the id of one of the parts; 0 where empty";
    json_t *key =
        json_pack("{ss ss so sf ss* ss* ss* so*}", "generator", "Edgewise", "model", model->name,
                  "camera", ew_camera_json(camera), "metres_per_unit", model->metres_per_unit,
                  "depth", aovs->depths ? depth : NULL, "normal", aovs->normals ? normal : NULL,
                  "id", aovs->ids ? id : NULL, "parts", parts);
    return ew_write_json_line(stream, key, error);
}
