/* What the readers make of a file's materials and vertex colours, and which faces hide lines. */
#include "base/file.h"
#include "scene/color.h"
#include "scene/material.h"
#include "tests/support/exports.h"
#include "tests/support/figures.h"

#include <stdlib.h>

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt .1 .1\nvt .9 .1\nvt .1 .3\n"
#define TEXELS 16

static ew_arena kept;

static void end_test(void)
{
    free_drawings();
    ew_arena_free(&kept);
}

/* Orange, with that alpha in its left half. */
static void write_image(const char *name, uint8_t alpha)
{
    ew_rgba pixels[TEXELS * TEXELS];
    for (int i = 0; i < TEXELS * TEXELS; i++)
        pixels[i] = (ew_rgba){255, 128, 0, i % TEXELS < TEXELS / 2 ? alpha : 255};
    FILE *file = fopen(scratch_path(name), "wb");
    ASSERT_OK(ew_png_write(file, &(ew_image){pixels, TEXELS, TEXELS}, &test_error));
    ck_assert_int_eq(fclose(file), 0);
}

static const ew_model *load_with_mtl(const char *material, const char *obj)
{
    write_image("solid.png", 255);
    write_image("holed.png", 0);
    write_text("a.mtl", ew_arena_printf(&kept, "newmtl a\n%s\n", material));
    return load_text("a.obj", ew_arena_printf(&kept, "mtllib a.mtl\nusemtl a\n%s", obj));
}

static uint32_t as_number(ew_rgba color)
{
    return (uint32_t)color.r << 24 | color.g << 16 | color.b << 8 | color.a;
}

static const struct {
    const char *text;
    uint32_t color, is_pbr, alpha_mode;
} libraries[] = {
    {"Kd .8 .8 .8\nKe 0 0 0\nillum 0\nmap_Kd solid.png", 0xCCCCCCFF},
    {"Kd .8 .8 .8\nKe 1 1 1\nmap_Kd solid.png", 0xCCCCCCFF},
    {"Kd 0 0 0\nmap_Kd solid.png", 0x000000FF},
    {"Kd 1 .48 0\nmap_Kd solid.png", 0xFF7A00FF},
    {"Kd 0 1 0\nmap_Kd holed.png", 0x00FF00FF},
    {"Kd 0 1 0\nmap_Kd solid.png", 0x00FF00FF},
    {"Kd .8 .8 .8\nPr .5\nmap_Kd solid.png", 0xFFFFFFFF, true},
    {"Kd .8 .8 .8\nmap_Kd holed.png\nmap_d holed.png", 0xFFFFFFFF, true, EW_ALPHA_BLEND},
    {"d 0\nmap_Kd holed.png\nmap_d holed.png", 0xFFFFFFFF, true, EW_ALPHA_BLEND},
    {"d 0\nPm 0\nmap_Kd holed.png", 0xFFFFFFFF, true, EW_ALPHA_BLEND},
    {"map_Kd solid.png\nmap_d solid.png", 0xFFFFFFFF, true},
    {"Kd .8 .8 .8\nd .2\nPm 1", 0xCCCCCC33, true, EW_ALPHA_BLEND},
};

START_TEST(kd_lies_under_a_texture_and_does_not_tint_it)
{
    const ew_mesh *mesh = load_with_mtl(libraries[_i].text, TRIANGLE "f 1/1 2/2 3/3\n")->meshes;
    const ew_pbr *pbr = ew_run_pbr(mesh, mesh->runs);
    ck_assert_uint_eq(as_number(mesh->runs->material.color.face), libraries[_i].color);
    ck_assert_uint_eq(pbr != NULL, libraries[_i].is_pbr);
    ck_assert_uint_eq(pbr ? pbr->alpha_mode : 0, libraries[_i].alpha_mode);
}
END_TEST

START_TEST(an_mtl_gives_metal_roughness_emission_and_a_transform)
{
    const ew_mesh *mesh = load_with_mtl("Pm 7\nPr .25\nKe 4 2.00784 0\nmap_Ke solid.png\nmap_Kd "
                                        "-clamp on -s 2 4 -o .5 .25 solid.png",
                                        TRIANGLE "f 1/1 2/2 3/3\n")
                              ->meshes;
    const ew_pbr *pbr = ew_mesh_pbr(mesh);
    ck_assert(pbr->metallic == 1 && pbr->roughness == 0.25f && !mesh->textures->flags);
    ck_assert(pbr->emission[0] == 4 && pbr->emission[2] == 0);
    ck_assert_float_eq_tol(pbr->emission[1], 4 * 0.21586, 1e-4); /* the level 128 */
    ew_uv uv = ew_pbr_uv(pbr, mesh->uvs[mesh->triangles->vertex[2]]);
    ck_assert_float_eq_tol(uv.u, 0.1 * 2 + 0.5, 1e-6);
    ck_assert_float_eq_tol(uv.v, 1 - (0.3 * 4 + 0.25), 1e-6);
}
END_TEST

START_TEST(a_missing_emission_map_leaves_the_surface_dark)
{
    const ew_model *model =
        load_with_mtl("Pr 1\nKe 1 1 1\nmap_Ke none.png", TRIANGLE "f 1/1 2/2 3/3\n");
    ck_assert(!ew_model_is_complete(model) && !ew_pbr_emits(ew_mesh_pbr(model->meshes)));
}
END_TEST

/* A square on the clear half of a texture or on its solid half, before a line. */
START_TEST(only_faces_with_clear_texels_let_lines_show)
{
    const char *obj = ew_arena_printf(
        &kept,
        "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nv -.5 0 -1\nv .5 0 -1\nvt %g .2\nvt %g .8\n"
        "f 1/1 2/2 3/2 4/1\nl 5 6\n",
        _i ? 0.6 : 0.1, _i ? 0.9 : 0.4);
    const ew_model *model = load_with_mtl("map_Kd holed.png\nmap_d holed.png", obj);
    ew_camera camera = camera_at(model, 0, 0, true);
    ew_drawing drawing = draw_model(model, &camera, with_hidden(EW_HIDDEN_NONE));
    int edges = 0;
    for (size_t p = 0; p < drawing.path_count; p++)
        edges += drawing.paths[p].kind == EW_PATH_EDGE;
    ck_assert_int_eq(edges, !_i);
    ck_assert_uint_eq(model->meshes->runs[1].material.flags & EW_PBR, 0);
}
END_TEST

/* A bumpy sheet with a fold, whose faces each have points of their own. */
static const ew_model *load_sheet(int coloring)
{
    FILE *file = fopen(scratch_path("sheet.obj"), "w");
    for (int face = 0; face < 400; face++) {
        for (int k = 0; k < 4; k++) {
            int x = face % 20 + (k == 1 || k == 2), y = face / 20 + k / 2;
            int shade = coloring == 1 ? 21 * y + x : 4 * face + k;
            fprintf(file, "v %d %d %g", x, y, abs(x - 10) + sin(y) / 4);
            fprintf(file, coloring ? " %d %d 9\n" : "\n", shade % 256, shade / 256);
        }
        fputs("f -4 -3 -2 -1\n", file);
    }
    ck_assert_int_eq(fclose(file), 0);
    return load_model(scratch_path("sheet.obj"));
}

/* With 1 a point has one colour, and with 2 each corner has its own. */
START_TEST(colours_change_no_shape)
{
    const ew_mesh *plain = load_sheet(0)->meshes, *colored = load_sheet(_i)->meshes;
    ck_assert_uint_eq(plain->crease_count, 20);
    ck_assert_mem_eq(&plain->totals, &colored->totals, sizeof plain->totals);
    ck_assert_uint_eq(colored->vertex_count, _i == 1 ? plain->vertex_count : 1600);
    ck_assert_uint_eq(colored->run_count, 1);
    for (uint32_t i = 0; i < 3 * plain->triangle_count; i++)
        ck_assert_uint_eq(plain->normals[plain->triangles[i / 3].vertex[i % 3]],
                          colored->normals[colored->triangles[i / 3].vertex[i % 3]]);
}
END_TEST

START_TEST(a_few_flat_colours_are_plain_runs)
{
    const ew_mesh *mesh =
        load_text("a.obj", "v 0 0 1\nv 1 0 1\nv 0 1 1\nv 0 0 0 1 0 0\nv 1 0 0 1 0 0\n"
                           "v 0 1 0 1 0 0\nf 1 2 3\nf 4 5 6\n")
            ->meshes;
    ck_assert(mesh->run_count == 2 && !ew_mesh_colors(mesh));
    ck_assert_uint_eq(mesh->runs[0].material.color.source, EW_COLOR_INHERITED);
    ck_assert_uint_eq(as_number(mesh->runs[1].material.color.face), 0xFF0000FF);
}
END_TEST

/* With 1, the alpha of the last corner differs. */
START_TEST(vertex_colours_of_one_alpha_are_glass)
{
    const char *text =
        ew_arena_printf(&kept,
                        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\n"
                        "property float y\nproperty float z\nproperty uchar red\n"
                        "property uchar green\nproperty uchar blue\nproperty uchar alpha\n"
                        "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
                        "0 0 0 255 0 0 128\n1 0 0 0 255 0 128\n0 1 0 0 0 255 %d\n3 0 1 2\n",
                        128 + _i);
    ew_material material = load_text("a.ply", text)->meshes->runs->material;
    ck_assert_uint_eq(material.flags, EW_TWO_SIDED | EW_VERTEX_COLORS | (_i ? EW_PBR : 0));
    ck_assert_uint_eq(as_number(material.color.face), _i ? 0xFFFFFFFF : 0xFFFFFF80);
}
END_TEST

/* A blue face shares a side with one that has vertex colours. */
START_TEST(exports_keep_plain_faces_beside_coloured_ones)
{
    const ew_model *model = load_with_mtl(
        "Kd 0 0 1", "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 1 0\nv 1 1 0\nf 1 2 3\nf 2 4 3\n");
    const ew_mesh *mesh = load_model(export_scratch(model, _i))->meshes;
    static const uint32_t wanted[] = {0xFF0000FF, 0x00FF00FF, 0x00FF00FF, 0xFFFF, 0xFFFF, 0xFFFF};
    for (int i = 0; i < 6; i++) {
        ew_material material = mesh->runs[i < 3 ? 0 : mesh->run_count - 1].material;
        ew_rgba own = ew_mesh_colors(mesh)[mesh->triangles[i / 3].vertex[i % 3]];
        ck_assert_uint_eq(as_number(material.flags & EW_VERTEX_COLORS ? own : material.color.face),
                          wanted[i]);
    }
}
END_TEST

static const ew_model *load_gltf_text(char *text)
{
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return load_text("a.gltf", text);
}

/* A triangle whose COLOR_0 has no alpha. */
static const ew_model *load_gltf(const char *material)
{
    static const float buffer[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0.21586f, 0, 0,
                                   0, 1, 0, 0, 0, 1, 0, 0, 1, 0,        0, 1};
    write_scratch("a.bin", buffer, sizeof buffer);
    write_image("holed.png", 0);
    char *text = ew_arena_printf(
        &kept,
        "{'asset':{'version':'2.0'},'scene':0,'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0}],"
        "'extensionsUsed':['KHR_texture_transform','KHR_materials_unlit'],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'COLOR_0':1,'TEXCOORD_0':2},"
        "'material':0}]}],'materials':[{%s}],'images':[{'uri':'holed.png'}],"
        "'samplers':[{'wrapS':33648,'wrapT':33071}],'textures':[{'source':0,'sampler':0}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'},"
        "{'bufferView':0,'byteOffset':36,'componentType':5126,'count':3,'type':'VEC3'},"
        "{'bufferView':0,'byteOffset':72,'componentType':5126,'count':3,'type':'VEC2'}],"
        "'bufferViews':[{'buffer':0,'byteLength':96}],'buffers':[{'uri':'a.bin','byteLength':96}]}",
        material);
    return load_gltf_text(text);
}

#define TRANSFORMED                                                                                \
    "{'index':0,'extensions':{'KHR_texture_transform':{'offset':[0.25,-0.5],'rotation':0.5,'"      \
    "scale':[2,3]}}}"

START_TEST(gltf_gives_its_whole_material)
{
    const ew_model *model = load_gltf(
        "'alphaMode':'MASK','alphaCutoff':0.3,'emissiveFactor':[1,0.5,0],'emissiveTexture'"
        ":" TRANSFORMED
        ",'pbrMetallicRoughness':{'baseColorFactor':[1,0.21586,0,0.6],'metallicFactor':0.75,"
        "'roughnessFactor':0.25,'baseColorTexture':" TRANSFORMED
        ",'metallicRoughnessTexture':" TRANSFORMED "}");
    const ew_mesh *mesh = model->meshes;
    const ew_pbr *pbr = ew_mesh_pbr(mesh);
    ck_assert_uint_eq(model->note_count, 0);
    ck_assert_uint_eq(mesh->runs->material.flags, EW_PBR | EW_VERTEX_COLORS);
    ck_assert_uint_eq(as_number(mesh->runs->material.color.face), 0xFF8000FF);
    ck_assert_uint_eq(as_number(ew_mesh_colors(mesh)[mesh->triangles->vertex[0]]), 0x800000FF);
    ck_assert(pbr->alpha_mode == EW_ALPHA_MASK && !pbr->unlit);
    ck_assert_float_eq_tol(pbr->alpha_cutoff, 0.3 / 0.6, 1e-6);
    ck_assert(pbr->metallic == 0.75f && pbr->roughness == 0.25f && pbr->emission[1] == 0.5f);
    ck_assert(!pbr->emission_texture && !pbr->metal_roughness_texture && mesh->texture_count == 1);
    ck_assert_uint_eq(mesh->textures->flags, EW_MIRROR_U);
    const double wanted[] = {2 * cos(0.5), 3 * sin(0.5), 0.25, -2 * sin(0.5), 3 * cos(0.5), -0.5};
    for (int i = 0; i < 6; i++)
        ck_assert_float_eq_tol(pbr->uv_transform[i / 3][i % 3], wanted[i], 1e-5);
}
END_TEST

START_TEST(a_texture_with_its_own_transform_is_left_out_with_a_warning)
{
    const ew_model *model = load_gltf("'pbrMetallicRoughness':{'baseColorTexture':{'index':0},"
                                      "'metallicRoughnessTexture':" TRANSFORMED "}");
    const ew_pbr *pbr = ew_mesh_pbr(model->meshes);
    ck_assert(model->note_count == 1 && model->notes->kind == EW_NOTE_WARNING);
    ck_assert(pbr->metal_roughness_texture == EW_NONE && pbr->metallic == 0);
}
END_TEST

START_TEST(gltf_with_nothing_to_blend_is_opaque)
{
    const ew_pbr *pbr = ew_mesh_pbr(
        load_gltf("'alphaMode':'BLEND','extensions':{'KHR_materials_unlit':{}}")->meshes);
    ck_assert(pbr->alpha_mode == EW_ALPHA_OPAQUE && pbr->unlit);
}
END_TEST

#define GLASS "'extensions':{'KHR_materials_transmission':{'transmissionFactor':"
#define VOLUME "'KHR_materials_volume':{'attenuationColor':[1,0.21586,0],'attenuationDistance':2"

static const struct {
    const char *text;
    uint32_t color;
    float ior, dispersion, metallic, roughness, emission;
} gltf_materials[] = {
    {GLASS "1}}", 0xFFFFFF80, 1.5f, 0, 1, 1},
    {GLASS "0}}", 0xFFFFFFFF, 0, 0, 1, 1},
    {GLASS "0.2}}", 0xFFFFFFCC, 0, 0, 1, 1},
    {GLASS "1},'KHR_materials_ior':{'ior':1}}", 0xFFFFFF80, 0, 0, 1, 1},
    {GLASS "1},'KHR_materials_ior':{'ior':2.5},'KHR_materials_dispersion':{'dispersion':0.25}}",
     0xFFFFFF80, 2.5f, 0.25f, 1, 1},
    {GLASS "1}," VOLUME ",'thicknessFactor':1}}", 0xFF800080, 1.5f, 0, 1, 1},
    {GLASS "1}," VOLUME "}}", 0xFFFFFF80, 1.5f, 0, 1, 1},
    {"'pbrMetallicRoughness':{'baseColorFactor':[1,0,0,1]},'extensions':{"
     "'KHR_materials_pbrSpecularGlossiness':{'diffuseFactor':[0,0,1,1],'glossinessFactor':0.75}}",
     0x0000FFFF, 0, 0, 0, 0.25f},
    {"'emissiveFactor':[0.5,0,0],'extensions':{'KHR_materials_emissive_strength':{"
     "'emissiveStrength':8}}",
     0xFFFFFFFF, 0, 0, 1, 1, 4},
    {"'normalTexture':{'index':0},'occlusionTexture':{'index':0},'extensions':{"
     "'KHR_materials_clearcoat':{'clearcoatFactor':1,'clearcoatTexture':{'index':0}}}",
     0xFFFFFFFF, 0, 0, 1, 1},
};

START_TEST(gltf_has_glass_and_the_older_model)
{
    const ew_model *model = load_gltf(gltf_materials[_i].text);
    ew_material material = model->meshes->runs->material;
    const ew_pbr *pbr = ew_mesh_pbr(model->meshes);
    ck_assert(!model->note_count && !model->meshes->texture_count);
    ck_assert_uint_eq(as_number(material.color.face), gltf_materials[_i].color);
    ck_assert_float_eq(material.ior, gltf_materials[_i].ior);
    ck_assert_float_eq(material.dispersion, gltf_materials[_i].dispersion);
    ck_assert_float_eq(pbr->metallic, gltf_materials[_i].metallic);
    ck_assert_float_eq(pbr->roughness, gltf_materials[_i].roughness);
    ck_assert_float_eq(pbr->emission[0], gltf_materials[_i].emission);
}
END_TEST

/* The four images of the first two materials use up the limit, by their headers alone. */
START_TEST(base_colours_are_the_last_textures_to_be_left_out)
{
    static const char huge[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x20\0\0\0\x20\0\x08\0\0\0\0"
                               "\x57\xc1\x95\x85\0\0\0\0IDAT";
    for (int i = 0; i < 4; i++)
        write_scratch(ew_arena_printf(&kept, "%d.png", i), huge, sizeof huge - 1);
    write_image("solid.png", 255);
    write_scratch("a.bin", (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, 9 * sizeof(float));
    const char *mesh = "{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'material':";
    const char *emission = "{'emissiveFactor':[1,1,1],'emissiveTexture':{'index':";
    const char *metal = "'pbrMetallicRoughness':{'metallicRoughnessTexture':{'index':";
    const ew_model *model = load_gltf_text(ew_arena_printf(
        &kept,
        "{'asset':{'version':'2.0'},'scene':0,'scenes':[{'nodes':[0,1,2]}],"
        "'nodes':[{'mesh':0},{'mesh':1},{'mesh':2}],'meshes':[%s0}]},%s1}]},%s2}]}],"
        "'materials':[%s0},%s1}}},%s2},%s3}}},"
        "{'pbrMetallicRoughness':{'baseColorTexture':{'index':4}}}],"
        "'textures':[{'source':0},{'source':1},{'source':2},{'source':3},{'source':4}],"
        "'images':[{'uri':'0.png'},{'uri':'1.png'},{'uri':'2.png'},{'uri':'3.png'},"
        "{'uri':'solid.png'}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'},"
        "{'bufferView':0,'componentType':5126,'count':3,'type':'VEC2'}],"
        "'bufferViews':[{'buffer':0,'byteLength':36}],'buffers':[{'uri':'a.bin','byteLength':36}]}",
        mesh, mesh, mesh, emission, metal, emission, metal));
    ck_assert_uint_eq(model->note_count, 4);
    ck_assert_uint_eq(model->meshes[2].texture_count, 1);
}
END_TEST

#ifdef HAVE_ASSIMP_CIMPORT_H

START_TEST(off_has_colours_to_1_or_to_255)
{
    const ew_mesh *mesh =
        load_text(
            "a.off",
            _i ? "COFF\n3 1 0\n0 0 0 255 51 0 255\n1 0 0 0 255 0 255\n0 1 0 0 0 255 255\n3 0 1 2\n"
               : "COFF\n3 1 0\n0 0 0 1 0.2 0 1\n1 0 0 0 1 0 1\n0 1 0 0 0 1 1\n3 0 1 2\n")
            ->meshes;
    ck_assert_uint_eq(mesh->runs->material.flags, EW_TWO_SIDED | EW_VERTEX_COLORS);
    ck_assert_uint_eq(as_number(ew_mesh_colors(mesh)[mesh->triangles->vertex[0]]), 0xFF3300FF);
}
END_TEST

#endif

Suite *make_suite(void)
{
    TCase *tests = tcase_create("materials of files");
    tcase_add_checked_fixture(tests, NULL, end_test);
    tcase_add_loop_test(tests, kd_lies_under_a_texture_and_does_not_tint_it, 0,
                        EW_COUNT(libraries));
    tcase_add_test(tests, an_mtl_gives_metal_roughness_emission_and_a_transform);
    tcase_add_test(tests, a_missing_emission_map_leaves_the_surface_dark);
    tcase_add_loop_test(tests, only_faces_with_clear_texels_let_lines_show, 0, 2);
    tcase_add_loop_test(tests, colours_change_no_shape, 1, 3);
    tcase_add_test(tests, a_few_flat_colours_are_plain_runs);
    tcase_add_loop_test(tests, vertex_colours_of_one_alpha_are_glass, 0, 2);
    tcase_add_loop_test(tests, exports_keep_plain_faces_beside_coloured_ones, EW_FORMAT_OBJ,
                        EW_FORMAT_STL);
    tcase_add_test(tests, gltf_gives_its_whole_material);
    tcase_add_test(tests, a_texture_with_its_own_transform_is_left_out_with_a_warning);
    tcase_add_test(tests, gltf_with_nothing_to_blend_is_opaque);
    tcase_add_test(tests, base_colours_are_the_last_textures_to_be_left_out);
    tcase_add_loop_test(tests, gltf_has_glass_and_the_older_model, 0, EW_COUNT(gltf_materials));
#ifdef HAVE_ASSIMP_CIMPORT_H
    tcase_add_loop_test(tests, off_has_colours_to_1_or_to_255, 0, 2);
#endif
    Suite *suite = suite_create("materials of files");
    suite_add_tcase(suite, tests);
    return suite;
}
