#include "cache/record.h"

#include "base/digest.h"

#include <string.h>

static size_t table_end(size_t section_count)
{
    return sizeof(ew_record) + section_count * sizeof(ew_section_entry);
}

/* Clears the padding that follows `end`, and returns where the next section starts. */
static size_t pad(ew_record *record, size_t end)
{
    memset((char *)record + end, 0, ew_cache_align(end) - end);
    return ew_cache_align(end);
}

static void append_section(ew_record *record, ew_section section)
{
    ew_section_entry *entry = &record->sections[record->section_count++];
    *entry = (ew_section_entry){
        .item_size = section.item_size, .offset = record->size, .count = section.count};
    memcpy(entry->tag, section.tag, 4);
    size_t size = entry->count * entry->item_size;
    if (size)
        memcpy((char *)record + entry->offset, section.items, size);
    record->size = pad(record, entry->offset + size);
}

/* The known sections, and after them the extras. */
static ew_section content_section(const ew_record_content *content, size_t index)
{
    if (index >= content->schema->count)
        return content->extras[index - content->schema->count];
    const ew_known_section *known = &content->schema->sections[index];
    ew_section section = {"", known->item_size, content->known[index].count,
                          content->known[index].items};
    memcpy(section.tag, known->tag, 4);
    if (known->count_offset) {
        const char *owner = content->owner;
        memcpy(&section.items, owner + known->items_offset, sizeof section.items);
        section.count = *(const uint32_t *)(owner + known->count_offset);
    }
    return section;
}

/* Known sections are left out when they are empty. */
ew_status ew_record_build(ew_record **record, ew_arena *arena, const ew_record_content *content)
{
    size_t known_count = content->schema->count, section_count = 0, room = 0;
    for (size_t i = 0; i < known_count + content->extra_count; i++) {
        ew_section section = content_section(content, i);
        section_count += section.count || i >= known_count;
        room += ew_cache_align(section.count * section.item_size);
    }
    ew_record *built;
    EW_ALLOCATED(built, ew_arena_alloc(arena, ew_cache_align(table_end(section_count)) + room, 1));
    *built = (ew_record){0};
    memcpy(built->type, content->schema->type, 4);
    built->size = pad(built, table_end(section_count));
    for (size_t i = 0; i < known_count + content->extra_count; i++) {
        ew_section section = content_section(content, i);
        if (section.count || i >= known_count)
            append_section(built, section);
    }
    *record = built;
    return EW_OK;
}

ew_digest ew_record_digest(const ew_record *record)
{
    return ew_digest_of((const char *)record + sizeof record->id, record->size - sizeof record->id);
}

bool ew_record_fits(const ew_record *record, size_t room)
{
    if (room < sizeof *record || record->size > room || record->size < sizeof *record ||
        record->size % EW_CACHE_ALIGNMENT ||
        record->section_count > (record->size - sizeof *record) / sizeof *record->sections)
        return false;
    uint64_t end = table_end(record->section_count);
    for (uint32_t i = 0; i < record->section_count; i++) {
        const ew_section_entry *entry = &record->sections[i];
        if (entry->offset < end || entry->offset > record->size ||
            entry->offset % EW_CACHE_ALIGNMENT || !entry->item_size ||
            entry->count > (record->size - entry->offset) / entry->item_size)
            return false;
        end = entry->offset + entry->count * entry->item_size;
    }
    return true;
}

static ew_section section_at(const ew_record *record, uint32_t index)
{
    const ew_section_entry *entry = &record->sections[index];
    ew_section section = {.item_size = entry->item_size,
                          .count = entry->count,
                          .items = (const char *)record + entry->offset};
    memcpy(section.tag, entry->tag, 4);
    return section;
}

bool ew_record_split(ew_section *known, const ew_record *record, const ew_schema *schema)
{
    for (size_t k = 0; k < schema->count; k++)
        known[k] = (ew_section){.item_size = schema->sections[k].item_size, .items = record};
    for (uint32_t i = 0; i < record->section_count; i++) {
        size_t k = ew_schema_find(schema, record->sections[i].tag);
        if (k == schema->count)
            continue;
        ew_section section = section_at(record, i);
        if (section.item_size != known[k].item_size || section.count >= UINT32_MAX ||
            known[k].count)
            return false;
        known[k] = section;
    }
    return !memcmp(record->type, schema->type, 4);
}

void ew_record_bind(void *owner, const ew_section *known, const ew_schema *schema)
{
    for (size_t k = 0; k < schema->count; k++) {
        const ew_known_section *place = &schema->sections[k];
        if (!place->count_offset)
            continue;
        memcpy((char *)owner + place->items_offset, &known[k].items, sizeof known[k].items);
        *(uint32_t *)((char *)owner + place->count_offset) = (uint32_t)known[k].count;
    }
}

ew_status ew_record_extras(const ew_section **extras, uint32_t *count, ew_arena *arena,
                           const ew_record *record, const ew_schema *schema)
{
    EW_LIST(ew_section) found = {0};
    for (uint32_t i = 0; i < record->section_count; i++)
        if (ew_schema_find(schema, record->sections[i].tag) == schema->count)
            EW_PUSH(found, arena, section_at(record, i));
    *extras = found.items;
    *count = (uint32_t)found.count;
    return EW_OK;
}
