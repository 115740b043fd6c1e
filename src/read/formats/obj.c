/* Wavefront OBJ. Each `o` is a mesh of its own; groups often share one surface, so they stay in one
 * mesh. */
#include "base/text.h"
#include "read/formats/importer.h"
#include "read/formats/mtl.h"

/* The lists start with room for a file of such short lines, so that they seldom have to move. */
#define TYPICAL_LINE_BYTES 20

typedef enum {
    POINT,
    UV,
    NORMAL,
    NO_VERTEX
} vertex_kind;

typedef struct {
    ew_importer importer;
    ew_mtl_library library;
    ew_scanner scanner;
    size_t seen[NO_VERTEX]; /* above the current line */
    bool has_read_ahead;    /* the importer has the vertices of the whole file */
    EW_LIST(ew_face_vertex) corners;
    uint32_t material;
    ew_map ignored;
} obj_file;

static inline vertex_kind kind_of(ew_bytes keyword)
{
    if (keyword.size == 1 && keyword.data[0] == 'v')
        return POINT;
    if (keyword.size != 2 || keyword.data[0] != 'v')
        return NO_VERTEX;
    return keyword.data[1] == 't' ? UV : keyword.data[1] == 'n' ? NORMAL : NO_VERTEX;
}

/* A point has the colour of the same index, which is clear if it was given none. */
static ew_status add_color(ew_importer *importer, const double rgb[3])
{
    double scale = ew_color_scale(d_max(d_max(rgb[0], rgb[1]), rgb[2]));
    while (importer->colors.count < importer->points.count)
        EW_PUSH(importer->colors, importer->scratch, (ew_rgba){0});
    EW_PUSH(importer->colors, importer->scratch,
            (ew_rgba){ew_color_byte(rgb[0] * scale), ew_color_byte(rgb[1] * scale),
                      ew_color_byte(rgb[2] * scale), 255});
    return EW_OK;
}

static ew_status note_bad_vertex(ew_importer *importer, ew_scanner *scanner)
{
    ew_error fault;
    ew_scan_describe(&fault, scanner, ew_scan_token(scanner), NULL);
    return EW_SOURCE_NOTE(importer->source, *scanner->at ? EW_NOTE_WARNING : EW_NOTE_INCOMPLETE,
                          "%s", fault.text);
}

static inline ew_status read_vertex(ew_importer *importer, ew_scanner *scanner, vertex_kind kind)
{
    double v[6] = {0};
    int count = ew_scan_doubles(v, kind == POINT ? 6 : 3, scanner);
    bool is_whole = count >= (kind == UV ? 1 : 3);
    if (!is_whole)
        EW_TRY(note_bad_vertex(importer, scanner));
    if (kind == UV) {
        EW_PUSH(importer->uvs, importer->scratch, (ew_uv){v[0], 1 - (float)v[1]});
        return EW_OK;
    }
    ew_double3 vector = {v[0], v[1], v[2]};
    if (kind == NORMAL) {
        EW_PUSH(importer->normals, importer->scratch, is_whole ? d3_round(vector) : (ew_vec3){0});
        return EW_OK;
    }
    if (count == 6)
        EW_TRY(add_color(importer, v + 3));
    return ew_importer_add_point(importer, is_whole ? vector : (ew_double3){NAN});
}

/* A few programs write faces above their vertices. */
static ew_status read_ahead(obj_file *file)
{
    file->has_read_ahead = true;
    for (ew_scanner ahead = file->scanner; ew_scan_next_line(&ahead);) {
        file->importer.source->line = ahead.line;
        vertex_kind kind = kind_of(ew_scan_token(&ahead));
        if (kind != NO_VERTEX)
            EW_TRY(read_vertex(&file->importer, &ahead, kind));
    }
    file->importer.source->line = file->scanner.line;
    return EW_OK;
}

/* Counts from 1, or back from the last seen. Gives EW_NONE with no digits, NO_SUCH if absurd. */
#define NO_SUCH (EW_NONE - 1)
static inline const char *read_index(uint32_t *index, const char *at, size_t seen)
{
    bool is_relative = *at == '-';
    at += is_relative || *at == '+';
    const char *start = at;
    uint64_t number = 0;
    at = ew_digits_parse(&number, at);
    number = is_relative ? seen - number : number - 1;
    *index = at == start ? EW_NONE : at - start > 18 || number > NO_SUCH ? NO_SUCH : number;
    return at;
}

/* Sets `reach` to one more than the highest index of each kind. */
static inline ew_status read_corners(bool *is_whole, size_t reach[NO_VERTEX], obj_file *file)
{
    file->corners.count = 0;
    *is_whole = false;
    while (ew_scan_has_more(&file->scanner)) {
        ew_face_vertex corner = {EW_NONE, EW_NONE, EW_NONE, EW_NONE};
        const char *at = read_index(&corner.point, file->scanner.at, file->seen[POINT]);
        if (*at == '/') {
            at = read_index(&corner.uv, at + 1, file->seen[UV]);
            if (*at == '/')
                at = read_index(&corner.normal, at + 1, file->seen[NORMAL]);
            reach[UV] = corner.uv + 1 > reach[UV] ? corner.uv + 1 : reach[UV];
            reach[NORMAL] = corner.normal + 1 > reach[NORMAL] ? corner.normal + 1 : reach[NORMAL];
        }
        if (corner.point == EW_NONE)
            return EW_OK;
        reach[POINT] = corner.point + 1 > reach[POINT] ? corner.point + 1 : reach[POINT];
        if (!ew_ends_token(*at) && *at != '#' && *at != '\\')
            return EW_OK;
        file->scanner.at = at;
        EW_PUSH(file->corners, file->importer.scratch, corner);
    }
    *is_whole = true;
    return EW_OK;
}

static ew_status drop_attributes(obj_file *file, bool uvs, bool normals)
{
    for (size_t k = 0; k < file->corners.count; k++) {
        ew_face_vertex *corner = &file->corners.items[k];
        *corner = (ew_face_vertex){corner->point, uvs ? EW_NONE : corner->uv,
                                   normals ? EW_NONE : corner->normal, EW_NONE};
    }
    return EW_SOURCE_NOTE(file->importer.source, EW_NOTE_WARNING, "ignored %s that does not exist",
                          uvs ? "a texture coordinate" : "a normal");
}

static inline ew_status read_element(obj_file *file, bool is_face)
{
    ew_importer *importer = &file->importer;
    bool is_whole;
    size_t reach[NO_VERTEX] = {0};
    EW_TRY(read_corners(&is_whole, reach, file));
    if (!is_whole) {
        ew_bytes token = ew_scan_token(&file->scanner);
        return EW_SOURCE_NOTE(importer->source, EW_NOTE_INCOMPLETE,
                              "'%.*s' is not the number of a vertex", EW_SHOWN(token));
    }
    if (!file->has_read_ahead && (reach[POINT] > file->seen[POINT] || reach[UV] > file->seen[UV] ||
                                  reach[NORMAL] > file->seen[NORMAL]))
        EW_TRY(read_ahead(file));
    if (reach[POINT] > importer->points.count)
        return EW_SOURCE_NOTE(importer->source, EW_NOTE_INCOMPLETE,
                              "left out a %s with a vertex that does not exist",
                              is_face ? "face" : "line");
    bool lacks_uv = reach[UV] > importer->uvs.count;
    bool lacks_normal = reach[NORMAL] > importer->normals.count;
    if (lacks_uv || lacks_normal)
        EW_TRY(drop_attributes(file, lacks_uv, lacks_normal));

    ew_face_vertex *corners = file->corners.items;
    for (size_t k = 0; importer->colors.count && k < file->corners.count; k++)
        if (corners[k].point < importer->colors.count && importer->colors.items[corners[k].point].a)
            corners[k].color = corners[k].point;
    if (file->corners.count < (is_face ? 3 : 2) && !*file->scanner.at)
        return EW_SOURCE_NOTE(importer->source, EW_NOTE_INCOMPLETE,
                              "is cut short within its last line");
    if (is_face)
        return ew_importer_add_polygon(importer, corners, file->corners.count, file->material);
    for (size_t k = 1; k < file->corners.count; k++)
        EW_TRY(
            ew_importer_add_line(importer, corners[k - 1].point, corners[k].point, file->material));
    return EW_OK;
}

static ew_status ignore(obj_file *file, ew_bytes keyword)
{
    ew_importer *importer = &file->importer;
    ew_digest key = ew_digest_of(keyword.data, keyword.size);
    if (ew_map_find(&file->ignored, key))
        return EW_OK;
    EW_TRY(ew_map_put(&file->ignored, importer->scratch, key, (ew_value){0}));
    if (ew_token_in_nocase(keyword, "curv|surf"))
        return EW_SOURCE_NOTE(importer->source, EW_NOTE_INCOMPLETE,
                              "free-form curves and surfaces are not drawn");
    return EW_SOURCE_NOTE(importer->source, EW_NOTE_WARNING, "ignored '%.*s' statements",
                          EW_SHOWN(keyword));
}

static ew_status read_rare_statement(obj_file *file, ew_bytes keyword)
{
    if (ew_token_is_nocase(keyword, "usemtl"))
        return ew_mtl_use(&file->material, &file->library, ew_scan_rest(&file->scanner));
    if (ew_token_in_nocase(keyword, "g|s|mg|vp|usemap|maplib"))
        return EW_OK;
    if (ew_token_is_nocase(keyword, "o"))
        return ew_importer_next_object(&file->importer, ew_scan_rest(&file->scanner));
    if (ew_token_is_nocase(keyword, "mtllib"))
        return ew_mtl_read(&file->library, &file->scanner);
    return ignore(file, keyword);
}

static inline ew_status read_statement(obj_file *file)
{
    if (!ew_scan_has_more(&file->scanner))
        return EW_OK;
    file->importer.source->line = file->scanner.line;
    ew_bytes keyword = ew_scan_token(&file->scanner);
    vertex_kind kind = kind_of(keyword);
    if (kind != NO_VERTEX) {
        file->seen[kind]++;
        return file->has_read_ahead ? EW_OK : read_vertex(&file->importer, &file->scanner, kind);
    }
    if (keyword.size == 1 && (*keyword.data == 'f' || *keyword.data == 'l'))
        return read_element(file, *keyword.data == 'f');
    return read_rare_statement(file, keyword);
}

ew_status ew_read_obj(ew_source *source)
{
    obj_file file = {.material = EW_PLAIN_FACES};
    ew_importer *importer = &file.importer;
    file.library.table = &importer->materials;
    EW_TRY(ew_importer_start(importer, source, EW_UP_Y, 1));
    EW_TRY(
        ew_scan_start(&file.scanner, source->bytes, source->scratch, source->path, source->error));
    EW_RESERVE(importer->points, source->scratch, source->bytes.size / TYPICAL_LINE_BYTES);
    EW_RESERVE(importer->faces, source->scratch, source->bytes.size / TYPICAL_LINE_BYTES);
    do
        EW_TRY(read_statement(&file));
    while (ew_scan_next_line(&file.scanner));
    if (ew_text_is_unfinished(source->bytes))
        EW_TRY(EW_SOURCE_NOTE(importer->source, EW_NOTE_INCOMPLETE, EW_UNFINISHED_TEXT));
    if (file.ignored.count && !importer->points.count)
        return EW_FAIL_AT(source->error, EW_BAD_INPUT, source->path, 0,
                          "is not an OBJ file: it has unknown statements and no vertices");
    return ew_importer_finish(importer);
}
