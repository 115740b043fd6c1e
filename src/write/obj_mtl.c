/* Wavefront OBJ with its MTL: an object for each part, then one for all the edge lines, since some
 * readers cannot mix faces and lines. */
#include "write/paint.h"

#define NORMAL_SLOT_BITS 16
#define NORMAL_DECIMALS 3 /* a mesh's normals have ten bits */

typedef struct {
    char name[EW_COLOR_NAME_SIZE + 16];
    ew_rgba color;
    float ior;
    const ew_texture *texture; /* or NULL */
    const char *texture_name;
} obj_material;

/* A vertex as a face names it, such as " 12//7". */
typedef struct {
    char text[39];
    uint8_t length;
} token;

typedef struct {
    uint32_t packed, number;
} normal_slot;

typedef struct {
    ew_exporter *exporter;
    ew_sink *sink;
    EW_LIST(obj_material) materials;
    ew_map material_numbers;
    uint32_t material; /* in use, or EW_NONE */
    uint64_t point_count, uv_count;
    uint32_t normal_count;
    normal_slot *normals; /* some that have been written; most models have few directions */
    EW_LIST(token) tokens;
    bool has_lines;
} obj_writer;

/* The rest of a line, with nothing that could end it or join it to the next. */
static void write_named(ew_sink *sink, const char *keyword, const char *name)
{
    ew_sink_text(sink, keyword);
    for (; *name; name++) {
        bool is_unsafe = (unsigned char)*name < ' ' || *name == '\x7F' || *name == '\\';
        ew_sink_bytes(sink, is_unsafe ? "_" : name, 1);
    }
    ew_sink_text(sink, "\n");
}

static ew_status find_material(uint32_t *number, obj_writer *writer, const ew_instance *instance,
                               const ew_run *run)
{
    ew_exporter *exporter = writer->exporter;
    ew_color color = ew_color_resolve(run->material.color, instance->color);
    obj_material material = {.color = color.face};
    if (ew_refracts(run->material.ior, color.face))
        material.ior = run->material.ior;
    ew_digest key = {0};
    if (run->material.texture != EW_NONE) {
        material.texture = &exporter->model->meshes[instance->mesh].textures[run->material.texture];
        EW_TRY(ew_texture_key(&key, exporter, material.texture));
    }
    key = ew_digest_chain(key, &color.face, sizeof color.face);
    key = ew_digest_chain(key, &material.ior, sizeof material.ior);
    const ew_value *known = ew_map_find(&writer->material_numbers, key);
    *number = (uint32_t)(known ? known->number : writer->materials.count);
    if (known)
        return EW_OK;
    ew_color_name(material.name, exporter->model, color);
    if (material.texture || material.ior)
        snprintf(material.name + strlen(material.name), 16, "_%u", *number);
    EW_PUSH(writer->materials, &exporter->arena, material);
    return ew_map_put(&writer->material_numbers, &exporter->arena, key, (ew_value){*number});
}

static ew_status use_material(obj_writer *writer, const ew_instance *instance, const ew_run *run)
{
    if (!writer->exporter->options.open_companion)
        return EW_OK;
    uint32_t number;
    EW_TRY(find_material(&number, writer, instance, run));
    if (number != writer->material)
        write_named(writer->sink, "usemtl ", writer->materials.items[number].name);
    writer->material = number;
    return EW_OK;
}

static ew_status list_materials(void *context, const ew_instance *instance, const char *object)
{
    (void)object;
    obj_writer *writer = context;
    const ew_mesh *mesh = &writer->exporter->model->meshes[instance->mesh];
    uint32_t number;
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        if (run->triangles.count || (run->edges.count && !writer->exporter->options.no_lines))
            EW_TRY(find_material(&number, writer, instance, run));
    return EW_OK;
}

static ew_status open_companion(ew_sink *sink, const char **name, ew_exporter *exporter,
                                const char *suffix)
{
    FILE *stream;
    const char *given;
    EW_TRY(exporter->options.open_companion(exporter->options.context, &stream, &given, suffix,
                                            exporter->error));
    EW_ALLOCATED(*name, ew_arena_string(&exporter->arena, given, strlen(given)));
    return ew_sink_start(sink, stream, &exporter->scratch);
}

static ew_status write_texture(obj_material *material, ew_exporter *exporter, size_t number)
{
    ew_painted painted;
    EW_TRY(ew_texture_paint(&painted, exporter, material->texture, material->color));
    char suffix[32];
    snprintf(suffix, sizeof suffix, "-texture%zu.%s", number, painted.is_jpeg ? "jpg" : "png");
    ew_sink sink;
    ew_arena_reset(&exporter->scratch);
    EW_TRY(open_companion(&sink, &material->texture_name, exporter, suffix));
    ew_sink_bytes(&sink, painted.file.data, painted.file.size);
    return ew_sink_finish(&sink, exporter->error);
}

static void write_material(ew_sink *sink, const obj_material *material)
{
    ew_rgba color = material->color;
    if (material->texture) /* most programs multiply the two */
        color = (ew_rgba){255, 255, 255, color.a};
    write_named(sink, "newmtl ", material->name);
    char *to = ew_put_text(ew_sink_room(sink), "Kd");
    const uint8_t channels[] = {color.r, color.g, color.b, color.a};
    for (int i = 0; i < 4; i++)
        to = ew_put_fixed(ew_put_text(to, i < 3 ? " " : "\nd "), channels[i] / 255.0, 4);
    if (material->ior)
        to = ew_put_float(ew_put_text(to, "\nillum 7\nNi "), material->ior);
    sink->at = ew_put_text(to, "\n");
    if (material->texture)
        write_named(sink, material->texture->flags ? "map_Kd " : "map_Kd -clamp on ",
                    material->texture_name);
}

static ew_status write_library(obj_writer *writer)
{
    ew_exporter *exporter = writer->exporter;
    EW_TRY(ew_export_each(exporter, list_materials, writer));
    for (size_t m = 0, textured = 0; m < writer->materials.count; m++)
        if (writer->materials.items[m].texture)
            EW_TRY(write_texture(&writer->materials.items[m], exporter, textured++));
    ew_sink sink;
    const char *name;
    EW_TRY(open_companion(&sink, &name, exporter, ".mtl"));
    ew_sink_text(&sink, EW_OBJ_SIGNATURE);
    for (size_t m = 0; m < writer->materials.count; m++)
        write_material(&sink, &writer->materials.items[m]);
    write_named(writer->sink, "mtllib ", name);
    return ew_sink_finish(&sink, exporter->error);
}

static ew_status write_points(obj_writer *writer, const ew_point_set *set, const ew_affine *matrix)
{
    for (uint32_t p = 0; p < set->count; p++) {
        char *to = ew_put_text(ew_sink_room(writer->sink), "v ");
        to = ew_put_position(to, &writer->exporter->coordinates,
                             ew_transform(matrix, set->points[p]), ' ');
        writer->sink->at = ew_put_text(to, "\n");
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
        ew_put_fixed(ew_put_text(ew_sink_room(writer->sink), "vn "), normal.x, NORMAL_DECIMALS);
    to = ew_put_fixed(ew_put_text(to, " "), normal.y, NORMAL_DECIMALS);
    to = ew_put_fixed(ew_put_text(to, " "), normal.z, NORMAL_DECIMALS);
    writer->sink->at = ew_put_text(to, "\n");
    *slot = (normal_slot){packed, ++writer->normal_count};
    return slot->number;
}

static uint32_t uv_number(obj_writer *writer, ew_uv uv)
{
    char *to = ew_put_float(ew_put_text(ew_sink_room(writer->sink), "vt "), uv.u);
    to = ew_put_float(ew_put_text(to, " "), 1 - uv.v);
    writer->sink->at = ew_put_text(to, "\n");
    return (uint32_t)++writer->uv_count;
}

/* A run of an instance, as it is being written. */
typedef struct {
    const ew_instance *instance;
    const ew_mesh *mesh;
    const ew_point_set *set;
    uint32_t first_point;
    const ew_uv_frame *frame; /* NULL without a texture */
} placed_run;

static void make_token(token *made, obj_writer *writer, const placed_run *at, uint32_t vertex)
{
    char text[3 * EW_DECIMAL_ROOM];
    char *to = ew_put_uint(ew_put_text(text, " "), at->first_point + at->set->of_vertex[vertex]);
    *to++ = '/';
    if (at->frame)
        to = ew_put_uint(to, uv_number(writer, ew_uv_in_frame(at->frame, at->mesh->uvs[vertex])));
    *to++ = '/';
    ew_vec3 normal = ew_normal_unpack(at->mesh->normals[vertex]);
    to = ew_put_uint(to, normal_number(writer, ew_transform_vector(&at->instance->matrix, normal)));
    memcpy(made->text, text, sizeof made->text);
    made->length = (uint8_t)(to - text);
}

/* A vertex is named by about three faces, so its text is made once and then copied. */
static void write_triangles(obj_writer *writer, const placed_run *at, ew_range range)
{
    const ew_triangle *triangles = at->mesh->triangles + range.first;
    token *tokens = writer->tokens.items;
    for (uint32_t t = 0; t < range.count; t++)
        for (int k = 0; k < 3; k++)
            tokens[triangles[t].vertex[k]].length = 0;
    for (uint32_t t = 0; t < range.count; t++)
        for (int k = 0; k < 3; k++)
            if (!tokens[triangles[t].vertex[k]].length)
                make_token(&tokens[triangles[t].vertex[k]], writer, at, triangles[t].vertex[k]);
    bool mirrors = ew_determinant(&at->instance->matrix) < 0;
    for (uint32_t t = 0; t < range.count; t++) {
        ew_triangle triangle = ew_wound(triangles[t], mirrors);
        char *to = ew_put_text(ew_sink_room(writer->sink), "f");
        for (int k = 0; k < 3; k++) {
            memcpy(to, &tokens[triangle.vertex[k]], sizeof *tokens);
            to += tokens[triangle.vertex[k]].length;
        }
        writer->sink->at = ew_put_text(to, "\n");
    }
}

static ew_status write_faces(void *context, const ew_instance *instance, const char *object)
{
    obj_writer *writer = context;
    ew_exporter *exporter = writer->exporter;
    const ew_mesh *mesh = &exporter->model->meshes[instance->mesh];
    if (object) {
        write_named(writer->sink, "o ", *object ? object : "model");
        writer->material = EW_NONE; /* some readers forget it */
    }
    placed_run at = {instance, mesh, .first_point = (uint32_t)writer->point_count + 1};
    EW_TRY(ew_face_points(&at.set, exporter, instance->mesh));
    EW_TRY(write_points(writer, at.set, &instance->matrix));
    EW_RESERVE(writer->tokens, &exporter->arena, mesh->vertex_count);
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        if (!run->triangles.count)
            continue;
        ew_uv_frame frame;
        at.frame = run->material.texture == EW_NONE ? NULL : &frame;
        if (at.frame)
            EW_TRY(ew_texture_frame(&frame, exporter, &mesh->textures[run->material.texture]));
        EW_TRY(use_material(writer, instance, run));
        write_triangles(writer, &at, run->triangles);
    }
    return EW_OK;
}

static ew_status write_lines(void *context, const ew_instance *instance, const char *object)
{
    (void)object;
    obj_writer *writer = context;
    const ew_mesh *mesh = &writer->exporter->model->meshes[instance->mesh];
    if (mesh->edge_count && !writer->has_lines) {
        ew_sink_text(writer->sink, "o lines\n");
        writer->has_lines = true;
        writer->material = EW_NONE;
    }
    uint32_t first = (uint32_t)writer->point_count + 1;
    const ew_point_set *set;
    EW_TRY(ew_edge_points(&set, writer->exporter, instance->mesh));
    EW_TRY(write_points(writer, set, &instance->matrix));
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        if (run->edges.count)
            EW_TRY(use_material(writer, instance, run));
        for (uint32_t e = 0; e < run->edges.count; e++) {
            const uint32_t *ends = mesh->edges[run->edges.first + e].vertex;
            char *to = ew_put_text(ew_sink_room(writer->sink), "l ");
            to = ew_put_text(ew_put_uint(to, first + set->of_vertex[ends[0]]), " ");
            writer->sink->at = ew_put_text(ew_put_uint(to, first + set->of_vertex[ends[1]]), "\n");
        }
    }
    return EW_OK;
}

ew_status ew_write_obj(ew_exporter *exporter)
{
    obj_writer writer = {exporter, &exporter->sink, .material = EW_NONE};
    EW_NEW_ZEROED(writer.normals, &exporter->arena, 1 << NORMAL_SLOT_BITS);
    ew_sink_text(writer.sink, EW_OBJ_SIGNATURE);
    if (exporter->options.open_companion)
        EW_TRY(write_library(&writer));
    EW_TRY(ew_export_each(exporter, write_faces, &writer));
    return exporter->options.no_lines ? EW_OK : ew_export_each(exporter, write_lines, &writer);
}
