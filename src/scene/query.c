/* Queries of a finished model: its state, its groups by name, and its bill of materials. */
#include "base/map.h"
#include "base/text.h"
#include "base/vec.h"
#include "scene/color.h"
#include "scene/placements.h"

#include <stdlib.h>
#include <string.h>

bool ew_model_is_complete(const ew_model *model)
{
    for (uint32_t i = 0; i < model->note_count; i++)
        if (model->notes[i].kind >= EW_NOTE_INCOMPLETE)
            return false;
    return true;
}

bool ew_model_is_empty(const ew_model *model)
{
    const ew_totals *totals = &model->totals;
    return !(totals->area > 0) && !totals->lines && !totals->conditional_lines;
}

ew_selection ew_select_all(const ew_model *model)
{
    return (ew_selection){model->group_count - 1, EW_NONE, ew_color_default()};
}

uint32_t ew_model_find_group(const ew_model *model, const char *name)
{
    ew_arena scratch = {0};
    const char *wanted = ew_text_fold(&scratch, name, strlen(name));
    uint32_t found = EW_NONE;
    for (uint32_t g = 0; wanted && g < model->group_count; g++) {
        const char *text = model->text + model->groups[g].name;
        char *known = ew_text_fold(&scratch, text, strlen(text));
        if (known && !strcmp(known, wanted)) {
            found = g;
            break;
        }
        if (known && found == EW_NONE) {
            known[strlen(known) - strlen(ew_extension(known))] = '\0';
            found = strcmp(known, wanted) ? EW_NONE : g;
        }
    }
    ew_arena_free(&scratch);
    return found;
}

typedef struct {
    ew_arena arena;
    ew_map numbers;
    EW_LIST(ew_part_count) parts;
} inventory;

static ew_status count_parts(void *context, const ew_visit *at)
{
    inventory *found = context;
    const ew_group *group = &at->model->groups[at->group];
    if (group->kind != EW_GROUP_PART)
        return ew_visit_parts(at, count_parts, found);
    ew_part_count part = {at->model->text + group->name, at->instance.color};
    ew_digest key = ew_digest_chain((ew_digest){group->name, 0}, &part.color, sizeof part.color);
    uint32_t number;
    EW_TRY(ew_map_intern(&number, &found->numbers, &found->arena, key, found->parts.count));
    if (number == found->parts.count)
        EW_PUSH(found->parts, &found->arena, part);
    found->parts.items[number].count++;
    return EW_OK;
}

static int compare_parts(const void *left, const void *right)
{
    const ew_part_count *a = left;
    const ew_part_count *b = right;
    int order = strcmp(a->name, b->name);
    if (!order)
        order = (a->color.code > b->color.code) - (a->color.code < b->color.code);
    return order ? order : memcmp(&a->color, &b->color, sizeof a->color);
}

static ew_status list_parts(ew_part_count **parts, size_t *count, inventory *found,
                            const ew_model *model)
{
    EW_RESERVE(found->parts, &found->arena, 1);
    ew_selection all = ew_select_all(model);
    EW_TRY(ew_visit_instances(model, &all, &EW_IDENTITY, &(ew_visitor){found, NULL, count_parts}));
    *count = found->parts.count;
    EW_ALLOCATED(*parts, malloc((*count + 1) * sizeof **parts));
    memcpy(*parts, found->parts.items, *count * sizeof **parts);
    qsort(*parts, *count, sizeof **parts, compare_parts);
    return EW_OK;
}

ew_status ew_model_parts(ew_part_count **parts, size_t *count, const ew_model *model)
{
    inventory found = {0};
    ew_status status = list_parts(parts, count, &found, model);
    ew_arena_free(&found.arena);
    return status;
}
