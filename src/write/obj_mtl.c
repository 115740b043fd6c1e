/* Wavefront OBJ with its MTL: an object for each part, then one for all the edge lines, since some
 * readers cannot mix faces and lines. */
#include "write/decal.h"

#define NORMAL_SLOT_BITS 16
#define NORMAL_DECIMALS 3 /* a mesh's normals have ten bits */

typedef struct {
    char name[EW_COLOR_NAME_SIZE + 16];
    ew_rgba color;
    float ior;
    const ew_decal *decal; /* or NULL */
    const char *texture_name;
} obj_material;

/* A vertex as a face names it, such as " 12//7". */
typedef struct {
    char text[39];
    uint8_t length;
} vertex_text;

typedef struct {
    uint32_t packed, number;
} normal_slot;

typedef struct {
    ew_exporter *exporter;
    ew_buffered_writer *out;
    EW_LIST(obj_material) materials;
    ew_map material_numbers;
    uint32_t part, material; /* the current ones, or EW_NONE */
    uint64_t point_count, uv_count;
    uint32_t normal_count;
    normal_slot *normals; /* a direct-mapped cache of those written, since few are distinct */
    EW_LIST(vertex_text) vertex_texts;
    bool has_lines;
} obj_writer;

/* The rest of a line, with nothing that could end it or join it to the next. */
static void write_named(ew_buffered_writer *out, const char *keyword, const char *name)
{
    ew_writer_text(out, keyword);
    for (; *name; name++) {
        bool is_unsafe = (unsigned char)*name < ' ' || *name == '\x7F' || *name == '\\';
        ew_writer_bytes(out, is_unsafe ? "_" : name, 1);
    }
    ew_writer_text(out, "\n");
}

static ew_status find_material(uint32_t *number, obj_writer *writer, const ew_visit *at,
                               const ew_run *run)
{
    ew_exporter *exporter = writer->exporter;
    ew_color color = ew_color_resolve(run->material.color, at->instance.color);
    obj_material material = {.color = color.face};
    if (ew_refracts(run->material.ior, color.face))
        material.ior = run->material.ior;
    EW_TRY(ew_decal_find(&material.decal, exporter, at->mesh, run));
    ew_digest key = material.decal ? material.decal->key : (ew_digest){0};
    key = ew_digest_chain(key, &color.face, sizeof color.face);
    key = ew_digest_chain(key, &material.ior, sizeof material.ior);
    size_t count = writer->materials.count;
    EW_TRY(ew_map_intern(number, &writer->material_numbers, &exporter->arena, key, count));
    if (*number < count)
        return EW_OK;
    ew_color_name(material.name, exporter->model, color);
    if (material.decal || material.ior)
        snprintf(material.name + strlen(material.name), 16, "_%u", *number);
    EW_PUSH(writer->materials, &exporter->arena, material);
    return EW_OK;
}

static ew_status use_material(obj_writer *writer, const ew_visit *at, const ew_run *run)
{
    if (!writer->exporter->options.open_companion)
        return EW_OK;
    uint32_t number;
    EW_TRY(find_material(&number, writer, at, run));
    if (number != writer->material)
        write_named(writer->out, "usemtl ", writer->materials.items[number].name);
    writer->material = number;
    return EW_OK;
}

static ew_status list_materials(void *context, const ew_visit *at)
{
    obj_writer *writer = context;
    const ew_mesh *mesh = at->mesh;
    uint32_t number;
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        if (ew_exports_run(writer->exporter, run))
            EW_TRY(find_material(&number, writer, at, run));
    return EW_OK;
}

static ew_status open_companion(ew_buffered_writer *out, const char **name, ew_exporter *exporter,
                                const char *suffix)
{
    FILE *stream;
    const char *given;
    EW_TRY(exporter->options.open_companion(exporter->options.context, &stream, &given, suffix,
                                            exporter->error));
    EW_ALLOCATED(*name, ew_arena_string(&exporter->arena, given, strlen(given)));
    return ew_writer_start(out, stream, exporter->error);
}

static ew_status write_texture(obj_material *material, ew_exporter *exporter, size_t number)
{
    ew_bytes file;
    EW_TRY(ew_decal_composite(&file, exporter, material->decal, material->color));
    char suffix[32];
    snprintf(suffix, sizeof suffix, "-texture%zu.%s", number,
             ew_decal_is_jpeg(material->decal) ? "jpg" : "png");
    ew_buffered_writer out;
    EW_TRY(open_companion(&out, &material->texture_name, exporter, suffix));
    ew_writer_bytes(&out, file.data, file.size);
    return ew_writer_finish(&out, EW_OK);
}

static void write_material(ew_buffered_writer *out, const obj_material *material)
{
    ew_rgba color = material->color;
    if (material->decal) /* most programs multiply the two */
        color = (ew_rgba){255, 255, 255, color.a};
    write_named(out, "newmtl ", material->name);
    char *to = ew_put_text(ew_writer_reserve(out), "Kd");
    const uint8_t channels[] = {color.r, color.g, color.b, color.a};
    for (int i = 0; i < 4; i++)
        to = ew_put_fixed(ew_put_text(to, i < 3 ? " " : "\nd "), channels[i] / 255.0, 4);
    if (material->ior)
        to = ew_put_float(ew_put_text(to, "\nillum 7\nNi "), material->ior);
    out->at = ew_put_text(to, "\n");
    if (material->decal)
        write_named(out, material->decal->texture.flags ? "map_Kd " : "map_Kd -clamp on ",
                    material->texture_name);
}

static ew_status write_library(obj_writer *writer)
{
    ew_exporter *exporter = writer->exporter;
    EW_TRY(ew_export_each(exporter, list_materials, writer));
    for (size_t m = 0, textured = 0; m < writer->materials.count; m++)
        if (writer->materials.items[m].decal)
            EW_TRY(write_texture(&writer->materials.items[m], exporter, textured++));
    ew_buffered_writer out;
    const char *name;
    EW_TRY(open_companion(&out, &name, exporter, ".mtl"));
    ew_writer_text(&out, EW_OBJ_SIGNATURE);
    for (size_t m = 0; m < writer->materials.count; m++)
        write_material(&out, &writer->materials.items[m]);
    write_named(writer->out, "mtllib ", name);
    return ew_writer_finish(&out, EW_OK);
}

static ew_status write_points(obj_writer *writer, const ew_point_set *set, const ew_affine *matrix)
{
    for (uint32_t p = 0; p < set->count; p++) {
        char *to = ew_put_text(ew_writer_reserve(writer->out), "v ");
        to = ew_put_position(to, &writer->exporter->coordinates,
                             ew_transform(matrix, set->points[p]), ' ');
        writer->out->at = ew_put_text(to, "\n");
    }
    writer->point_count += set->count;
    if (writer->point_count > INT32_MAX || writer->uv_count > INT32_MAX)
        return EW_FAIL(writer->exporter->error, EW_OVER_LIMIT,
                       "has more vertices than readers of OBJ can number");
    return EW_OK;
}

static uint32_t normal_number(obj_writer *writer, ew_vec3 direction)
{
    uint32_t packed = ew_normal_pack(ew_unit(direction));
    normal_slot *slot = &writer->normals[packed * 0x9E3779B1u >> (32 - NORMAL_SLOT_BITS)];
    if (slot->number && slot->packed == packed)
        return slot->number;
    ew_vec3 normal = ew_unit(ew_normal_unpack(packed));
    char *to =
        ew_put_fixed(ew_put_text(ew_writer_reserve(writer->out), "vn "), normal.x, NORMAL_DECIMALS);
    to = ew_put_fixed(ew_put_text(to, " "), normal.y, NORMAL_DECIMALS);
    to = ew_put_fixed(ew_put_text(to, " "), normal.z, NORMAL_DECIMALS);
    writer->out->at = ew_put_text(to, "\n");
    *slot = (normal_slot){packed, ++writer->normal_count};
    return slot->number;
}

static uint32_t uv_number(obj_writer *writer, ew_uv uv)
{
    char *to = ew_put_float(ew_put_text(ew_writer_reserve(writer->out), "vt "), uv.u);
    to = ew_put_float(ew_put_text(to, " "), 1 - uv.v);
    writer->out->at = ew_put_text(to, "\n");
    return (uint32_t)++writer->uv_count;
}

/* A run of an instance, as it is being written. */
typedef struct {
    const ew_affine *matrix;
    const ew_mesh *mesh;
    const ew_point_set *set;
    uint32_t first_point;
    const ew_decal *decal; /* or NULL */
} placed_run;

static void format_vertex(vertex_text *result, obj_writer *writer, const placed_run *placed,
                          uint32_t vertex)
{
    char text[3 * EW_DECIMAL_ROOM];
    char *to =
        ew_put_uint(ew_put_text(text, " "), placed->first_point + placed->set->of_vertex[vertex]);
    *to++ = '/';
    if (placed->decal)
        to = ew_put_uint(to,
                         uv_number(writer, ew_decal_uv(placed->decal, placed->mesh->uvs[vertex])));
    *to++ = '/';
    ew_vec3 normal = ew_normal_unpack(placed->mesh->normals[vertex]);
    to = ew_put_uint(to, normal_number(writer, ew_transform_vector(placed->matrix, normal)));
    memcpy(result->text, text, sizeof result->text);
    result->length = (uint8_t)(to - text);
}

/* A vertex is named by about three faces, so its text is made once and then copied. */
static void write_triangles(obj_writer *writer, const placed_run *placed, ew_range range)
{
    const ew_triangle *triangles = placed->mesh->triangles + range.first;
    vertex_text *vertex_texts = writer->vertex_texts.items;
    for (uint32_t t = 0; t < range.count; t++)
        for (int k = 0; k < 3; k++)
            vertex_texts[triangles[t].vertex[k]].length = 0;
    for (uint32_t t = 0; t < range.count; t++)
        for (int k = 0; k < 3; k++)
            if (!vertex_texts[triangles[t].vertex[k]].length)
                format_vertex(&vertex_texts[triangles[t].vertex[k]], writer, placed,
                              triangles[t].vertex[k]);
    bool mirrors = ew_determinant(placed->matrix) < 0;
    for (uint32_t t = 0; t < range.count; t++) {
        ew_triangle triangle = ew_keep_winding(triangles[t], mirrors);
        char *to = ew_put_text(ew_writer_reserve(writer->out), "f");
        for (int k = 0; k < 3; k++) {
            memcpy(to, &vertex_texts[triangle.vertex[k]], sizeof *vertex_texts);
            to += vertex_texts[triangle.vertex[k]].length;
        }
        writer->out->at = ew_put_text(to, "\n");
    }
}

static ew_status write_faces(void *context, const ew_visit *at)
{
    obj_writer *writer = context;
    ew_exporter *exporter = writer->exporter;
    const ew_mesh *mesh = at->mesh;
    if (at->instance.part != writer->part) {
        const char *name = at->model->text + at->model->groups[at->part_group].name;
        write_named(writer->out, "o ", *name ? name : "model");
        writer->part = at->instance.part;
        writer->material = EW_NONE; /* some readers forget it at each object */
    }
    placed_run placed = {&at->instance.matrix, mesh,
                         .first_point = (uint32_t)writer->point_count + 1};
    EW_TRY(ew_export_points(&placed.set, exporter, at->instance.mesh, EW_OF_TRIANGLES));
    EW_TRY(write_points(writer, placed.set, placed.matrix));
    EW_RESERVE(writer->vertex_texts, &exporter->arena, mesh->vertex_count);
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        if (!run->triangles.count)
            continue;
        EW_TRY(ew_decal_find(&placed.decal, exporter, mesh, run));
        EW_TRY(use_material(writer, at, run));
        write_triangles(writer, &placed, run->triangles);
    }
    return ew_writer_status(writer->out);
}

static ew_status write_lines(void *context, const ew_visit *at)
{
    obj_writer *writer = context;
    const ew_mesh *mesh = at->mesh;
    if (mesh->edge_count && !writer->has_lines) {
        ew_writer_text(writer->out, "o lines\n");
        writer->has_lines = true;
        writer->material = EW_NONE;
    }
    uint32_t first = (uint32_t)writer->point_count + 1;
    const ew_point_set *set;
    EW_TRY(ew_export_points(&set, writer->exporter, at->instance.mesh, EW_OF_EDGES));
    EW_TRY(write_points(writer, set, &at->instance.matrix));
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        if (run->edges.count)
            EW_TRY(use_material(writer, at, run));
        for (uint32_t e = 0; e < run->edges.count; e++) {
            const uint32_t *ends = mesh->edges[run->edges.first + e].vertex;
            char *to = ew_put_text(ew_writer_reserve(writer->out), "l ");
            to = ew_put_text(ew_put_uint(to, first + set->of_vertex[ends[0]]), " ");
            writer->out->at = ew_put_text(ew_put_uint(to, first + set->of_vertex[ends[1]]), "\n");
        }
    }
    return ew_writer_status(writer->out);
}

ew_status ew_write_obj(ew_exporter *exporter)
{
    obj_writer writer = {exporter, &exporter->out, .part = EW_NONE, .material = EW_NONE};
    EW_NEW_ZEROED(writer.normals, &exporter->arena, 1 << NORMAL_SLOT_BITS);
    ew_writer_text(writer.out, EW_OBJ_SIGNATURE);
    if (exporter->options.open_companion)
        EW_TRY(write_library(&writer));
    EW_TRY(ew_export_each(exporter, write_faces, &writer));
    return exporter->options.no_lines ? EW_OK : ew_export_each(exporter, write_lines, &writer);
}
