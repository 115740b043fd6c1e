#include "scene/builder.h"

#include "base/text.h"
#include "base/vec.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* Of each kind. Missing files are always listed in full. */
#define MAX_NOTES_PER_FILE 50

typedef struct owned_model {
    ew_model model;
    ew_arena arena;
    struct owned_model *adopted; /* the next in the list of models that are freed with this one */
} owned_model;

ew_model *ew_model_new(void)
{
    owned_model *owned = calloc(1, sizeof *owned);
    return (ew_model *)owned;
}

ew_arena *ew_model_arena(ew_model *model)
{
    return &((owned_model *)model)->arena;
}

void ew_model_adopt(ew_model *model, ew_model *other)
{
    owned_model *last = (owned_model *)other;
    while (last->adopted)
        last = last->adopted;
    last->adopted = ((owned_model *)model)->adopted;
    ((owned_model *)model)->adopted = (owned_model *)other;
}

void ew_model_free(ew_model *model)
{
    for (owned_model *owned = (owned_model *)model, *next; owned; owned = next) {
        next = owned->adopted;
        ew_arena_free(&owned->arena);
        free(owned);
    }
}

ew_status ew_model_hand_over(ew_model **result, ew_model *model, ew_status status)
{
    if (status == EW_OK)
        *result = model;
    else
        ew_model_free(model);
    return status;
}

ew_section ew_section_find(const ew_section *sections, uint32_t count, const char *tag,
                           size_t item_size)
{
    for (uint32_t i = 0; i < count; i++)
        if (!memcmp(sections[i].tag, tag, 4) && sections[i].item_size == item_size)
            return sections[i];
    return (ew_section){0};
}

ew_status ew_section_put(const ew_section **sections, uint32_t *count, ew_section added,
                         ew_arena *arena)
{
    ew_section *all;
    EW_NEW(all, arena, (size_t)*count + 1);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < *count; i++)
        if (!ew_section_find(&(*sections)[i], 1, added.tag, added.item_size).item_size)
            all[kept++] = (*sections)[i];
    all[kept] = added;
    *sections = all;
    *count = kept + 1;
    return EW_OK;
}

ew_status ew_builder_start(ew_builder *builder, const char *name)
{
    *builder = (ew_builder){0};
    EW_ALLOCATED(builder->model, ew_model_new());
    builder->arena = ew_model_arena(builder->model);
    *builder->model = (ew_model){.title = "", .category = "", .up = EW_UP_Y, .metres_per_unit = 1};
    EW_ALLOCATED(builder->model->name, ew_text_utf8(builder->arena, name, strlen(name)));
    uint32_t empty;
    return ew_builder_text(&empty, builder, "");
}

ew_status ew_builder_text(uint32_t *offset, ew_builder *builder, const char *text)
{
    EW_TRY(ew_map_intern(offset, &builder->text_offsets, builder->arena, ew_digest_string(text),
                         builder->text.count));
    if (*offset < builder->text.count)
        return EW_OK;
    EW_ALLOCATED(text, ew_text_utf8(builder->arena, text, strlen(text)));
    size_t size = strlen(text) + 1;
    if (size > UINT32_MAX / 2 - builder->text.count)
        return EW_NO_MEMORY;
    EW_APPEND(builder->text, builder->arena, text, size);
    return EW_OK;
}

ew_status ew_builder_color(uint32_t *index, ew_builder *builder, ew_color color)
{
    EW_INTERN(*index, builder->colors, &builder->color_indices, builder->arena, color);
    return EW_OK;
}

ew_status ew_builder_mesh(uint32_t *index, ew_builder *builder, const ew_mesh *mesh)
{
    *index = (uint32_t)builder->meshes.count;
    EW_PUSH(builder->meshes, builder->arena, *mesh);
    return EW_OK;
}

ew_status ew_builder_group(uint32_t *index, ew_builder *builder, const char *name,
                           ew_group_kind kind, const ew_placement *placements,
                           size_t placement_count, const ew_step *steps, size_t step_count)
{
    static const ew_step plain_step = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, EW_TURN_NONE};
    assert(kind <= EW_GROUP_DETAIL);
    if (!step_count) {
        steps = &plain_step;
        step_count = 1;
    }
    ew_group group = {
        .kind = kind,
        .placements = {(uint32_t)builder->placements.count, (uint32_t)placement_count},
        .steps = {(uint32_t)builder->steps.count, (uint32_t)step_count}};
    EW_TRY(ew_builder_text(&group.name, builder, name));
    EW_RESERVE(builder->placements, builder->arena, placement_count);
    for (size_t i = 0; i < placement_count; i++)
        builder->placements.items[builder->placements.count++] = placements[i];
    for (size_t i = 0; i < step_count; i++)
        EW_PUSH(builder->steps, builder->arena, steps[i]);
    *index = (uint32_t)builder->groups.count;
    EW_PUSH(builder->groups, builder->arena, group);
    return EW_OK;
}

ew_status ew_builder_transient(ew_builder *builder, const ew_placement *placement,
                               uint32_t end_step)
{
    assert(builder->groups.count > 0);
    EW_PUSH(builder->transients, builder->arena,
            (ew_transient){*placement, (uint32_t)builder->groups.count - 1, end_step});
    return EW_OK;
}

ew_status ew_builder_note(ew_builder *builder, ew_note_kind kind, const char *file, size_t line,
                          const char *subject, const char *format, ...)
{
    ew_digest file_key = ew_digest_chain(ew_digest_string(file), &kind, sizeof kind);
    const ew_value *counted = ew_map_find(&builder->notes_by_file, file_key);
    uint64_t earlier = counted && kind != EW_NOTE_MISSING ? counted->number : 0;
    if (earlier > MAX_NOTES_PER_FILE)
        return EW_OK;

    char text[512] = "more faults like these follow, and are not listed";
    if (earlier < MAX_NOTES_PER_FILE) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
    }
    ew_note note = {.kind = kind, .line = (uint32_t)line};
    EW_TRY(ew_builder_text(&note.file, builder, file));
    EW_TRY(ew_builder_text(&note.text, builder, text));
    EW_TRY(ew_builder_text(&note.subject, builder, subject ? subject : ""));
    ew_digest key = ew_digest_of(&note, sizeof note);
    if (ew_map_find(&builder->noted, key))
        return EW_OK;
    EW_PUSH(builder->notes, builder->arena, note);
    EW_TRY(ew_map_put(&builder->notes_by_file, builder->arena, file_key, (ew_value){earlier + 1}));
    return ew_map_put(&builder->noted, builder->arena, key, (ew_value){0});
}

ew_status ew_builder_finish(ew_builder *builder, ew_error *error)
{
    ew_model *model = builder->model;
    model->meshes = builder->meshes.items;
    model->mesh_count = (uint32_t)builder->meshes.count;
    model->groups = builder->groups.items;
    model->group_count = (uint32_t)builder->groups.count;
    model->placements = builder->placements.items;
    model->placement_count = (uint32_t)builder->placements.count;
    model->transients = builder->transients.items;
    model->transient_count = (uint32_t)builder->transients.count;
    model->steps = builder->steps.items;
    model->step_count = (uint32_t)builder->steps.count;
    model->colors = builder->colors.items;
    model->color_count = (uint32_t)builder->colors.count;
    EW_TRY(ew_model_compute_totals(model, builder->groups.items, builder->arena, error));

    if (ew_model_is_empty(model))
        EW_TRY(ew_builder_note(builder, EW_NOTE_WARNING, model->name, 0, NULL, "%s%s",
                               EW_NOTHING_TO_DRAW,
                               builder->has_points ? ": it holds only points" : ""));
    else
        model->flags &= ~EW_EMPTY_BY_DESIGN;
    model->notes = builder->notes.items;
    model->note_count = (uint32_t)builder->notes.count;
    model->text = builder->text.items;
    model->text_size = (uint32_t)builder->text.count;
    EW_PUSH(builder->assets, builder->arena, '\0');
    model->assets = builder->assets.items;
    builder->is_finished = true;
    return EW_OK;
}
