/* The reader of glTF, on small documents whose results have closed forms. */
#include "base/double3.h"
#include "base/file.h"
#include "scene/color.h"
#include "tests/support/exports.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>

/* A document is put together from these. Its strings have single quotes. */
static ew_arena kept;
static char binary[1 << 21];
static size_t binary_size;
static const char *views = "", *accessors = "";
static int view_count, accessor_count;

#define TEXT(...) ew_arena_printf(&kept, __VA_ARGS__)
#define ONE_NODE "'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0}],"
#define MESH(members) "'meshes':[{'primitives':[{'attributes':{'POSITION':0}" members "}]}]"
#define EDGES ",'indices':1,'extensions':{'EXT_mesh_primitive_edge_visibility':"

enum {
    BYTE = 5120,
    UNSIGNED_BYTE,
    SHORT,
    UNSIGNED_SHORT,
    UNSIGNED_INT = 5125,
    FLOAT
};

static void end_test(void)
{
    ew_arena_free(&kept);
    views = accessors = "";
    binary_size = view_count = accessor_count = 0;
}

static int add_view(const void *bytes, size_t size, const char *members)
{
    views = TEXT("%s%s{'buffer':0,'byteOffset':%zu,'byteLength':%zu%s}", views, *views ? "," : "",
                 binary_size, size, members);
    memcpy(binary + binary_size, bytes, size);
    binary_size += size;
    return view_count++;
}

static int add_accessor(int component, const char *type, size_t count, const char *members)
{
    accessors = TEXT("%s%s{'componentType':%d,'type':'%s','count':%zu%s}", accessors,
                     *accessors ? "," : "", component, type, count, members);
    return accessor_count++;
}

#define ADD(component, type, count, item, ...)                                                     \
    add_accessor(component, type, count,                                                           \
                 TEXT(",'bufferView':%d",                                                          \
                      add_view((item[]){__VA_ARGS__}, sizeof((item[]){__VA_ARGS__}), "")))

/* Of area 1/2, facing +z. */
static void add_triangle(void)
{
    ADD(FLOAT, "VEC3", 3, float, 0, 0, 0, 1, 0, 0, 0, 1, 0);
}

static const char *write_json(const char *name, char *text)
{
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return write_text(name, text);
}

static const char *write_gltf(const char *members)
{
    write_scratch("a.bin", binary, binary_size);
    return write_json(
        "a.gltf", TEXT("{'asset':{'version':'2.0'},'buffers':[{'uri':'a.bin','byteLength':%zu}],"
                       "'bufferViews':[%s],'accessors':[%s],%s}",
                       binary_size, views, accessors, members));
}

static const ew_model *load_quietly(const char *members)
{
    const ew_model *model = load_model(write_gltf(members));
    ck_assert_msg(!model->note_count, "%s", model->text + model->notes->text);
    return model;
}

static void assert_refused(const char *members, ew_status status, const char *message)
{
    ew_loader *loader;
    ew_model *model;
    ASSERT_OK(ew_loader_new(&loader, &(ew_load_options){0}, &test_error));
    ck_assert_int_eq(ew_model_load(&model, loader, write_gltf(members), &test_error), status);
    ew_loader_free(loader);
    ck_assert_msg(strstr(test_error.text, message), "%s", test_error.text);
}

static void assert_bounds(const ew_model *model, ew_box wanted)
{
    ew_box box = model->totals.bounds;
    float error = ew_length(ew_sub(box.min, wanted.min)) + ew_length(ew_sub(box.max, wanted.max));
    ck_assert_msg(error <= 1e-5f * ew_box_diagonal(wanted), "%g %g %g to %g %g %g", box.min.x,
                  box.min.y, box.min.z, box.max.x, box.max.y, box.max.z);
}

/* The names of the groups of one kind, but for the root. */
static const char *names_of(const ew_model *model, ew_group_kind kind)
{
    const char *names = "";
    for (uint32_t g = 0; g + 1 < model->group_count; g++)
        if (model->groups[g].kind == kind)
            names = TEXT("%s%s;", names, model->text + model->groups[g].name);
    return names;
}

/* ---- Accessors ---- */

static const struct {
    int component;
    size_t size;
    float lowest, highest;
} components[] = {{BYTE, 1, -128, 127},
                  {UNSIGNED_BYTE, 1, 0, 255},
                  {SHORT, 2, -32768, 32767},
                  {UNSIGNED_SHORT, 2, 0, 65535},
                  {FLOAT, 4, -9, 9}};

/* The bits of the number choose: normalised, strided, with a sparse middle point, and on zeros. */
START_TEST(every_kind_of_accessor_gives_its_points)
{
    uint64_t seed = (uint64_t)_i + 1;
    size_t size = components[_i / 16].size, stride = _i & 2 ? 16 : 3 * size;
    float lowest = components[_i / 16].lowest, highest = components[_i / 16].highest;
    bool is_normalized = _i & 1 && size < 4, is_sparse = _i & 4, is_implied = is_sparse && _i & 8;
    char bytes[4 * 16 + 4] = {0};
    ew_box wanted = is_implied ? (ew_box){0} : EW_EMPTY_BOX;
    for (size_t v = 0; v < 4; v++) {
        float point[3];
        for (size_t k = 0; k < 3; k++) {
            float value = v || k ? rintf(random_between(&seed, lowest, highest)) : lowest;
            memcpy(bytes + 4 + v * stride + k * size,
                   size < 4 ? (void *)&(int32_t){(int32_t)value} : &value, size);
            point[k] = is_normalized ? fmaxf(value / highest, -1) : value;
        }
        if (is_implied ? v == 3 : v != (is_sparse ? 1 : 3))
            wanted = ew_box_add(wanted, (ew_vec3){point[0], point[1], point[2]});
    }
    add_view(bytes, 4 + 2 * stride + 3 * size, _i & 2 ? ",'byteStride':16" : "");
    add_view("\1", 1, "");
    add_view(bytes + 4 + 3 * stride, 3 * size, "");
    add_accessor(components[_i / 16].component, "VEC3", 3,
                 TEXT(",'normalized':%s%s%s", is_normalized ? "true" : "false",
                      is_implied ? "" : ",'bufferView':0,'byteOffset':4",
                      is_sparse ? ",'sparse':{'count':1,'values':{'bufferView':2},"
                                  "'indices':{'bufferView':1,'componentType':5121}}"
                                : ""));
    assert_bounds(load_quietly(ONE_NODE MESH(",'mode':3")), wanted);
}
END_TEST

/* Were all of the points converted for each mesh, this would pass the limit on work. */
START_TEST(many_meshes_share_one_large_accessor)
{
    enum {
        POINTS = 600000,
        MESHES = 4000
    };
    char *bytes = ew_arena_zeroed(&kept, POINTS, 3), *meshes = ew_arena_zeroed(&kept, MESHES, 80);
    bytes[3] = bytes[3 * POINTS - 2] = 1;
    add_accessor(BYTE, "VEC3", POINTS,
                 TEXT(",'bufferView':%d", add_view(bytes, (size_t)3 * POINTS, "")));
    ADD(UNSIGNED_INT, "SCALAR", 3, uint32_t, 0, 1, POINTS - 1);
    char *end = meshes;
    for (int m = 0; m < MESHES; m++)
        end = stpcpy(end, ",{'primitives':[{'attributes':{'POSITION':0},'indices':1}]}");
    ck_assert_double_eq(load_quietly(TEXT("'meshes':[%s]", meshes + 1))->totals.area, MESHES / 2.0);
}
END_TEST

/* ---- Primitives ---- */

static const struct {
    int mode, count;
    uint8_t indices[9];
    uint64_t triangles, lines;
} modes[] = {
    {1, 4, {0, 1, 2, 3}, 0, 2},
    {2, 4, {0, 1, 2, 3}, 0, 4},
    {2, 7, {0, 1, 2, 255, 0, 2, 3}, 0, 6},
    {3, 4, {0, 1, 2, 3}, 0, 3},
    {3, 5, {0, 1, 255, 2, 3}, 0, 2},
    {4, 6, {0, 1, 2, 0, 2, 3}, 2},
    {5, 4, {1, 2, 0, 3}, 2},
    {5, 9, {0, 1, 2, 2, 0, 0, 0, 2, 3}, 2},
    {5, 7, {0, 1, 2, 255, 0, 2, 3}, 2},
    {6, 4, {0, 1, 2, 3}, 2},
};

START_TEST(every_mode_makes_a_square_that_faces_forward)
{
    ADD(FLOAT, "VEC3", 4, float, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0);
    add_accessor(UNSIGNED_BYTE, "SCALAR", modes[_i].count,
                 TEXT(",'bufferView':%d", add_view(modes[_i].indices, modes[_i].count, "")));
    ew_totals totals =
        load_quietly(TEXT(ONE_NODE MESH(",'indices':1,'mode':%d"), modes[_i].mode))->totals;
    ck_assert_uint_eq(totals.triangles, modes[_i].triangles);
    ck_assert_uint_eq(totals.lines, modes[_i].lines);
    ck_assert_double_eq(totals.vector_area[2], modes[_i].triangles / 2.0);
}
END_TEST

START_TEST(points_and_bad_indices_make_it_incomplete)
{
    add_triangle();
    ADD(UNSIGNED_BYTE, "SCALAR", 3, uint8_t, 0, 1, 3);
    const ew_model *model = load_model(write_gltf(
        TEXT(ONE_NODE MESH("},{'attributes':{'POSITION':0},%s"), _i ? "'mode':0" : "'indices':1")));
    ck_assert(model->totals.triangles == 1 && !ew_model_is_complete(model));
}
END_TEST

START_TEST(lines_take_their_material_times_their_vertex_colours)
{
    add_triangle();
    ADD(FLOAT, "VEC3", 3, float, 1, 1, 1, 1, 1, 0, 1, 1, 0);
    const ew_mesh *mesh =
        load_quietly(ONE_NODE
                     "'materials':[{'pbrMetallicRoughness':{'baseColorFactor':[0,1,1,1]}}],"
                     "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'COLOR_0':1},'mode':3,"
                     "'material':0}]}]")
            ->meshes;
    ck_assert_uint_eq(mesh->run_count, 2);
    ck_assert_uint_eq(mesh->runs[0].material.color.code, 0x200FF00 + level_of(0.5));
    ck_assert_uint_eq(mesh->runs[1].material.color.code, 0x200FF00);
}
END_TEST

START_TEST(a_texture_takes_the_set_of_coordinates_that_it_names)
{
    add_triangle();
    ADD(FLOAT, "VEC2", 3, float, 0, 0, 0, 0, 0, 0);
    ADD(FLOAT, "VEC2", 3, float, 0.5f, 0.25f, 0, 0, 0, 0);
    FILE *file = fopen(scratch_path("a b.png"), "wb");
    ASSERT_OK(ew_png_write(file, &(ew_image){&(ew_rgba){1, 2, 3, 255}, 1, 1}, &test_error));
    ck_assert_int_eq(fclose(file), 0);
    const ew_mesh *mesh =
        load_quietly(
            TEXT(ONE_NODE
                 "'images':[{'uri':'a%%20b.png'},{'uri':'unused.png'}],'textures':[{'source':0}],"
                 "'materials':[{'pbrMetallicRoughness':{'baseColorTexture':{'index':0,%s}}}],"
                 "'meshes':[{'primitives':[{'material':0,"
                 "'attributes':{'POSITION':0,'TEXCOORD_0':1,'TEXCOORD_1':2}}]}]",
                 _i ? "'texCoord':1" : "'extensions':{'KHR_texture_transform':{'texCoord':1}}"))
            ->meshes;
    ew_uv uv = mesh->uvs[mesh->triangles->vertex[0]];
    ck_assert(uv.u == 0.5f && uv.v == 0.25f && mesh->texture_count == 1);
}
END_TEST

#define OLDER(members) "'extensions':{'KHR_materials_pbrSpecularGlossiness':{" members "}}"
#define CLEAR "'extensions':{'KHR_materials_transmission':{'transmissionFactor':1}}"

static const struct {
    const char *members;
    ew_rgba color;
    float metallic, roughness;
} finishes[] = {
    {OLDER("'diffuseFactor':[0,0,0,1],'specularFactor':[1,1,0],'glossinessFactor':0.75"),
     {255, 255, 0, 255},
     1,
     0.25f},
    {OLDER("'diffuseFactor':[0,0,0,1],'specularFactor':[0.04,0.04,0.04]"), {0, 0, 0, 255}, 0, 0},
    {OLDER("'diffuseFactor':[1,0,0,1]"), {255, 0, 0, 255}, 0, 0},
    {OLDER("'diffuseFactor':[0,0,0,1],'specularGlossinessTexture':{'index':0}"),
     {0, 0, 0, 255},
     0,
     0.5f},
    {"'pbrMetallicRoughness':{'metallicFactor':0}," CLEAR, {255, 255, 255, 128}, 0, 1},
    {"'pbrMetallicRoughness':{'metallicFactor':1}," CLEAR, {255, 255, 255, 255}, 1, 1},
};

START_TEST(metal_keeps_its_colour_and_is_opaque)
{
    add_triangle();
    const ew_mesh *mesh =
        load_quietly(
            TEXT("'textures':[{}],'materials':[{%s}]," MESH(",'material':0"), finishes[_i].members))
            ->meshes;
    ck_assert(ew_rgba_equal(mesh->runs->material.color.face, finishes[_i].color));
    ck_assert_float_eq(ew_mesh_pbr(mesh)->metallic, finishes[_i].metallic);
    ck_assert_float_eq(ew_mesh_pbr(mesh)->roughness, finishes[_i].roughness);
}
END_TEST

/* ---- Nodes ---- */

/* By Rodrigues's formula. */
static ew_vec3 turn(ew_vec3 point, ew_vec3 axis, float angle)
{
    return ew_add(
        ew_add(ew_scale(point, cosf(angle)), ew_scale(ew_cross(axis, point), sinf(angle))),
        ew_scale(axis, ew_dot(axis, point) * (1 - cosf(angle))));
}

static ew_vec3 random_vector(uint64_t *seed)
{
    float x = random_between(seed, -2, 2), y = random_between(seed, -2, 2);
    return (ew_vec3){x, y, random_between(seed, -2, 2)};
}

/* Scales of either sign, under turns, shear. A mirror keeps the front of a face in front. */
START_TEST(a_chain_of_nodes_moves_points_and_keeps_their_winding)
{
    uint64_t seed = (uint64_t)_i + 1;
    ew_vec3 points[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const char *nodes = "{'mesh':0}";
    for (int n = 0; n < 3; n++) {
        ew_vec3 move = random_vector(&seed), scale = random_vector(&seed);
        ew_vec3 axis = ew_unit(random_vector(&seed));
        float angle = random_between(&seed, -3, 3);
        ew_vec3 q = ew_scale(axis, sinf(angle / 2));
        nodes =
            TEXT("%s,{%s'children':[%d],'translation':[%.9g,%.9g,%.9g],'scale':[%.9g,%.9g,%.9g],"
                 "'rotation':[%.9g,%.9g,%.9g,%.9g]}",
                 nodes, _i >> n & 1 ? "'name':'n'," : "", n, move.x, move.y, move.z, scale.x,
                 scale.y, scale.z, q.x, q.y, q.z, cosf(angle / 2));
        for (ew_vec3 *at = points; at < points + EW_COUNT(points); at++)
            *at = ew_add(move, turn((ew_vec3){at->x * scale.x, at->y * scale.y, at->z * scale.z},
                                    axis, angle));
    }
    add_triangle();
    const ew_model *model = load_quietly(TEXT("'nodes':[%s]," MESH(""), nodes));
    const double *area = model->totals.vector_area;
    ew_vec3 front = {(float)area[0], (float)area[1], (float)area[2]};
    ck_assert_float_gt(ew_dot(front, ew_sub(points[3], points[0])), 0);
    float wanted = ew_length(ew_area_normal(points[0], points[1], points[2])) / 2;
    ck_assert_double_eq_tol(model->totals.area, wanted, 1e-3 * wanted);
    assert_bounds(model, ew_triangle_box(points[0], points[1], points[2]));
}
END_TEST

#define NODES "'nodes':[{'mesh':0,'name':'a'},{'mesh':1},{'mesh':0},"
#define HIDDEN "'extensions':{'KHR_node_visibility':{'visible':false}}"

static const struct {
    const char *members, *parts, *submodels;
} trees[] = {
    {NODES "{'name':'g','children':[0,1,2]}]", "a;named;node 2;", "g;"},
    {NODES "{'children':[0,1]}]", "node 2;a;named;", ""},
    {NODES "{'name':'packed','children':[2]}]", "a;named;packed;", ""},
    {NODES "{'children':[0,1]," HIDDEN "}]", "node 2;", ""},
    {NODES "{'children':[0,1],'scale':[0,0,0]}]", "node 2;", ""},
    {NODES "{}],'scenes':[{'nodes':[0]},{'nodes':[1]}]", "a;", ""},
    {NODES "{}],'scenes':[{'nodes':[0]},{'nodes':[1]}],'scene':1", "named;", ""},
    {"'scene':null", "mesh 0;named;", ""},
};

START_TEST(nodes_are_parts_and_submodels)
{
    add_triangle();
    const char *primitives = "'primitives':[{'attributes':{'POSITION':0}}]";
    const ew_model *model = load_quietly(
        TEXT("'meshes':[{%s},{'name':'named',%s}],%s", primitives, primitives, trees[_i].members));
    ck_assert_str_eq(names_of(model, EW_GROUP_PART), trees[_i].parts);
    ck_assert_str_eq(names_of(model, EW_GROUP_MODEL), trees[_i].submodels);
}
END_TEST

/* The node's own pose comes after each instance's, and its child is not repeated. */
START_TEST(instances_share_a_mesh)
{
    add_triangle();
    ADD(FLOAT, "VEC3", 2, float, 0, 0, 0, 5, 0, 0);
    add_accessor(BYTE, "VEC4", 2,
                 TEXT(",'normalized':true,'bufferView':%d",
                      add_view((int8_t[]){0, 0, 0, 127, 0, 0, 127, 0}, 8, "")));
    const ew_model *model = load_quietly(
        "'nodes':[{'mesh':0,'children':[1],'matrix':[2,0,0,0,0,2,0,0,0,0,2,0,0,0,7,1],'extensions':"
        "{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':1,'ROTATION':2}}}},{'mesh':0}]"
        "," MESH(""));
    ck_assert(model->mesh_count == 1 && model->totals.triangles == 3);
    assert_bounds(model, (ew_box){{0, -2, 7}, {10, 2, 7}});
}
END_TEST

START_TEST(colours_of_instances_are_missed)
{
    add_triangle();
    ck_assert(!ew_model_is_complete(load_model(
        write_gltf("'nodes':[{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':"
                   "{'TRANSLATION':0,'_COLOR_0':0}}}}]," MESH("")))));
}
END_TEST

/* ---- Poses ---- */

START_TEST(the_weights_of_a_node_win_over_those_of_its_mesh)
{
    add_triangle();
    ADD(FLOAT, "VEC3", 3, float, 0, 0, 0, 4, 0, 0, 0, 0, 0);
    ADD(FLOAT, "VEC3", 3, float, 0, 0, 0, 0, 0, 0, 0, 8, 0);
    const ew_model *model =
        load_quietly("'nodes':[{'mesh':0},{'mesh':0,'weights':[0,1]},{'mesh':0,'weights':[0,1]}],"
                     "'meshes':[{'weights':[0.5,0.25],'primitives':[{'attributes':{'POSITION':0},"
                     "'targets':[{'POSITION':1},{'POSITION':2}]}]}]");
    ck_assert_uint_eq(model->mesh_count, 2);
    assert_bounds(model, (ew_box){{0, 0, 0}, {3, 9, 0}});
    ck_assert_double_eq_tol(model->totals.area, 3 * 4.5, 1e-5);
}
END_TEST

/* The joints are at z = 1 and 5. The last vertex hangs on both, through two sets of weights. */
START_TEST(only_its_joints_move_a_skinned_mesh)
{
    add_triangle();
    ADD(UNSIGNED_BYTE, "VEC4", 3, uint8_t, 0, 9, 9, 9, 0, 0, 0, 0, 0, 0, 0, 0);
    ADD(FLOAT, "VEC4", 3, float, 1, 0, 0, 0, 0.5f, 0.5f, 0, 0, 0.25f, 0, 0, 0);
    ADD(UNSIGNED_SHORT, "VEC4", 3, uint16_t, [8] = 1, [11] = 0);
    ADD(FLOAT, "VEC4", 3, float, [8] = 0.75f, [11] = 0);
    const ew_model *model = load_quietly(
        "'scenes':[{'nodes':[0]}],'skins':[{'joints':[1,2]}],'nodes':[{'mesh':0,'skin':0,"
        "'translation':[9,9,9],'scale':[3,2,1],'rotation':[0.6,0,0,0.8]},"
        "{'translation':[0,0,1],'children':[2]},{'translation':[0,0,4]}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2,"
        "'JOINTS_1':3,'WEIGHTS_1':4}}]}]");
    assert_bounds(model, (ew_box){{0, 0, 1}, {1, 1, 4}});
}
END_TEST

/* ---- Edges ---- */

/* Two triangles that meet at a right angle on the x axis, which is the first side of each. */
static void add_fold(void)
{
    ADD(FLOAT, "VEC3", 4, float, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, -1);
    ADD(UNSIGNED_BYTE, "SCALAR", 6, uint8_t, 0, 1, 2, 1, 0, 3);
}

static const struct {
    const char *members;
    uint8_t data[5];
    uint64_t lines, conditional_lines, creases;
} marks[] = {
    {",'indices':1", {0}, 0, 0, 1},
    {EDGES "{'visibility':2}}", {2 | 2 << 2 | 3 << 6, 2}, 3},
    {EDGES "{'visibility':2}}", {2 << 2}, 1, 1},
    {EDGES "{'lineStrings':[{'indices':2}]}}", {0, 1, 255, 2, 0}, 2},
    {",'indices':1,'extensions':{'CESIUM_primitive_outline':{'indices':2}}", {0, 1, 1, 3}, 2},
};

START_TEST(marked_edges_take_the_place_of_creases)
{
    add_fold();
    add_accessor(UNSIGNED_BYTE, "SCALAR", 5,
                 TEXT(",'bufferView':%d", add_view(marks[_i].data, 5, "")));
    ew_totals totals = load_quietly(TEXT(ONE_NODE MESH("%s"), marks[_i].members))->totals;
    ck_assert_uint_eq(totals.lines, marks[_i].lines);
    ck_assert_uint_eq(totals.conditional_lines, marks[_i].conditional_lines);
    ck_assert_uint_eq(totals.creases, marks[_i].creases);
}
END_TEST

/* With 1, the edge is hidden. */
START_TEST(a_silhouette_shows_where_its_normals_face_different_ways)
{
    add_fold();
    ADD(UNSIGNED_BYTE, "SCALAR", 2, uint8_t, !_i, 0);
    ADD(FLOAT, "VEC3", 2, float, 0, 0, 1, 0, -0.6f, 0.8f);
    const ew_mesh *mesh =
        load_quietly(ONE_NODE MESH(EDGES "{'visibility':2,'silhouetteNormals':3}}"))->meshes;
    ck_assert(mesh->pair_count == 1 && !mesh->crease_count);
    const ew_vec3 *at = mesh->positions;
    ew_pair pair = *mesh->pairs;
    for (int step = 0; step < 36; step++) {
        ew_vec3 eye =
            turn((ew_vec3){0.5f, 1, 0.05f}, (ew_vec3){1, 0, 0}, (float)EW_RADIANS(10 * step));
        float first = ew_dot(eye, ew_area_normal(at[pair.p0], at[pair.p1], at[pair.a]));
        float second = ew_dot(eye, ew_area_normal(at[pair.p1], at[pair.p0], at[pair.b]));
        ck_assert_int_eq(first * second < 0, !_i && eye.z * (0.8f * eye.z - 0.6f * eye.y) < 0);
    }
}
END_TEST

START_TEST(our_own_export_reads_back_with_its_lines)
{
    const ew_model *model =
        _i ? load_model(source_path("samples/gems/brilliant.obj")) : load_model("brick-2x4");
    const ew_model *copy = load_model(export_scratch(model, EW_FORMAT_GLB));
    ck_assert_uint_gt(model->totals.pairs, 0);
    ck_assert_uint_eq(copy->note_count, 0);
    ck_assert_uint_eq(copy->totals.triangles, model->totals.triangles);
    ck_assert_uint_eq(copy->totals.lines, model->totals.lines);
    ck_assert_uint_eq(copy->totals.conditional_lines, model->totals.conditional_lines);
    ck_assert_uint_eq(copy->totals.pairs, model->totals.pairs);
    ck_assert_uint_eq(copy->totals.creases, model->totals.creases);
}
END_TEST

/* ---- Files as they are saved ---- */

/* The bytes 0 0 0, 255 0 0, 0 255 0. */
static const struct {
    const char *start, *uri;
} spellings[] = {
    {"", "data:application/octet-stream;base64,AAAA/wAAAP8A"},
    {"\xEF\xBB\xBF", "DATA:;BASE64,AAAA/wAAAP8A"},
    {"\r\n", "data:application\\/gltf-buffer;base64,AAAA\\/wAAAP8A"},
    {"", "data:;base64,AAAA%2FwAAAP8A"},
    {"", "data:,%00%00%00%ff%00%00%00%FF%00"},
    {"", "caf%C3%A9%20data.bin"},
    {"", ".\\\\Caf\xE9 data.BIN"},
};

START_TEST(every_spelling_of_a_buffer_is_read)
{
    write_scratch("caf\xC3\xA9 data.bin", "\0\0\0\xFF\0\0\0\xFF", 9);
    const ew_model *model = load_model(write_json(
        "a.gltf", TEXT("%s{'extras':'\\'uri\\':\\'data:','asset':{'version':'2.0'},"
                       "'buffers':[{'uri' :\t'%s'}],'bufferViews':[{'buffer':0,'byteLength':9.0}],"
                       "'accessors':[{'bufferView':0,'componentType':5121,'count':3,'type':'VEC3'}]"
                       "," MESH("") "}",
                       spellings[_i].start, spellings[_i].uri)));
    assert_bounds(model, (ew_box){{0, 0, 0}, {255, 255, 0}});
}
END_TEST

START_TEST(slips_with_a_plain_meaning_pass)
{
    add_triangle();
    const ew_model *model = load_quietly(
        "'nodes':[{'mesh':0,'skin':-1,'matrix':[],'extensions':[]}],'materials':[{'doubleSided':1,"
        "'alphaMode':'','emissiveFactor':[0,1,0,1],'emissiveTexture':{'index':-1},"
        "'pbrMetallicRoughness':{'baseColorFactor':[1,0,0],'baseColorTexture':{}}}]," MESH(
            ",'material':0,'indices':-1,'mode':-1"));
    const ew_material *material = &model->meshes->runs->material;
    ck_assert(ew_rgba_equal(material->color.face, (ew_rgba){255, 0, 0, 255}));
    ck_assert(material->flags & EW_TWO_SIDED);
    ck_assert(ew_mesh_pbr(model->meshes)->emission[1] == 1);
}
END_TEST

#ifdef HAVE_MESHOPTIMIZER_H

/* In six bits, luma 32, orange 16 and green -8 are 56, 24, 24; alpha is 63. */
START_TEST(meshopt_has_a_filter_for_colours)
{
    void *library = dlopen("libmeshoptimizer.so", RTLD_LAZY);
    if (!library)
        return;
    size_t (*encode)(char *, size_t, const void *, size_t, size_t);
    *(void **)&encode = dlsym(library, "meshopt_encodeVertexBuffer");
    const int8_t bytes[] = {32, 16, -8, 63, 32, 16, -8, 63, 32, 16, -8, 63};
    const int16_t shorts[] = {32, 16, -8, 63, 32, 16, -8, 63, 32, 16, -8, 63};
    char packed[256];
    size_t stride = _i ? 8 : 4;
    size_t size = encode(packed, sizeof packed, _i ? (const void *)shorts : bytes, 3, stride);
    add_triangle();
    add_view(
        packed, size,
        TEXT(",'buffer':1,'extensions':{'KHR_meshopt_compression':{'buffer':0,'byteOffset':36,"
             "'byteLength':%zu,'byteStride':%zu,'count':3,'mode':'ATTRIBUTES','filter':'COLOR'}}",
             size, stride));
    add_accessor(_i ? UNSIGNED_SHORT : UNSIGNED_BYTE, "VEC4", 3,
                 ",'bufferView':1,'normalized':true");
    ew_rgba color =
        load_quietly("'buffers':[{'uri':'a.bin'},{}],"
                     "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'COLOR_0':1}}]}]")
            ->meshes->runs->material.color.face;
    ck_assert(color.r == level_of(56.0 / 63) && color.g == level_of(24.0 / 63) &&
              color.b == color.g);
}
END_TEST

#endif

/* ---- Faults and limits ---- */

/* A second accessor, and the rest of the document. */
static const struct {
    const char *accessor, *members, *message;
    ew_status status;
} faults[] = {
    {"", "'extensionsRequired':['KHR_lights_punctual','KHR_texture_basisu']",
     "requires the extension KHR_texture_basisu"},
    {"", "'asset':{'version':'2.1','minVersion':'2.1'}", "needs glTF 2.1"},
    {"", "'asset':{'version':'3.0'}", "needs glTF 3.0"},
    {"", "'asset':{}", "is not glTF"},
    {"", "'nodes':[", "bad JSON"},
    {"", "'nodes':[{'mesh':1}]," MESH(""),
     "nodes[0].mesh is not the number of one of the 1 meshes"},
    {"", "'nodes':[{'scale':[1,1]}]", "nodes[0].scale must be 3 numbers"},
    {"", "'scenes':[{'nodes':[0]}],'nodes':[{'children':[1]},{'children':[0]}]", "holds itself"},
    {"", MESH(",'mode':7"), "meshes[0].primitives[0] has the unknown \"mode\" 7"},
    {"", MESH(",'indices':0"), "accessors[0] has the wrong \"type\" for indices"},
    {"", "'buffers':[{'uri':'b.bin'}]," MESH(""), "cannot find the buffer b.bin"},
    {"", "'buffers':[{'uri':'data:;base64,!'}]," MESH(""), "buffers[0] has a damaged data: URI"},
    {"", "'bufferViews':[{'buffer':0,'byteLength':37}]," MESH(""), "runs past the 36 bytes"},
    {",'bufferView':0,'byteOffset':34", MESH(",'indices':1"), "accessors[1] runs past the end"},
    {",'sparse':{'count':1,'values':{'bufferView':0},'indices':{'bufferView':0,'byteOffset':12,"
     "'componentType':5125}}",
     MESH(",'indices':1"), "accessors[1].sparse has an index past the end"},
    {",'bufferView':0,'count':2,'type':'VEC3'",
     "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':1}}]}]",
     "has 3 vertices, but only 2 of NORMAL"},
    {",'count':30000000", MESH(",'indices':1"), "expands to more than", EW_OVER_LIMIT},
    {",'count':300000000", MESH(",'indices':1"), "more than 64000000 faces", EW_OVER_LIMIT},
};

START_TEST(a_fault_is_named)
{
    add_triangle();
    add_accessor(UNSIGNED_BYTE, "SCALAR", 3, faults[_i].accessor);
    assert_refused(faults[_i].members, faults[_i].status ? faults[_i].status : EW_BAD_INPUT,
                   faults[_i].message);
}
END_TEST

START_TEST(nodes_nest_only_so_deep)
{
    char *nodes = ew_arena_zeroed(&kept, 5000, 24), *end = nodes;
    for (int n = 1; n < 5000; n++)
        end += sprintf(end, "{'children':[%d]},", n);
    assert_refused(TEXT("'nodes':[%s{}]", nodes), EW_OVER_LIMIT, "nest more than");
}
END_TEST

START_TEST(a_texture_that_needs_an_extension_is_named)
{
    add_triangle();
    const ew_model *model = load_model(write_gltf(
        "'textures':[{'extensions':{'KHR_texture_basisu':{'source':0}}}],'materials':[{"
        "'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}}]," MESH(",'material':0")));
    ck_assert(!ew_model_is_complete(model));
    ck_assert_ptr_nonnull(strstr(model->text + model->notes->text, "KHR_texture_basisu"));
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("glTF");
    tcase_add_checked_fixture(tests, NULL, end_test);
    tcase_add_loop_test(tests, every_kind_of_accessor_gives_its_points, 0,
                        16 * EW_COUNT(components));
    tcase_add_test(tests, many_meshes_share_one_large_accessor);
    tcase_add_loop_test(tests, every_mode_makes_a_square_that_faces_forward, 0, EW_COUNT(modes));
    tcase_add_loop_test(tests, points_and_bad_indices_make_it_incomplete, 0, 2);
    tcase_add_test(tests, lines_take_their_material_times_their_vertex_colours);
    tcase_add_loop_test(tests, a_texture_takes_the_set_of_coordinates_that_it_names, 0, 2);
    tcase_add_loop_test(tests, metal_keeps_its_colour_and_is_opaque, 0, EW_COUNT(finishes));
    tcase_add_loop_test(tests, a_chain_of_nodes_moves_points_and_keeps_their_winding, 0, 24);
    tcase_add_loop_test(tests, nodes_are_parts_and_submodels, 0, EW_COUNT(trees));
    tcase_add_test(tests, instances_share_a_mesh);
    tcase_add_test(tests, colours_of_instances_are_missed);
    tcase_add_test(tests, the_weights_of_a_node_win_over_those_of_its_mesh);
    tcase_add_test(tests, only_its_joints_move_a_skinned_mesh);
    tcase_add_loop_test(tests, marked_edges_take_the_place_of_creases, 0, EW_COUNT(marks));
    tcase_add_loop_test(tests, a_silhouette_shows_where_its_normals_face_different_ways, 0, 2);
    tcase_add_loop_test(tests, our_own_export_reads_back_with_its_lines, 0, 2);
    tcase_add_loop_test(tests, every_spelling_of_a_buffer_is_read, 0, EW_COUNT(spellings));
    tcase_add_test(tests, slips_with_a_plain_meaning_pass);
#ifdef HAVE_MESHOPTIMIZER_H
    tcase_add_loop_test(tests, meshopt_has_a_filter_for_colours, 0, 2);
#endif
    tcase_add_loop_test(tests, a_fault_is_named, 0, EW_COUNT(faults));
    tcase_add_test(tests, nodes_nest_only_so_deep);
    tcase_add_test(tests, a_texture_that_needs_an_extension_is_named);
    Suite *suite = suite_create("glTF");
    suite_add_tcase(suite, tests);
    return suite;
}
