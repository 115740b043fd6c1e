/* edgewise info. */
#include "base/vec.h"
#include "cli/batch/feedback.h"
#include "cli/batch/job.h"
#include "cli/commands/commands.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FLOAT_DIGITS 9 /* enough to tell any two floats apart */

/* The lists that are made of a model. */
typedef struct {
    ew_part_count *parts;
    uint32_t *submodels;
    size_t part_count, submodel_count;
    string_list missing;
    bool is_verbose;
} contents;

static const option_group info_options = {
    "Output",
    (const option_spec[]){
        {"json", NULL, "print a line of JSON for each model", parse_flag, SETTING(json)},
        {0},
    },
};

static const char *up_name(const ew_model *model)
{
    static const char *const names[] = {"-y", "-y", "y", "z", "-z", "x", "-x"};
    return names[model->up <= EW_UP_MINUS_X ? model->up : 0];
}

static uint32_t step_count(const ew_model *model)
{
    return model->groups[model->group_count - 1].steps.count;
}

static const char *color_name(const ew_model *model, ew_color color)
{
    for (uint32_t i = 0; i < model->palette.count; i++)
        if (model->palette.colors[i].color.code == color.code)
            return model->palette.colors[i].name;
    return NULL;
}

/* Each name once, in the order in which they were missed. The caller frees the list. */
static string_list missing_names(const ew_model *model)
{
    string_list names = {0};
    digest_map seen = {0};
    for (uint32_t i = 0; i < model->note_count; i++) {
        const char *name = model->text + model->notes[i].subject;
        if (model->notes[i].kind == EW_NOTE_MISSING && set_add(&seen, name))
            string_list_add(&names, name);
    }
    map_free(&seen);
    return names;
}

/* ---- JSON ---- */

static json_t *json_number(double value)
{
    return isfinite(value) ? json_real(value + 0.0) : json_null(); /* the sum turns -0 into 0 */
}

/* The shortest decimal that reads back as the same float, so 0.1 is not 0.100000001. */
static double as_typed(float value)
{
    char text[32];
    for (int digits = 6; digits <= FLOAT_DIGITS; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtof(text, NULL) == value)
            break;
    }
    return strtod(text, NULL);
}

static json_t *json_float(float value)
{
    return json_number(as_typed(value));
}

static bool has_origin(const ew_model *model)
{
    return model->origin.x || model->origin.y || model->origin.z;
}

/* The least corner and then the greatest, in the source's coordinates. */
static void source_bounds(double bounds[6], const ew_model *model)
{
    const ew_vec3 corners[] = {model->totals.bounds.min, model->totals.bounds.max};
    for (int i = 0; i < 2; i++, bounds += 3) {
        bounds[0] = model->origin.x + as_typed(corners[i].x);
        bounds[1] = model->origin.y + as_typed(corners[i].y);
        bounds[2] = model->origin.z + as_typed(corners[i].z);
    }
}

static json_t *bounds_json(const ew_model *model)
{
    if (ew_box_is_empty(model->totals.bounds))
        return json_null();
    double at[6];
    source_bounds(at, model);
    return json_pack("[ffffff]", at[0], at[1], at[2], at[3], at[4], at[5]);
}

static json_t *missing_json(const contents *has)
{
    json_t *list = json_array();
    for (size_t i = 0; i < has->missing.count; i++)
        json_array_append_new(list, json_text(has->missing.items[i]));
    return list;
}

static json_t *submodels_json(const ew_model *model, const contents *has)
{
    json_t *list = json_array();
    for (size_t i = 0; i < has->submodel_count; i++) {
        const ew_group *group = &model->groups[has->submodels[i]];
        json_array_append_new(list,
                              json_pack("{so sI}", "name", json_text(model->text + group->name),
                                        "steps", (json_int_t)group->steps.count));
    }
    return list;
}

static json_t *parts_json(const ew_model *model, const contents *has)
{
    json_t *list = json_array();
    for (size_t i = 0; i < has->part_count; i++) {
        const ew_part_count *part = &has->parts[i];
        const char *name = color_name(model, part->color);
        ew_rgba face = part->color.face;
        json_array_append_new(list, json_pack("{so sI so so sI}", "name", json_text(part->name),
                                              "color", (json_int_t)part->color.code, "color_name",
                                              name ? json_text(name) : json_null(), "rgb",
                                              json_sprintf("#%02X%02X%02X", face.r, face.g, face.b),
                                              "count", (json_int_t)part->count));
    }
    return list;
}

static void print_json(FILE *out, const ew_model *model, const contents *has)
{
    const ew_totals *totals = &model->totals;
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"name", json_text(model->name)},
        {"title", json_text(model->title)},
        {"category", json_text(model->category)},
        {"triangles", json_integer((json_int_t)totals->triangles)},
        {"lines", json_integer((json_int_t)totals->lines)},
        {"conditional_lines", json_integer((json_int_t)totals->conditional_lines)},
        {"pairs", json_integer((json_int_t)totals->pairs)},
        {"creases", json_integer((json_int_t)totals->creases)},
        {"bbox", bounds_json(model)},
        {"origin", json_pack("[fff]", model->origin.x, model->origin.y, model->origin.z)},
        {"area", json_number(totals->area)},
        {"signed_volume", json_number(totals->signed_volume)},
        {"up", json_string(up_name(model))},
        {"metres_per_unit", json_float(model->metres_per_unit)},
        {"crease_angle", json_float(model->crease_degrees)},
        {"meshes", json_integer(model->mesh_count)},
        {"steps", json_integer(step_count(model))},
        {"submodels", submodels_json(model, has)},
        {"complete", json_boolean(ew_model_is_complete(model))},
        {"missing", missing_json(has)},
        {"parts", parts_json(model, has)},
    };
    json_t *object = must(json_object());
    for (size_t i = 0; i < EW_COUNT(fields); i++)
        json_object_set_new_nocheck(object, fields[i].key, must(fields[i].value));
    json_dumpf(object, out,
               JSON_COMPACT | JSON_REAL_PRECISION(has_origin(model) ? DBL_DIG : FLOAT_DIGITS));
    fputc('\n', out);
    json_decref(object);
}

/* ---- Text ---- */

static void print_row(FILE *out, const char *label, const char *text)
{
    if (!*text)
        return;
    fprintf(out, "  %-18s ", label);
    print_safely(out, text);
    fputc('\n', out);
}

static void print_count(FILE *out, const char *label, uint64_t count)
{
    fprintf(out, "  %-18s %" PRIu64 "\n", label, count);
}

static void print_bounds(FILE *out, const ew_model *model)
{
    ew_vec3 min = model->totals.bounds.min, max = model->totals.bounds.max;
    double at[6];
    source_bounds(at, model);
    fprintf(out, "  %-18s", "bounds");
    for (int i = 0; i < 6; i++)
        fprintf(out, "%s %.*g", i == 3 ? " to" : "", has_origin(model) ? DBL_DIG : 6, at[i]);
    fputc('\n', out);
    fprintf(out, "  %-18s %g x %g x %g, with %s up\n", "size", max.x - min.x, max.y - min.y,
            max.z - min.z, up_name(model));
}

static void print_parts(FILE *out, const ew_model *model, const contents *has)
{
    uint64_t total = 0;
    for (size_t i = 0; i < has->part_count; i++)
        total += has->parts[i].count;
    if (total < 2)
        return;
    fprintf(out, "  %-18s %" PRIu64 ", of %zu kind%s\n", "parts", total, has->part_count,
            plural(has->part_count));
    for (size_t i = 0; has->is_verbose && i < has->part_count; i++) {
        const char *name = color_name(model, has->parts[i].color);
        ew_rgba face = has->parts[i].color.face;
        char rgb[8];
        snprintf(rgb, sizeof rgb, "#%02X%02X%02X", face.r, face.g, face.b);
        char *row = format_string("%" PRIu64 " x %s in %s", has->parts[i].count, has->parts[i].name,
                                  name ? name : rgb);
        print_row(out, "", row);
        free(row);
    }
}

static void print_submodels(FILE *out, const ew_model *model, const contents *has)
{
    uint64_t steps = 0;
    for (size_t i = 0; i < has->submodel_count; i++)
        steps += model->groups[has->submodels[i]].steps.count;
    if (has->submodel_count)
        fprintf(out, "  %-18s %zu, with %" PRIu64 " step%s\n", "submodels", has->submodel_count,
                steps, plural(steps));
    for (size_t i = 0; has->is_verbose && i < has->submodel_count; i++)
        print_row(out, "", model->text + model->groups[has->submodels[i]].name);
}

static void print_text(FILE *out, const ew_model *model, const contents *has)
{
    const ew_totals *totals = &model->totals;
    print_safely(out, model->name);
    fputc('\n', out);
    print_row(out, "title", model->title);
    print_row(out, "category", model->category);
    print_count(out, "triangles", totals->triangles);
    print_count(out, "lines", totals->lines);
    print_count(out, "conditional lines", totals->conditional_lines);
    print_count(out, "pairs", totals->pairs);
    print_count(out, "creases", totals->creases);
    if (!ew_box_is_empty(model->totals.bounds))
        print_bounds(out, model);
    fprintf(out, "  %-18s %.7g\n", "area", totals->area);
    fprintf(out, "  %-18s %.7g\n", "signed volume", totals->signed_volume + 0.0);
    if (step_count(model) > 1)
        print_count(out, "steps", step_count(model));
    print_submodels(out, model, has);
    print_parts(out, model, has);
    for (size_t i = 0; i < has->missing.count; i++)
        print_row(out, i ? "" : "missing", has->missing.items[i]);
}

static ew_status info(job *job, const ew_model *model, ew_error *error)
{
    (void)error;
    contents has = {.is_verbose = job->settings->verbose};
    EW_TRY(ew_model_parts(&has.parts, &has.part_count, model));
    ew_status status = ew_model_submodels(&has.submodels, &has.submodel_count, model);
    if (status == EW_OK) {
        has.submodel_count--; /* the last is the model */
        has.missing = missing_names(model);
        (job->settings->json ? print_json : print_text)(job_stdout(job), model, &has);
    }
    free(has.missing.items);
    free(has.submodels);
    free(has.parts);
    return status;
}

const command info_command = {
    .name = "info",
    .summary = "say what is in a model, and what is wrong with it",
    .examples = "edgewise info car.mpd\n"
                "edgewise info parts.ewc --select 3001.dat\n"
                "edgewise info models --json | jq -r '.missing[]' | sort -u\n",
    .groups = (const option_group *const[]){&info_options, NULL},
    .run = info,
};
