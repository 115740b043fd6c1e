#include "cache/format.h"

#include "base/digest.h"
#include "base/status.h"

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
