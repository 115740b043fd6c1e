/* Wavefront OBJ and MTL. Each `o` is a mesh of its own; groups often share one surface, so they
 * stay in one mesh. */
#include "base/text.h"
#include "read/formats/importer.h"
#include "read/formats/scanner.h"
#include "scene/color.h"

/* ---- MTL: the diffuse colour and its map, opacity, and the index of refraction ---- */

typedef struct {
    ew_material_table *table;
    ew_map files, materials;
    bool lacks_a_file;
} mtl_library;

/* A material enters the table when it is first used, so unused textures are never read. */
typedef struct {
    ew_rgba color;
    const char *texture_name, *folder;
    float ior, scale[2], offset[2];
    bool has_opacity, is_clamped, is_unrefracted;
    uint32_t material;
} mtl_definition;

typedef struct {
    mtl_library *library;
    ew_scanner scanner;
    const char *name, *folder;
    mtl_definition *current;
} mtl_file;

#define WARN(file, ...)                                                                            \
    ew_builder_note((file)->library->table->source->builder, EW_NOTE_WARNING, (file)->name,        \
                    (file)->scanner.line, NULL, __VA_ARGS__)

static ew_status define(mtl_definition **made, mtl_library *library, ew_bytes name)
{
    ew_arena *scratch = library->table->source->scratch;
    EW_NEW(*made, scratch, 1);
    **made =
        (mtl_definition){.color = ew_color_default().face, .scale = {1, 1}, .material = EW_NONE};
    return ew_map_set(&library->materials, scratch, ew_digest_of(name.data, name.size), *made);
}

static ew_status read_color(mtl_file *file)
{
    float rgb[3];
    int count = ew_scan_floats(rgb, 3, &file->scanner);
    if (count != 1 && count != 3)
        return WARN(file, "ignored a colour that is not one number or three");
    file->current->color = (ew_rgba){ew_color_byte(rgb[0]), ew_color_byte(rgb[count / 2]),
                                     ew_color_byte(rgb[count - 1]), file->current->color.a};
    return EW_OK;
}

/* Programs disagree on the sense of Tr, so d wins, and a Tr that would hide all is not believed. */
static ew_status read_opacity(mtl_file *file, bool is_transparency)
{
    float value;
    if (!ew_scan_floats(&value, 1, &file->scanner))
        return WARN(file, "ignored an opacity that is not a number");
    if (!is_transparency || (!file->current->has_opacity && value < 1))
        file->current->color.a = ew_color_byte(is_transparency ? 1 - value : value);
    file->current->has_opacity |= !is_transparency;
    return EW_OK;
}

static ew_status read_ior(mtl_file *file)
{
    float ior;
    if (!ew_scan_floats(&ior, 1, &file->scanner) || !isfinite(ior))
        return WARN(file, "ignored an index of refraction that is not a number");
    file->current->ior = ior;
    return EW_OK;
}

static void read_map_option(mtl_file *file)
{
    ew_bytes option = ew_scan_token(&file->scanner);
    float values[3];
    int count = ew_scan_floats(values, 3, &file->scanner);
    if (!count) {
        ew_bytes value = ew_scan_token(&file->scanner);
        if (ew_token_is_nocase(option, "-clamp"))
            file->current->is_clamped = ew_token_is_nocase(value, "on");
    }
    for (int i = 0; i < count && i < 2 && ew_token_in_nocase(option, "-s|-o"); i++)
        (ew_token_is_nocase(option, "-s") ? file->current->scale : file->current->offset)[i] =
            values[i];
}

static ew_status read_map(mtl_file *file)
{
    while (ew_scan_blanks(&file->scanner) == '-')
        read_map_option(file);
    ew_bytes name = ew_token_unquoted(ew_scan_rest(&file->scanner));
    file->current->folder = file->folder;
    if (name.size)
        EW_ALLOCATED(file->current->texture_name,
                     ew_arena_string(file->library->table->source->scratch, name.data, name.size));
    return EW_OK;
}

static ew_status read_mtl_statement(mtl_file *file)
{
    ew_bytes keyword = ew_scan_token(&file->scanner);
    if (ew_token_is_nocase(keyword, "newmtl"))
        return define(&file->current, file->library, ew_scan_rest(&file->scanner));
    if (!file->current)
        return EW_OK;
    if (ew_token_is_nocase(keyword, "Kd"))
        return read_color(file);
    if (ew_token_in_nocase(keyword, "d|Tr"))
        return read_opacity(file, keyword.size == 2);
    if (ew_token_is_nocase(keyword, "Ni"))
        return read_ior(file);
    /* Programs write an index for every material; only illumination models 6 and 7 refract. */
    if (ew_token_is_nocase(keyword, "illum"))
        file->current->is_unrefracted = !ew_token_in_nocase(ew_scan_token(&file->scanner), "6|7");
    return ew_token_is_nocase(keyword, "map_Kd") ? read_map(file) : EW_OK;
}

static ew_status read_mtl_file(mtl_library *library, ew_bytes name)
{
    const ew_source *source = library->table->source;
    ew_digest key = ew_digest_of(name.data, name.size);
    if (ew_map_find(&library->files, key))
        return EW_OK;
    mtl_file file = {.library = library};
    EW_ALLOCATED(file.name, ew_arena_string(source->scratch, name.data, name.size));
    ew_bytes bytes;
    EW_TRY(ew_source_search_asset(&bytes, source, file.name));
    if (!bytes.data) {
        library->lacks_a_file = true;
        return ew_source_note_missing(source, "material library", file.name);
    }
    size_t length = (size_t)(ew_last_component(file.name) - file.name);
    EW_ALLOCATED(file.folder, ew_arena_string(source->scratch, name.data, length));
    ew_error fault;
    ew_status status = ew_scan_start(&file.scanner, bytes, source->scratch, file.name, &fault);
    if (status == EW_NO_MEMORY)
        return status;
    if (status != EW_OK) {
        library->lacks_a_file = true;
        return EW_SOURCE_NOTE(source, EW_NOTE_INCOMPLETE, "left out %.256s, which %s", file.name,
                              fault.text);
    }
    do
        EW_TRY(read_mtl_statement(&file));
    while (ew_scan_next_line(&file.scanner));
    return ew_map_put(&library->files, source->scratch, key, (ew_value){0});
}

/* The format separates names by blanks, but programs also write one name with blanks in it. So a
 * name runs on to a token that ends in .mtl. */
static ew_status read_mtllib(mtl_library *library, ew_scanner *line)
{
    while (ew_scan_has_more(line)) {
        ew_bytes name = {line->at, 0};
        ew_bytes token;
        do {
            token = ew_scan_token(line);
            name.size = (size_t)(token.data + token.size - name.data);
        } while ((token.size < 4 || strncasecmp(token.data + token.size - 4, ".mtl", 4) != 0) &&
                 ew_scan_has_more(line));
        EW_TRY(read_mtl_file(library, ew_token_unquoted(name)));
    }
    return EW_OK;
}

static ew_status add_to_table(mtl_definition *defined, ew_material_table *table)
{
    ew_texture texture = {0};
    if (defined->texture_name)
        EW_TRY(ew_texture_from_file(&texture, table, defined->folder, defined->texture_name));
    if (defined->is_clamped)
        texture.flags = 0;
    EW_TRY(ew_material_add(&defined->material, table, ew_color_direct(defined->color), texture,
                           EW_TWO_SIDED));
    ew_file_material *made = &table->list.items[defined->material];
    made->uv_scale = (ew_uv){defined->scale[0], defined->scale[1]};
    /* An MTL's v runs upwards. */
    made->uv_offset = (ew_uv){defined->offset[0], 1 - defined->scale[1] - defined->offset[1]};
    if (defined->color.a < 255 && defined->ior > 1 && !defined->is_unrefracted)
        made->ior = defined->ior;
    return EW_OK;
}

/* The table's material of that name; failing that, a warning and the plain one. */
static ew_status use_material(uint32_t *material, mtl_library *library, ew_bytes name)
{
    mtl_definition *defined = ew_map_get(&library->materials, ew_digest_of(name.data, name.size));
    if (!defined) {
        EW_TRY(define(&defined, library, name));
        defined->material = EW_PLAIN_FACES;
        if (!library->lacks_a_file && !ew_token_in_nocase(name, "|None|(null)|default"))
            EW_TRY(EW_SOURCE_NOTE(library->table->source, EW_NOTE_WARNING,
                                  "the material %.*s is not defined", EW_SHOWN(name)));
    }
    if (defined->material == EW_NONE)
        EW_TRY(add_to_table(defined, library->table));
    *material = defined->material;
    return EW_OK;
}

/* ---- OBJ ---- */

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
    mtl_library library;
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

/* Colours run from 0 to 1, or from 0 to 255. */
static ew_status add_color(ew_importer *importer, const double rgb[3])
{
    double scale = d_max(d_max(rgb[0], rgb[1]), rgb[2]) > 1.5 ? 1.0 / 255 : 1;
    while (importer->colors.count < importer->points.count)
        EW_PUSH(importer->colors, importer->scratch, ew_color_default().face);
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
        ew_face_vertex corner = {EW_NONE, EW_NONE, EW_NONE};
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
                                   normals ? EW_NONE : corner->normal};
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

    const ew_face_vertex *corners = file->corners.items;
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
        return use_material(&file->material, &file->library, ew_scan_rest(&file->scanner));
    if (ew_token_in_nocase(keyword, "g|s|mg|vp|usemap|maplib"))
        return EW_OK;
    if (ew_token_is_nocase(keyword, "o"))
        return ew_importer_next_object(&file->importer, ew_scan_rest(&file->scanner));
    if (ew_token_is_nocase(keyword, "mtllib"))
        return read_mtllib(&file->library, &file->scanner);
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
