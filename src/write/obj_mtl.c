/* Wavefront OBJ with its MTL: an object for each part, then one for all the edge lines, since some
 * readers cannot mix faces and lines. */
#include "write/material.h"

#define NORMAL_SLOT_BITS 16
#define NORMAL_DECIMALS 3 /* a mesh's normals have ten bits */

typedef struct {
    char name[EW_COLOR_NAME_SIZE + 16];
    ew_export_material given;
    const char *texture_names[EW_TEXTURE_SLOTS];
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
    ew_map material_numbers, texture_names;
    bool has_colors;         /* so all points get one, since some readers need that */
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

static ew_status find_material(uint32_t *number, obj_writer *writer,
                               const ew_export_material *given)
{
    /* Only what an MTL holds tells materials apart. */
    ew_color color = given->base.color;
    obj_material material = {.given = *given};
    material.given.base =
        (ew_material){{color.face},
                      EW_NONE,
                      given->base.flags & EW_PBR,
                      ew_refracts(given->base.ior, color.face) ? given->base.ior : 0};
    ew_digest key = ew_digest_of(&material.given, sizeof material.given);
    size_t count = writer->materials.count;
    EW_TRY(ew_map_intern(number, &writer->material_numbers, &writer->exporter->arena, key, count));
    if (*number < count)
        return EW_OK;
    ew_color_name(material.name, writer->exporter->model, color);
    if (ew_has_textures(given) || material.given.base.flags || material.given.base.ior)
        snprintf(material.name + strlen(material.name), 16, "_%u", *number);
    EW_PUSH(writer->materials, &writer->exporter->arena, material);
    return EW_OK;
}

/* Gives the run's material, and names it unless it is the current one. */
static ew_status use_material(ew_export_material *material, obj_writer *writer, const ew_visit *at,
                              const ew_run *run)
{
    EW_TRY(ew_export_material_of(material, writer->exporter, at->mesh, run, at->instance.color));
    if (!writer->exporter->options.open_companion)
        return EW_OK;
    uint32_t number;
    EW_TRY(find_material(&number, writer, material));
    if (number != writer->material)
        write_named(writer->out, "usemtl ", writer->materials.items[number].name);
    writer->material = number;
    return EW_OK;
}

static ew_status list_materials(void *context, const ew_visit *at)
{
    obj_writer *writer = context;
    const ew_mesh *mesh = at->mesh;
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        if (!ew_exports_run(writer->exporter, run))
            continue;
        ew_export_material material;
        uint32_t number;
        EW_TRY(ew_export_material_of(&material, writer->exporter, mesh, run, at->instance.color));
        EW_TRY(find_material(&number, writer, &material));
    }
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

static ew_status write_texture(obj_material *material, ew_texture_slot slot, obj_writer *writer)
{
    ew_exporter *exporter = writer->exporter;
    ew_bytes file;
    EW_TRY(ew_export_image(&file, exporter, &material->given, slot));
    ew_digest key = ew_digest_of(file.data, file.size);
    const char **name = &material->texture_names[slot];
    *name = ew_map_get(&writer->texture_names, key);
    if (*name)
        return EW_OK;
    char suffix[48];
    snprintf(suffix, sizeof suffix, "-texture%zu.%s", writer->texture_names.count,
             ew_is_jpeg(file) ? "jpg" : "png");
    ew_buffered_writer out;
    EW_TRY(open_companion(&out, name, exporter, suffix));
    ew_writer_bytes(&out, file.data, file.size);
    EW_TRY(ew_writer_finish(&out, EW_OK));
    return ew_map_set(&writer->texture_names, &exporter->arena, key, *name);
}

static char *put_color(char *to, ew_rgba color, double strength)
{
    const uint8_t channels[] = {color.r, color.g, color.b};
    for (int i = 0; i < 3; i++)
        to = ew_put_fixed(ew_put_text(to, " "), channels[i] / 255.0 * strength, 4);
    return to;
}

static char *put_pbr(char *to, const ew_pbr *pbr)
{
    to = ew_put_fixed(ew_put_text(to, "\nPm "), pbr->metallic, 4);
    to = ew_put_fixed(ew_put_text(to, "\nPr "), pbr->roughness, 4);
    const float *light = pbr->emission;
    float strength = ew_max(ew_max(light[0], light[1]), ew_max(light[2], 1));
    ew_rgba color = ew_rgba_of_light(
        (ew_linear_rgba){light[0] / strength, light[1] / strength, light[2] / strength});
    if (ew_pbr_emits(pbr))
        to = put_color(ew_put_text(to, "\nKe"), color, strength);
    return pbr->unlit ? ew_put_text(to, "\nillum 0") : to;
}

static void write_map(ew_buffered_writer *out, const obj_material *material, ew_texture_slot slot,
                      const char *keyword)
{
    const ew_export_texture *texture = material->given.textures[slot];
    if (!texture)
        return;
    ew_writer_text(out, keyword);
    write_named(out, texture->texture.flags & ~(uint32_t)EW_NEAREST ? " " : " -clamp on ",
                material->texture_names[slot]);
}

static void write_material(ew_buffered_writer *out, const obj_material *material)
{
    const ew_export_material *given = &material->given;
    bool is_pbr = given->base.flags & EW_PBR;
    ew_rgba color = given->base.color.face;
    write_named(out, "newmtl ", material->name);
    /* Most programs multiply a colour and its texture. */
    char *to = put_color(ew_put_text(ew_writer_reserve(out), "Kd"),
                         ew_has_textures(given) && !is_pbr ? EW_WHITE : color, 1);
    to = ew_put_fixed(ew_put_text(to, "\nd "), color.a / 255.0, 4);
    if (is_pbr)
        to = put_pbr(to, &given->pbr);
    if (given->base.ior)
        to = ew_put_float(ew_put_text(to, "\nillum 7\nNi "), given->base.ior);
    out->at = ew_put_text(to, "\n");
    write_map(out, material, EW_BASE_TEXTURE, "map_Kd");
    if (given->pbr.alpha_mode != EW_ALPHA_OPAQUE)
        write_map(out, material, EW_BASE_TEXTURE, "map_d");
    write_map(out, material, EW_EMISSION_TEXTURE, "map_Ke");
    write_map(out, material, EW_METAL_ROUGHNESS_TEXTURE, "map_Pm -imfchan b");
    write_map(out, material, EW_METAL_ROUGHNESS_TEXTURE, "map_Pr -imfchan g");
}

static ew_status write_library(obj_writer *writer)
{
    ew_exporter *exporter = writer->exporter;
    EW_TRY(ew_export_each(exporter, list_materials, writer));
    for (size_t m = 0; m < writer->materials.count; m++)
        for (ew_texture_slot slot = 0; slot < EW_TEXTURE_SLOTS; slot++)
            if (writer->materials.items[m].given.textures[slot])
                EW_TRY(write_texture(&writer->materials.items[m], slot, writer));
    ew_buffered_writer out;
    const char *name;
    EW_TRY(open_companion(&out, &name, exporter, ".mtl"));
    ew_writer_text(&out, EW_OBJ_SIGNATURE);
    for (size_t m = 0; m < writer->materials.count; m++)
        write_material(&out, &writer->materials.items[m]);
    write_named(writer->out, "mtllib ", name);
    return ew_writer_finish(&out, EW_OK);
}

/* A point's colour multiplies that of its material. */
static ew_status write_points(obj_writer *writer, const ew_point_set *set, const ew_visit *at)
{
    const ew_rgba *colors = ew_mesh_colors(at->mesh);
    for (uint32_t p = 0; p < set->count; p++) {
        char *to = ew_put_text(ew_writer_reserve(writer->out), "v ");
        to = ew_put_position(to, &writer->exporter->coordinates,
                             ew_transform(&at->instance.matrix, set->points[p]), ' ');
        bool has_own =
            set->sources && at->mesh->runs[set->sources[p].run].material.flags & EW_VERTEX_COLORS;
        if (writer->has_colors)
            to = put_color(to, has_own ? colors[set->sources[p].vertex] : EW_WHITE, 1);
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
    ew_export_material material;
} placed_run;

static void format_vertex(vertex_text *result, obj_writer *writer, const placed_run *placed,
                          uint32_t triangle, int k)
{
    uint32_t vertex = placed->mesh->triangles[triangle].vertex[k];
    char text[3 * EW_DECIMAL_ROOM];
    char *to = ew_put_uint(ew_put_text(text, " "),
                           placed->first_point +
                               ew_point_at_corner(placed->set, placed->mesh, triangle, k));
    *to++ = '/';
    if (ew_has_textures(&placed->material))
        to = ew_put_uint(
            to, uv_number(writer, ew_pbr_uv(&placed->material.pbr, placed->mesh->uvs[vertex])));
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
                              range.first + t, k);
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
    EW_TRY(ew_export_points(&placed.set, exporter, at->instance.mesh,
                            ew_mesh_colors(mesh) ? EW_OF_COLORED_TRIANGLES : EW_OF_TRIANGLES));
    EW_TRY(write_points(writer, placed.set, at));
    EW_RESERVE(writer->vertex_texts, &exporter->arena, mesh->vertex_count);
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        if (!run->triangles.count)
            continue;
        EW_TRY(use_material(&placed.material, writer, at, run));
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
    EW_TRY(write_points(writer, set, at));
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        ew_export_material material;
        if (run->edges.count)
            EW_TRY(use_material(&material, writer, at, run));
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
    ew_vertex_coloring coloring;
    EW_TRY(ew_export_coloring(&coloring, exporter));
    writer.has_colors = coloring != EW_NO_VERTEX_COLORS;
    ew_writer_text(writer.out, EW_OBJ_SIGNATURE);
    if (exporter->options.open_companion)
        EW_TRY(write_library(&writer));
    EW_TRY(ew_export_each(exporter, write_faces, &writer));
    return exporter->options.no_lines ? EW_OK : ew_export_each(exporter, write_lines, &writer);
}
