/* STL, binary and text. Its normals are not read: they say no more than the corners do. */
#include "read/formats/importer.h"
#include "read/formats/scanner.h"

#define HEADER_BYTES 84
#define RECORD_BYTES 50
#define METRES_PER_MILLIMETRE 0.001f
#define SAMPLED_RECORDS 64
#define TYPICAL_FACET_BYTES 150

/* Each point comes about six times, mostly close together. A small direct-mapped cache catches
 * most of those repeats, and leaves the weld a fraction of the work. */
#define RECENT_BITS 15
#define PARSED_COUNT 8192

typedef struct {
    ew_digest digest;
    ew_double3 point;
} parsed_point;

typedef struct {
    ew_importer importer;
    uint32_t *recent; /* points, by a hash of their bits */
    parsed_point *parsed;
    ew_scanner scanner;
    EW_LIST(ew_face_vertex) corners;
} stl_file;

static inline ew_status add_corner(ew_face_vertex *corner, stl_file *file, ew_double3 given)
{
    ew_importer *importer = &file->importer;
    ew_vec3 point = d3_round(d3_sub(given, importer->origin));
    uint32_t bits[3];
    memcpy(bits, &point, sizeof bits);
    uint32_t *slot = &file->recent[ew_hash3(bits[0], bits[1], bits[2]) >> (64 - RECENT_BITS)];
    if (*slot >= importer->points.count || !ew_same_point(importer->points.items[*slot], point)) {
        *slot = (uint32_t)importer->points.count;
        EW_TRY(ew_importer_add_point(importer, given));
    }
    *corner = (ew_face_vertex){*slot, EW_NONE, EW_NONE, EW_NONE};
    return EW_OK;
}

static uint8_t widen_5_bits(unsigned bits)
{
    return (uint8_t)((bits & 31) << 3 | (bits & 31) >> 2);
}

/* Materialise Magics puts the colour of the whole in the header, and clears the top bit of a facet
 * that has its own, red lowest. VisCAM and SolidView set that bit, and have blue lowest. */
static bool find_facet_color(ew_rgba *color, uint16_t attribute, const uint8_t *whole)
{
    uint8_t low = widen_5_bits(attribute);
    uint8_t middle = widen_5_bits(attribute >> 5);
    uint8_t high = widen_5_bits(attribute >> 10);
    bool top_bit = attribute >> 15;
    if (whole)
        *color = top_bit ? (ew_rgba){whole[0], whole[1], whole[2], 255}
                         : (ew_rgba){low, middle, high, 255};
    else if (top_bit)
        *color = (ew_rgba){high, middle, low, 255};
    return whole || top_bit;
}

static ew_status read_records(stl_file *file, const char *header, size_t count)
{
    ew_importer *importer = &file->importer;
    const uint8_t *whole = memmem(header, 76, "COLOR=", 6);
    EW_RESERVE(importer->points, importer->scratch, 3 * count);
    EW_RESERVE(importer->faces, importer->scratch, count);
    EW_PUSH(importer->colors, importer->scratch, EW_WHITE); /* that of each facet in turn */
    for (const char *record = header + HEADER_BYTES; count--; record += RECORD_BYTES) {
        ew_vec3 points[3];
        uint16_t attribute;
        memcpy(points, record + sizeof(ew_vec3), sizeof points);
        memcpy(&attribute, record + RECORD_BYTES - sizeof attribute, sizeof attribute);
        bool has_color =
            find_facet_color(importer->colors.items, attribute, whole ? whole + 6 : NULL);
        ew_face_vertex corners[3];
        for (int k = 0; k < 3; k++) {
            EW_TRY(add_corner(&corners[k], file, d3_of(points[k])));
            corners[k].color = has_color ? 0 : EW_NONE;
        }
        EW_TRY(ew_importer_add_polygon(importer, corners, 3, EW_PLAIN_FACES));
    }
    return ew_importer_finish(importer);
}

static uint32_t stated_count(ew_bytes bytes)
{
    uint32_t count;
    memcpy(&count, bytes.data + HEADER_BYTES - sizeof count, sizeof count);
    return count;
}

/* Whether the corners of the first records are numbers that a model could have. Those of a file of
 * another kind seldom are, and padding has only zeros. */
static bool are_facets(const char *records, size_t count)
{
    bool has_size = false;
    for (size_t i = 0; i < 9 * (count < SAMPLED_RECORDS ? count : SAMPLED_RECORDS); i++) {
        float value;
        memcpy(&value, records + i / 9 * RECORD_BYTES + (3 + i % 9) * sizeof value, sizeof value);
        if (!(fabsf(value) <= EW_MAX_COORDINATE))
            return false;
        has_size |= fabsf(value) > 1 / EW_MAX_COORDINATE;
    }
    return has_size;
}

static ew_status read_binary(stl_file *file, ew_bytes bytes)
{
    ew_importer *importer = &file->importer;
    if (bytes.size < HEADER_BYTES)
        return EW_SOURCE_FAIL(importer->source, EW_BAD_INPUT, "is too short to be an STL file");
    const char *records = bytes.data + HEADER_BYTES;
    size_t held = (bytes.size - HEADER_BYTES) / RECORD_BYTES;
    size_t count = stated_count(bytes);
    if (count > held && !are_facets(records, held))
        return EW_SOURCE_FAIL(importer->source, EW_BAD_INPUT,
                              "is cut short or is not STL: it holds %zu of %zu triangles", held,
                              count);
    bool counts_too_few =
        count < held && (!count || ((bytes.size - HEADER_BYTES) % RECORD_BYTES == 0 &&
                                    are_facets(records + count * RECORD_BYTES, held - count)));
    if (count > held)
        EW_TRY(EW_SOURCE_NOTE(importer->source, EW_NOTE_INCOMPLETE,
                              "is cut short, or its header is wrong: it holds %zu of %zu triangles",
                              held, count));
    else if (counts_too_few)
        EW_TRY(EW_SOURCE_NOTE(importer->source, EW_NOTE_WARNING,
                              "its header counts %zu triangles; read the %zu that it holds", count,
                              held));
    else if (count < held)
        EW_TRY(EW_SOURCE_NOTE(importer->source, EW_NOTE_WARNING,
                              "ignored what follows its %zu triangles", count));
    count = count > held || counts_too_few ? held : count;
    EW_TRY(ew_importer_note_zero_tail(importer, (ew_bytes){records, count * RECORD_BYTES}));
    return read_records(file, bytes.data, count);
}

/* A point that fills the rest of its line is memoised by a digest of its text. */
static ew_status read_point(ew_double3 *point, stl_file *file)
{
    ew_scanner start = file->scanner;
    const char *end = memchr(start.at, '\n', EW_PADDING);
    size_t length = end ? (size_t)(end - start.at) : 0;
    length -= length && start.at[length - 1] == '\r';
    ew_digest digest = ew_digest_of(start.at, length);
    parsed_point *known = &file->parsed[digest.low % PARSED_COUNT];
    if (ew_digest_equal(known->digest, digest)) {
        file->scanner.at += length;
        *point = known->point;
        return EW_OK;
    }
    double v[3];
    for (int axis = 0; axis < 3; axis++)
        EW_TRY(ew_scan_value(&v[axis], &file->scanner, file->importer.source->path,
                             file->importer.source->error));
    *point = (ew_double3){v[0], v[1], v[2]};
    if (file->scanner.at == start.at + length && file->scanner.line == start.line)
        *known = (parsed_point){digest, *point};
    return EW_OK;
}

static ew_status read_vertex(stl_file *file)
{
    ew_double3 point;
    EW_TRY(read_point(&point, file));
    ew_face_vertex corner;
    EW_TRY(add_corner(&corner, file, point));
    EW_PUSH(file->corners, file->importer.scratch, corner);
    return EW_OK;
}

static ew_status start_solid(stl_file *file)
{
    ew_bytes name = ew_scan_rest(&file->scanner);
    const char *facet = memmem(name.data, name.size, "facet normal", 12);
    if (facet) { /* the whole file is on one line */
        name.size = (size_t)(facet - name.data);
        file->scanner.at = facet;
    }
    return ew_importer_next_object(&file->importer, name);
}

static ew_status read_text(stl_file *file)
{
    ew_importer *importer = &file->importer;
    size_t typical_count = importer->source->bytes.size / TYPICAL_FACET_BYTES;
    EW_RESERVE(importer->points, importer->scratch, typical_count);
    EW_RESERVE(importer->faces, importer->scratch, typical_count);
    EW_NEW_ZEROED(file->parsed, importer->scratch, PARSED_COUNT);
    bool is_ended = false;
    ew_bytes token = {""};
    while (ew_scan_space(&file->scanner)) {
        importer->source->line = file->scanner.line;
        token = ew_scan_token(&file->scanner);
        if (ew_token_is_nocase(token, "vertex")) {
            EW_TRY(read_vertex(file));
            is_ended = false;
        } else if (ew_token_is_nocase(token, "facet")) {
            file->scanner.at += strcspn(file->scanner.at, "\r\nvV"); /* over its normal */
        } else if (ew_token_is_nocase(token, "endloop")) {
            EW_TRY(ew_importer_add_polygon(importer, file->corners.items, file->corners.count,
                                           EW_PLAIN_FACES));
            file->corners.count = 0;
        } else if (ew_token_is_nocase(token, "solid") || ew_token_is_nocase(token, "endsolid")) {
            is_ended = token.size > 5;
            if (is_ended)
                ew_scan_rest(&file->scanner);
            else
                EW_TRY(start_solid(file));
        }
    }
    if (file->corners.count)
        return EW_SOURCE_FAIL(importer->source, EW_BAD_INPUT, "is cut short within a facet");
    if (!is_ended)
        EW_TRY(EW_SOURCE_NOTE(importer->source,
                              ew_token_is_nocase(token, "endfacet") ? EW_NOTE_WARNING
                                                                    : EW_NOTE_INCOMPLETE,
                              "has no endsolid, and may be cut short"));
    return ew_importer_finish(importer);
}

/* The header of a binary file may start with "solid" too, so its size is tried first. */
ew_status ew_read_stl(ew_source *source)
{
    stl_file file = {0};
    EW_TRY(ew_importer_start(&file.importer, source, EW_UP_Z, METRES_PER_MILLIMETRE));
    EW_NEW_ZEROED(file.recent, source->scratch, 1 << RECENT_BITS);
    ew_bytes bytes = source->bytes;
    if (bytes.size >= HEADER_BYTES &&
        bytes.size == HEADER_BYTES + (uint64_t)stated_count(bytes) * RECORD_BYTES)
        return read_binary(&file, bytes);
    ew_status status =
        ew_scan_start(&file.scanner, bytes, source->scratch, source->path, source->error);
    if (status != EW_OK)
        return status == EW_BAD_INPUT ? read_binary(&file, bytes) : status;
    ew_scan_space(&file.scanner);
    if (strncasecmp(file.scanner.at, "solid", 5) != 0)
        return EW_SOURCE_FAIL(file.importer.source, EW_BAD_INPUT,
                              "is not an STL file: it is text that does not start with 'solid'");
    return read_text(&file);
}
