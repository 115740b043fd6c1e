/* The readers of mesh formats. */
#include "base/file.h"
#include "base/image.h"
#include "base/number.h"
#include "base/vec.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CUBE_POINTS "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nv 0 0 2\nv 2 0 2\nv 2 2 2\nv 0 2 2\n"
#define CUBE_FACES "f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"
#define TRIANGLE_POINTS "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define PLY_POINTS(count)                                                                          \
    "ply\nformat ascii 1.0\nelement vertex " #count                                                \
    "\nproperty float x\nproperty float y\nproperty float z\n"
#define PLY_FACES(count) "element face " #count "\nproperty list uchar int vertex_indices\n"

static const int cube_faces[6][4] = {{3, 2, 1, 0}, {4, 5, 6, 7}, {0, 1, 5, 4},
                                     {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}};

static ew_vec3 cube_point(int index)
{
    return (ew_vec3){(index + 1) & 2, index & 2, index & 4 ? 2 : 0};
}

static void assert_cube(const ew_model *model)
{
    ck_assert_uint_eq(model->totals.triangles, 12);
    ck_assert_uint_eq(model->totals.creases, 12);
    ck_assert_uint_eq(model->totals.pairs, 0);
    ck_assert_double_eq_tol(model->totals.area, 24, 1e-4);
    ck_assert_double_eq_tol(model->totals.signed_volume, 8, 1e-4);
    ck_assert_msg(!model->note_count, "%s", model->text + model->notes->text);
}

static void assert_note(const ew_model *model, ew_note_kind kind, uint32_t line, const char *words)
{
    for (const ew_note *note = model->notes; note < model->notes + model->note_count; note++)
        if (note->kind == kind && note->line == line && strstr(model->text + note->text, words))
            return;
    ck_abort_msg("no note at line %u says '%s'", line, words);
}

static void assert_color(ew_rgba color, uint32_t rgba)
{
    ck_assert_uint_eq((uint32_t)color.r << 24 | color.g << 16 | color.b << 8 | color.a, rgba);
}

static ew_status try_loading(const char *path)
{
    ew_loader *loader;
    ASSERT_OK(ew_loader_new(&loader, &(ew_load_options){0}, &test_error));
    ew_model *model = NULL;
    ew_status status = ew_model_load(&model, loader, path, &test_error);
    ew_model_free(model);
    ew_loader_free(loader);
    return status;
}

static FILE *create(const char *name)
{
    FILE *file = fopen(scratch_path(name), "wb");
    ck_assert_ptr_nonnull(file);
    return file;
}

static const ew_model *close_and_load(FILE *file, const char *name)
{
    ck_assert_int_eq(fclose(file), 0);
    return load_model(scratch_path(name));
}

static void copy_texture(const char *name)
{
    ew_arena arena = {0};
    ew_bytes png;
    ASSERT_OK(ew_file_read(&png, &arena, source_path("fuzz/beside/dots.png"), &test_error));
    write_scratch(name, png.data, png.size);
    ew_arena_free(&arena);
}

START_TEST(exponents_agree_with_the_c_library)
{
    uint64_t seed = 3;
    for (int power = -40; power <= 40; power++) {
        char text[40];
        snprintf(text, sizeof text, power % 2 ? "%.6fe%d" : "%.9fE%+03d",
                 random_between(&seed, -9, 9), power);
        double value;
        ck_assert_ptr_eq(ew_number_parse(&value, text), text + strlen(text));
        ck_assert_double_eq_tol(value / strtod(text, NULL), 1, 1e-15);
    }
}
END_TEST

/* ---- OBJ ---- */

static const char *const spellings_of_a_cube[] = {
    CUBE_POINTS CUBE_FACES,
    CUBE_FACES CUBE_POINTS,
    "\xEF\xBB\xBF" CUBE_POINTS "g a\ns 1\n" CUBE_FACES "# the end",
    CUBE_POINTS "f -5 -6 -7 -8\r\nf\t-4  -3 \\\r\n -2 -1 # top\rf 1 2 6 5\rf 2 3 7 6\n\n"
                "  f 3 4 8 7\nf 4 1 5 8",
    CUBE_POINTS
    "vt 0 0\nvt 1\nvn 0 0 -1\nvn 0 0 1\nf 4//1 3//1 2//1 1//1\nf 5/1/2 6/2/2 7/1/2 8/2/2\n"
    "f 1/1 2/2 6/1 5/2\nf 2/ 3/ 7/ 6/\nf 3// 4// 8// 7//\nf 4 1 5 8\n",
    CUBE_POINTS "v +2.0000002e0 20e-1 .2E+1 1\nv 1e-16 -0 0\n"
                "f 4 3 2 10\nf 5 6 9 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 9\nf 4 1 5 8\n",
};

START_TEST(every_spelling_of_an_obj_cube_is_that_cube)
{
    assert_cube(load_text("cube.OBJ", spellings_of_a_cube[_i]));
}
END_TEST

START_TEST(utf16_is_read)
{
    FILE *file = create("wide.obj");
    fputs("\xFF\xFE", file);
    for (const char *c = CUBE_POINTS CUBE_FACES; *c; c++)
        fwrite((char[]){*c, 0}, 2, 1, file);
    assert_cube(close_and_load(file, "wide.obj"));
}
END_TEST

START_TEST(a_concave_quad_is_split_inside_from_any_corner)
{
    FILE *file = create("dart.obj");
    fprintf(file, "v 0 0 0\nv 4 0 0\nv 1 1 0\nv 0 4 0\nf %d %d %d %d\n", _i + 1, (_i + 1) % 4 + 1,
            (_i + 2) % 4 + 1, (_i + 3) % 4 + 1);
    ck_assert_double_eq_tol(close_and_load(file, "dart.obj")->totals.area, 4, 1e-6);
}
END_TEST

START_TEST(the_diagonal_of_a_slightly_warped_quad_has_a_pair)
{
    const ew_model *model = load_text("q.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 .01\nf 1 2 3 4\n");
    ck_assert_uint_eq(model->totals.pairs, 1);
}
END_TEST

START_TEST(a_small_thing_on_a_vast_ground_keeps_its_shape)
{
    const ew_model *model = load_text("ground.obj", CUBE_POINTS CUBE_FACES
                                      "v -9e6 -1 0\nv 9e6 -1 0\nv 0 -1 9e6\nf 9 10 11\n");
    ck_assert_uint_eq(model->totals.creases, 12);
}
END_TEST

START_TEST(objects_that_touch_keep_their_own_creases)
{
    FILE *file = create("stack.obj");
    fputs("o lower\n" CUBE_POINTS CUBE_FACES "o upper one\n", file);
    for (int p = 0; p < 8; p++)
        fprintf(file, "v %g %g %g\n", cube_point(p).x, cube_point(p).y + 2, cube_point(p).z);
    for (int f = 0; f < 6; f++)
        fprintf(file, "f %d %d %d %d\n", cube_faces[f][0] - 8, cube_faces[f][1] - 8,
                cube_faces[f][2] - 8, cube_faces[f][3] - 8);
    const ew_model *model = close_and_load(file, "stack.obj");
    ck_assert_uint_eq(model->totals.creases, 24);
    ck_assert_double_eq_tol(model->totals.signed_volume, 16, 1e-4);
    uint32_t upper = ew_model_find_group(model, "upper one");
    ck_assert_uint_ne(upper, EW_NONE);
    ck_assert_float_eq(model->groups[upper].bounds.min.y, 2);
}
END_TEST

START_TEST(given_normals_are_kept_on_the_front_of_their_face)
{
    const ew_mesh *mesh =
        load_text("n.obj", TRIANGLE_POINTS "vn 0 -3 -4\nf 1//1 2//1 3//1\n")->meshes;
    ew_vec3 normal = ew_normal_unpack(mesh->normals[mesh->triangles->vertex[0]]);
    ck_assert_float_lt(ew_length(ew_sub(normal, (ew_vec3){0, 0.6f, 0.8f})), 0.003f);
}
END_TEST

START_TEST(materials_give_colours_opacity_and_textures)
{
    copy_texture("Maps/My Dots.png");
    write_text("my paint.mtl",
               "newmtl red glass\r\nKd 1 0 0.2\r\nd 0.4\r\nTr 0.4\r\n"
               "newmtl dotted\nKd 0.6\nTr 1\nmap_Kd -bm 1 -clamp on maps\\my dots.PNG\n");
    const ew_model *model =
        load_text("a.obj", "mtllib My Paint.mtl\n" CUBE_POINTS "vt 0.25 0.125\nf 1 2 3\n"
                           "usemtl red glass\nf 1 2 6\nusemtl dotted\nf 5/1 6/1 7/1\nf 3 4 8\n");
    ck_assert_uint_eq(model->note_count, 0);
    const ew_mesh *mesh = model->meshes;
    ck_assert_uint_eq(mesh->run_count, 4);
    ck_assert_uint_eq(mesh->runs[0].material.color.source, EW_COLOR_INHERITED);
    assert_color(mesh->runs[1].material.color.face, 0xFF003366);
    assert_color(mesh->runs[2].material.color.face, 0x999999FF);
    ck_assert_uint_eq(mesh->textures[mesh->runs[2].material.texture].flags, 0);
    ew_uv uv = mesh->uvs[mesh->triangles[2].vertex[0]];
    ck_assert(uv.u == 0.25f && uv.v == 0.875f);
    ck_assert_uint_eq(mesh->runs[3].material.texture, EW_NONE); /* it has no coordinates */
}
END_TEST

START_TEST(a_map_is_scaled_and_then_offset)
{
    copy_texture("Maps/dots.png");
    write_text("a.mtl", "newmtl a\nmap_Kd -s 2 4 1 -o 0.125 0.25 Maps/dots.png\n");
    const ew_mesh *mesh = load_text("a.obj", "mtllib a.mtl\nusemtl a\n" TRIANGLE_POINTS
                                             "vt 0.25 0.125\nf 1/1 2/1 3/1\n")
                              ->meshes;
    ck_assert(mesh->uvs->u == 0.625f && mesh->uvs->v == 1 - 0.75f);
}
END_TEST

START_TEST(files_outside_the_folder_are_not_read)
{
    const char *outside = write_text("outside.mtl", "newmtl a\nKd 1 0 0\n");
    ck_assert_int_eq(symlink(outside, scratch_path("in/link.mtl")), 0);
    FILE *file = create("in/a.obj");
    fprintf(file, "mtllib ../outside.mtl\nmtllib %s\nmtllib link.mtl\nusemtl a\n", outside);
    fputs(TRIANGLE_POINTS "f 1 2 3\n", file);
    const ew_model *model = close_and_load(file, "in/a.obj");
    for (uint32_t line = 1; line <= 3; line++)
        assert_note(model, EW_NOTE_MISSING, line, "cannot find");
    ck_assert_uint_eq(model->meshes->runs->material.color.source, EW_COLOR_INHERITED);
}
END_TEST

static const struct {
    const char *line, *words;
    ew_note_kind kind;
    unsigned triangles;
} broken_lines[] = {
    {"f 1 2 4", "does not exist", EW_NOTE_INCOMPLETE, 1},
    {"f 0 1 2", "does not exist", EW_NOTE_INCOMPLETE, 1},
    {"f -4 1 2", "does not exist", EW_NOTE_INCOMPLETE, 1},
    {"f 18446744073709551617 2 3", "does not exist", EW_NOTE_INCOMPLETE, 1},
    {"f 1 2 3x", "'3x' is not the number", EW_NOTE_INCOMPLETE, 1},
    {"f 1 2", "fewer than three", EW_NOTE_WARNING, 1},
    {"f 3/1 2/1 1/1", "texture coordinate", EW_NOTE_WARNING, 2},
    {"f 4 2 1\nv 1e10 0 0", "not three numbers", EW_NOTE_INCOMPLETE, 1},
    {"v 1,5 0 0\nf 4 2 1", "decimal comma", EW_NOTE_WARNING, 1},
    {"surf 0 1 0 1 1 2 3", "free-form", EW_NOTE_INCOMPLETE, 1},
    {"usemtl gold", "gold is not defined", EW_NOTE_WARNING, 1},
};

START_TEST(a_broken_line_is_named_and_the_rest_is_read)
{
    FILE *file = create("broken.obj");
    fprintf(file, TRIANGLE_POINTS "%s\nf 1 2 3\n", broken_lines[_i].line);
    const ew_model *model = close_and_load(file, "broken.obj");
    assert_note(model, broken_lines[_i].kind, 4, broken_lines[_i].words);
    ck_assert_uint_eq(model->totals.triangles, broken_lines[_i].triangles);
    ck_assert_float_eq(model->totals.bounds.max.x, 1);
}
END_TEST

/* ---- PLY ---- */

static const struct {
    const char *name;
    size_t size;
} ply_types[] = {{"char", 1},  {"uint8", 1}, {"short", 2}, {"uint16", 2},
                 {"int32", 4}, {"uint", 4},  {"float", 4}, {"float64", 8}};

static void put_value(FILE *file, int encoding, size_t type, int value)
{
    if (!encoding) {
        fprintf(file, "%d ", value);
        return;
    }
    union {
        int64_t integer;
        float single;
        double wide;
        char bytes[8];
    } as = {value};
    if (type == 6)
        as.single = value;
    if (type == 7)
        as.wide = value;
    for (size_t i = 0, size = ply_types[type].size; i < size; i++)
        fputc(as.bytes[encoding == 1 ? i : size - 1 - i], file);
}

START_TEST(ply_is_read_in_every_type_and_encoding)
{
    static const char *const encodings[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    int encoding = _i % 3;
    size_t type = (size_t)_i / 3;
    const char *name = ply_types[type].name;
    int shift = *name == 'u' ? 100 : -100;
    FILE *file = create("cube.ply");
    fprintf(
        file,
        "ply\r\nformat %s 1.0\r\ncomment faces first\r\nelement face 6\r\nproperty short flags\r\n"
        "property list %s %s vertex_index\r\nelement camera 1\r\nproperty list uchar int x\r\n"
        "element vertex 8\r\nproperty %s z\r\nproperty %s y\r\nproperty %s x\r\nend_header\r\n",
        encodings[encoding], name, name, name, name, name);
    for (int f = 0; f < 6; f++) {
        put_value(file, encoding, 2, '\n');
        for (int k = -1; k < 4; k++)
            put_value(file, encoding, type, k < 0 ? 4 : cube_faces[f][k]);
    }
    put_value(file, encoding, 1, 1);
    put_value(file, encoding, 4, 7);
    for (int p = 0; p < 8; p++) {
        put_value(file, encoding, type, (int)cube_point(p).z);
        put_value(file, encoding, type, (int)cube_point(p).y);
        put_value(file, encoding, type, (int)cube_point(p).x + shift);
    }
    const ew_model *model = close_and_load(file, "cube.ply");
    assert_cube(model);
    ck_assert_float_eq(model->totals.bounds.min.x, shift);
}
END_TEST

START_TEST(ply_strips_keep_their_winding_and_edges_are_lines)
{
    const ew_model *model = load_text(
        "s.ply",
        PLY_POINTS(5) "element tristrips 1\nproperty list int int vertex_indices\n"
                      "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n"
                      "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 2 0\n8 0 1 2 3 -1 2 3 4\n0 4\n");
    ck_assert_double_eq(model->totals.vector_area[2], 1.5);
    ck_assert_uint_eq(model->totals.lines, 1);
}
END_TEST

START_TEST(a_ply_triangle_with_no_such_vertex_is_left_out)
{
    const ew_model *model =
        load_text("t.ply", PLY_POINTS(3) PLY_FACES(5) "end_header\n"
                                                      "0 0 0\n1 0 0\n0 1 0\n"
                                                      "3 0 1 3\n3 0 1 4294967298\n3 0 1 -1\n"
                                                      "3  0 1\n2.0\n3 0 1 2");
    for (uint32_t line = 13; line <= 15; line++)
        assert_note(model, EW_NOTE_INCOMPLETE, line, "does not exist");
    ck_assert_double_eq(model->totals.vector_area[2], 1);
}
END_TEST

START_TEST(each_vertex_keeps_its_colour)
{
    const ew_model *model =
        _i ? load_text("c.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 .6 0\nv 0 1 0 0 0 .2\nf 1 2 3\n")
           : load_text("c.ply",
                       PLY_POINTS(3) "property uchar red\nproperty uchar green\n"
                                     "property uchar blue\nproperty uchar alpha\n" PLY_FACES(
                                         1) "end_header\n0 0 0 255 0 0 0\n1 0 0 0 153 0 0\n0 1 0 0 "
                                            "0 51 0\n3 0 1 2\n");
    const ew_mesh *mesh = model->meshes;
    static const uint32_t wanted[] = {0xFF0000FF, 0x009900FF, 0x000033FF};
    ck_assert_uint_eq(mesh->runs->material.flags, EW_TWO_SIDED | EW_VERTEX_COLORS);
    assert_color(mesh->runs->material.color.face, 0xFFFFFFFF);
    for (int k = 0; k < 3; k++)
        assert_color(ew_mesh_colors(mesh)[mesh->triangles->vertex[k]], wanted[k]);
}
END_TEST

/* On the vertices of an OBJ, in its MTL, and on the faces of a PLY. */
START_TEST(many_colours_of_faces_become_one_run)
{
    const char *name = _i == 2 ? "scan.ply" : "scan.obj";
    FILE *file = create(name), *library = create("scan.mtl");
    fputs(_i < 2 ? "mtllib scan.mtl\n"
                 : PLY_POINTS(9000) PLY_FACES(3000) "property uchar red\nproperty uchar "
                                                    "green\nproperty uchar blue\nend_header\n",
          file);
    for (int v = 0; v < 9000; v++) {
        fprintf(file, "%s%d %d %d", _i < 2 ? "v " : "", v / 3, v % 3 & 1, v % 3 & 2);
        fprintf(file, _i ? "\n" : " %d %d 204\n", v / 3 % 256, v / 3 / 256);
    }
    for (int f = 0; f < 3000; f++) {
        int red = f % 256, green = f / 256;
        fprintf(library, "newmtl %d\nKd %f %f .8\n", f, red / 255.0, green / 255.0);
        if (_i == 1)
            fprintf(file, "usemtl %d\n", f);
        if (_i < 2)
            fprintf(file, "f %d %d %d\n", 3 * f + 1, 3 * f + 2, 3 * f + 3);
        else
            fprintf(file, "3 %d %d %d %d %d 204\n", 3 * f, 3 * f + 1, 3 * f + 2, red, green);
    }
    ck_assert_int_eq(fclose(library), 0);
    const ew_mesh *mesh = close_and_load(file, name)->meshes;
    ck_assert_uint_eq(mesh->run_count, 1);
    ck_assert_uint_eq(mesh->vertex_count, 9000);
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        uint32_t f = (uint32_t)mesh->positions[v].x;
        assert_color(ew_mesh_colors(mesh)[v], f % 256 << 24 | f / 256 << 16 | 0xCCFF);
    }
}
END_TEST

/* ---- STL ---- */

static ew_vec3 cube_corner(int triangle, int k)
{
    return cube_point(cube_faces[triangle / 2][k ? k + triangle % 2 : 0]);
}

static FILE *create_binary_stl(const char *title, uint32_t count, uint16_t attribute)
{
    FILE *file = create("cube.stl");
    fprintf(file, "%-80s", title);
    fwrite(&count, sizeof count, 1, file);
    for (int t = 0; t < 12; t++) {
        ew_vec3 facet[] = {{0}, cube_corner(t, 0), cube_corner(t, 1), cube_corner(t, 2)};
        fwrite(facet, sizeof facet, 1, file);
        fwrite(&attribute, sizeof attribute, 1, file);
    }
    return file;
}

START_TEST(binary_stl_may_start_with_solid)
{
    const ew_model *model = close_and_load(create_binary_stl("solid cube", 12, 0), "cube.stl");
    assert_cube(model);
    ck_assert_uint_eq(model->up, EW_UP_Z);
    ck_assert_uint_eq(model->meshes->runs->material.color.source, EW_COLOR_INHERITED);
}
END_TEST

START_TEST(binary_stl_has_two_kinds_of_colour)
{
    FILE *file =
        _i ? create_binary_stl("COLOR=abcd", 12, 0x001F) : create_binary_stl("", 12, 0xFC00);
    assert_color(close_and_load(file, "cube.stl")->meshes->runs->material.color.face, 0xFF0000FF);
}
END_TEST

START_TEST(a_wrong_count_of_facets_is_told)
{
    const ew_model *model = close_and_load(create_binary_stl("", 0, 0), "cube.stl");
    assert_note(model, EW_NOTE_WARNING, 0, "counts 0 triangles");
    ck_assert_uint_eq(model->totals.triangles, 12);
    model = close_and_load(create_binary_stl("solid", 4000000000, 0), "cube.stl");
    assert_note(model, EW_NOTE_INCOMPLETE, 0, "holds 12 of 4000000000");
    ck_assert_uint_eq(model->totals.triangles, 12);

    uint64_t seed = 3;
    uint8_t noise[2000] = {0};
    for (size_t i = 1; i < sizeof noise; i++)
        noise[i] = (uint8_t)random_between(&seed, 0, 255);
    ck_assert_int_eq(try_loading(write_scratch("noise.stl", noise, sizeof noise)), EW_BAD_INPUT);
}
END_TEST

START_TEST(text_stl_is_read_in_any_case_and_layout)
{
    const char *end = _i == 0 ? "\n" : _i == 1 ? "\r\n\t" : " ";
    FILE *file = create("cube.stl");
    fprintf(file, "%s my vertex%s", _i == 1 ? "SOLID" : "solid", end);
    for (int t = 0; t < 12; t++) {
        fprintf(file, "facet normal nan nan nan%souter loop%s", end, end);
        for (int k = 0; k < 3; k++)
            fprintf(file, "%s %E %g %f%s", _i == 1 ? "VERTEX" : "vertex", cube_corner(t, k).x,
                    cube_corner(t, k).y, cube_corner(t, k).z, end);
        fprintf(file, "EndLoop%sendfacet%s", end, end);
    }
    fputs("endsolid my vertex", file);
    assert_cube(close_and_load(file, "cube.stl"));
}
END_TEST

static const char *const refusals[][3] = {
    {"a.obj", "<html>\n<body>Not found</body>\n", "is not an OBJ file"},
    {"a.stl", "version https://git-lfs\n", "is not an STL file"},
    {"a.stl", "solid\nfacet\nouter loop\nvertex 0 0 0\n", "cut short"},
    {"a.stl", "solid\nfacet\nouter loop\nvertex 0,5 0 0\n", "decimal comma"},
    {"a.ply", "", "is not a PLY file"},
    {"a.ply", PLY_POINTS(3), "has no end"},
    {"a.ply", PLY_POINTS(4000000000) "end_header\n0 0 0\n", "cannot hold"},
    {"a.ply", PLY_POINTS(2) "end_header\n0 0 0\n0 0", "cut short"},
    {"a.ply", PLY_POINTS(1) "property quad w\nend_header\n", "'quad' is not a type"},
    {"a.ply", PLY_POINTS(1) PLY_FACES(1) "end_header\n0 0 0\n-3 0 0 0\n", "a length of -3"},
};

START_TEST(a_bad_file_is_refused_with_the_cause)
{
    ck_assert_int_eq(try_loading(write_text(refusals[_i][0], refusals[_i][1])), EW_BAD_INPUT);
    ck_assert_msg(strstr(test_error.text, refusals[_i][2]), "%s", test_error.text);
}
END_TEST

/* ---- Scenes ---- */

static const char *write_gltf(const char *name, const char *buffer)
{
    FILE *file = create(name);
    fprintf(
        file,
        "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":["
        "{\"scale\":[2,2,2],\"children\":[1,2,3,4]},{\"mesh\":0},"
        "{\"mesh\":0,\"translation\":[5,0,0],\"rotation\":[0,0.6,0,0.8]},"
        "{\"mesh\":0,\"scale\":[-1,1,1]},{\"mesh\":0,\"scale\":[1,3,1]}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"material\":0}]}],"
        "\"materials\":[{\"pbrMetallicRoughness\":{\"baseColorFactor\":[1,0.2159,0,0.5]}}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],"
        "\"buffers\":[{\"uri\":\"%s\",\"byteLength\":36}]}",
        buffer);
    ck_assert_int_eq(fclose(file), 0);
    return scratch_path(name);
}

static const float gltf_points[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};

START_TEST(gltf_keeps_its_instances_under_a_scale)
{
    write_scratch("my points.bin", gltf_points, sizeof gltf_points);
    const ew_model *model =
        load_model(write_gltf("a.gltf", _i ? "my%20points.bin" : "my points.bin"));
    ck_assert_uint_eq(model->mesh_count, 2); /* only the stretched one is baked again */
    ck_assert_double_eq_tol(model->totals.area, 2 + 2 + 2 + 6, 1e-4);
    ck_assert_float_eq_tol(model->totals.bounds.min.x, -2, 1e-5);
    ck_assert_float_eq_tol(model->totals.bounds.max.x, 10 + 2 * 0.28, 1e-5);
    ck_assert_float_eq_tol(model->totals.bounds.max.y, 6, 1e-5);
    assert_color(model->meshes->runs->material.color.face, 0xFF8000FF);
}
END_TEST

START_TEST(a_buffer_stays_inside_the_folder)
{
    const char *outside = write_scratch("outside.bin", gltf_points, sizeof gltf_points);
    ck_assert_int_eq(try_loading(write_gltf("in/a.gltf", _i ? outside : "../outside.bin")),
                     EW_BAD_INPUT);
    ck_assert_ptr_nonnull(strstr(test_error.text, "outside.bin"));
}
END_TEST

#ifdef HAVE_ASSIMP_CIMPORT_H

START_TEST(off_takes_the_users_colour)
{
    FILE *file = create("cube.off");
    fputs("OFF\n8 6 0\n", file);
    for (int p = 0; p < 8; p++)
        fprintf(file, "%g %g %g\n", cube_point(p).x, cube_point(p).y, cube_point(p).z);
    for (int f = 0; f < 6; f++)
        fprintf(file, "4 %d %d %d %d\n", cube_faces[f][0], cube_faces[f][1], cube_faces[f][2],
                cube_faces[f][3]);
    const ew_model *model = close_and_load(file, "cube.off");
    assert_cube(model);
    ck_assert_uint_eq(model->meshes->runs->material.color.source, EW_COLOR_INHERITED);
}
END_TEST

#endif

Suite *make_suite(void)
{
    Suite *suite = suite_create("mesh formats");
    TCase *tests = tcase_create("formats");
    tcase_add_loop_test(tests, every_spelling_of_an_obj_cube_is_that_cube, 0,
                        EW_COUNT(spellings_of_a_cube));
    tcase_add_test(tests, exponents_agree_with_the_c_library);
    tcase_add_test(tests, utf16_is_read);
    tcase_add_loop_test(tests, a_concave_quad_is_split_inside_from_any_corner, 0, 4);
    tcase_add_test(tests, the_diagonal_of_a_slightly_warped_quad_has_a_pair);
    tcase_add_test(tests, a_small_thing_on_a_vast_ground_keeps_its_shape);
    tcase_add_test(tests, objects_that_touch_keep_their_own_creases);
    tcase_add_test(tests, given_normals_are_kept_on_the_front_of_their_face);
    tcase_add_test(tests, materials_give_colours_opacity_and_textures);
    tcase_add_test(tests, a_map_is_scaled_and_then_offset);
    tcase_add_test(tests, files_outside_the_folder_are_not_read);
    tcase_add_loop_test(tests, a_broken_line_is_named_and_the_rest_is_read, 0,
                        EW_COUNT(broken_lines));
    tcase_add_loop_test(tests, ply_is_read_in_every_type_and_encoding, 0, 3 * EW_COUNT(ply_types));
    tcase_add_test(tests, ply_strips_keep_their_winding_and_edges_are_lines);
    tcase_add_test(tests, a_ply_triangle_with_no_such_vertex_is_left_out);
    tcase_add_loop_test(tests, each_vertex_keeps_its_colour, 0, 2);
    tcase_add_loop_test(tests, many_colours_of_faces_become_one_run, 0, 3);
    tcase_add_test(tests, binary_stl_may_start_with_solid);
    tcase_add_loop_test(tests, binary_stl_has_two_kinds_of_colour, 0, 2);
    tcase_add_test(tests, a_wrong_count_of_facets_is_told);
    tcase_add_loop_test(tests, text_stl_is_read_in_any_case_and_layout, 0, 3);
    tcase_add_loop_test(tests, a_bad_file_is_refused_with_the_cause, 0, EW_COUNT(refusals));
    tcase_add_loop_test(tests, gltf_keeps_its_instances_under_a_scale, 0, 2);
    tcase_add_loop_test(tests, a_buffer_stays_inside_the_folder, 0, 2);
#ifdef HAVE_ASSIMP_CIMPORT_H
    tcase_add_test(tests, off_takes_the_users_colour);
#endif
    suite_add_tcase(suite, tests);
    return suite;
}
