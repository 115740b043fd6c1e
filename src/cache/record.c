/* The schemas of the cache format, and the records that are laid out and read by them. */
#include "cache/record.h"

#include "scene/builder.h"

#include <string.h>

#define FROZEN(type, size) _Static_assert(sizeof(type) == (size), #type " is part of the format")

FROZEN(ew_file_header, 32);
FROZEN(ew_file_trailer, 32);
FROZEN(ew_record, 32);
FROZEN(ew_section_entry, 24);
FROZEN(ew_record_entry, 24);
FROZEN(ew_model_entry, 24);
FROZEN(ew_mesh_head, 112);
FROZEN(ew_texture_entry, 24);
FROZEN(ew_model_head, 152);
FROZEN(ew_color, 16);
FROZEN(ew_named_color, 64);
FROZEN(ew_run, 64);
FROZEN(ew_pbr, 96);
FROZEN(ew_group, 48);
FROZEN(ew_placement, 64);
FROZEN(ew_transient, 72);
FROZEN(ew_step, 40);
FROZEN(ew_note, 20);

#define ARRAY(owner, items, count)                                                                 \
    sizeof *((owner *)0)->items, offsetof(owner, items), offsetof(owner, count)

static const ew_known_section mesh_sections[] = {
    [EW_MESH_HEAD] = {"HEAD", sizeof(ew_mesh_head)},
    [EW_MESH_POSITIONS] = {"POSN", ARRAY(ew_mesh, positions, vertex_count)},
    [EW_MESH_NORMALS] = {"NORM", ARRAY(ew_mesh, normals, vertex_count)},
    [EW_MESH_UVS] = {"TXUV", sizeof(ew_uv)},
    [EW_MESH_TRIANGLES] = {"TRIS", ARRAY(ew_mesh, triangles, triangle_count)},
    [EW_MESH_EDGES] = {"EDGE", ARRAY(ew_mesh, edges, edge_count)},
    [EW_MESH_CREASES] = {"CRES", ARRAY(ew_mesh, creases, crease_count)},
    [EW_MESH_PAIRS] = {"PAIR", ARRAY(ew_mesh, pairs, pair_count)},
    [EW_MESH_RUNS] = {"RUNS", ARRAY(ew_mesh, runs, run_count)},
    [EW_MESH_TEXTURES] = {"TXRS", sizeof(ew_texture_entry)},
};

static const ew_known_section model_sections[] = {
    [EW_MODEL_HEAD] = {"HEAD", sizeof(ew_model_head)},
    [EW_MODEL_NAME] = {"NAME", 1},
    [EW_MODEL_TITLE] = {"TITL", 1},
    [EW_MODEL_CATEGORY] = {"CATG", 1},
    [EW_MODEL_TEXT] = {"TEXT", ARRAY(ew_model, text, text_size)},
    [EW_MODEL_MESHES] = {"MSHS", sizeof(ew_digest)},
    [EW_MODEL_GROUPS] = {"GRPS", ARRAY(ew_model, groups, group_count)},
    [EW_MODEL_PLACEMENTS] = {"PLCS", ARRAY(ew_model, placements, placement_count)},
    [EW_MODEL_STEPS] = {"STEP", ARRAY(ew_model, steps, step_count)},
    [EW_MODEL_COLORS] = {"COLS", ARRAY(ew_model, colors, color_count)},
    [EW_MODEL_NOTES] = {"NOTE", ARRAY(ew_model, notes, note_count)},
    [EW_MODEL_TRANSIENTS] = {"TRNS", ARRAY(ew_model, transients, transient_count)},
    [EW_MODEL_ORIGIN] = {"ORGN", sizeof(ew_double3)},
};

static const ew_known_section index_sections[] = {
    [EW_INDEX_MODELS] = {"MODS", sizeof(ew_model_entry)},
    [EW_INDEX_TEXT] = {"TEXT", 1},
    [EW_INDEX_RECORDS] = {"RECS", sizeof(ew_record_entry)},
};

static const ew_known_section palette_section = {"COLS", sizeof(ew_named_color)};
static const ew_known_section texture_section = {"FILE", 1};
static const ew_known_section pack_section = {"ZSTD", 1};

const ew_schema ew_mesh_schema = {"MESH", mesh_sections, EW_COUNT(mesh_sections)};
const ew_schema ew_model_schema = {"MODL", model_sections, EW_COUNT(model_sections)};
const ew_schema ew_index_schema = {"INDX", index_sections, EW_COUNT(index_sections)};
const ew_schema ew_palette_schema = {"PALT", &palette_section, 1};
const ew_schema ew_texture_schema = {"TXTR", &texture_section, 1};
const ew_schema ew_pack_schema = {"PACK", &pack_section, 1};

size_t ew_schema_find(const ew_schema *schema, const char tag[4])
{
    size_t i = 0;
    while (i < schema->count && memcmp(schema->sections[i].tag, tag, 4) != 0)
        i++;
    return i;
}

ew_digest ew_trailer_checksum(const ew_file_header *header, const ew_file_trailer *trailer)
{
    char covered[sizeof *header + sizeof *trailer - sizeof trailer->checksum];
    memcpy(covered, header, sizeof *header);
    memcpy(covered + sizeof *header, (const char *)trailer + sizeof trailer->checksum,
           sizeof covered - sizeof *header);
    return ew_digest_of(covered, sizeof covered);
}

int ew_record_entry_compare(const void *a, const void *b)
{
    ew_digest x = ((const ew_record_entry *)a)->id;
    ew_digest y = ((const ew_record_entry *)b)->id;
    return x.high != y.high ? (x.high > y.high) - (x.high < y.high)
                            : (x.low > y.low) - (x.low < y.low);
}

bool ew_is_model_name(const char *name)
{
    for (;; name++) {
        size_t length = strcspn(name, "/");
        if (length <= 2 && strspn(name, ".") >= length)
            return false;
        name += length;
        if (!*name)
            return true;
    }
}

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
    ew_array array = content->known[index];
    ew_section section = ew_section_of(known->tag, array.items, array.count, known->item_size);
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
    return ew_section_of(entry->tag, (const char *)record + entry->offset, entry->count,
                         entry->item_size);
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
