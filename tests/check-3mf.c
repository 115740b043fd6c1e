/* The XML, colours, paint and beams of 3MF. 3mf.sh has its packages and the slicers' projects. */
#include "base/arena.h"
#include "base/vec.h"
#include "mesh/adjacency.h"
#include "tests/support/pictures.h"
#include "tests/support/zips.h"

#include <stdlib.h>

#define SCHEMAS "http://schemas.microsoft.com/3dmanufacturing/"
#define MODEL "<model xmlns='" SCHEMAS "core/2015/02' xmlns:k='" SCHEMAS "material/2015/02'>"
#define BUILD "</resources><build><item objectid='1'/></build></model>"

static ew_arena kept;

static void end_test(void)
{
    ew_arena_free(&kept);
}

/* A text that is written piece by piece. */
typedef struct {
    FILE *file;
    char *data;
    size_t size;
} text;

static FILE *start_text(text *made)
{
    return made->file = open_memstream(&made->data, &made->size);
}

static ew_bytes end_text(text *made)
{
    ck_assert_int_eq(fclose(made->file), 0);
    ew_bytes copy = {ew_arena_string(&kept, made->data, made->size), made->size};
    free(made->data);
    return copy;
}

static void add_image(FILE *listing, const char *name, ew_rgba pixels[4])
{
    fprintf(listing, "\n>>> %s\n", name);
    ASSERT_OK(ew_png_write(listing, &(ew_image){pixels, 2, 2}, &test_error));
}

/* Beside the model are two textures, and a project with 40 filaments whose red is their number. */
static const char *write_package(ew_bytes model)
{
    text listing;
    FILE *to = start_text(&listing);
    fputs(">>> _rels/.rels\n<Relationships><Relationship Target='m' Type='" SCHEMAS
          "2013/01/3dmodel'/></Relationships>",
          to);
    add_image(to, "four.png",
              (ew_rgba[]){{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 0, 0}});
    ew_rgba veil = {255, 255, 255, 128};
    add_image(to, "veil.png", (ew_rgba[]){veil, veil, veil, veil});
    fputs("\n>>> Metadata/Slic3r_PE.config\n; filament_colour = ", to);
    for (int i = 1; i <= 40; i++)
        fprintf(to, "#%02X0000;", i);
    fputs("\n>>> m\n", to);
    fwrite(model.data, 1, model.size, to);
    ck_assert(write_zip(scratch_path("a.3mf"), end_text(&listing)));
    return scratch_path("a.3mf");
}

static const ew_model *load_package(ew_bytes xml)
{
    const ew_model *model = load_model(write_package(xml));
    ck_assert_msg(!model->note_count, "%s", model->text + model->notes->text);
    return model;
}

static const ew_model *load_resources(const char *resources)
{
    const char *xml = ew_arena_printf(&kept, MODEL "<resources>%s" BUILD, resources);
    return load_package((ew_bytes){xml, strlen(xml)});
}

/* ---- XML ---- */

typedef enum {
    CLOSED, /* by end tags, which leaves all to Expat */
    PLAIN,
    MIXED,
    DECOYS,
    UTF_16,
    SPELLINGS
} spelling;

#define DECOY "\n<vertex x=\"1\" y=\"2\" z=\"3\"/>\n<triangle v1=\"0\" v2=\"1\" v3=\"2\"/>"

static void write_element(FILE *to, spelling how, uint64_t *seed, const char *name,
                          const char *const *keys, const int *values)
{
    static const char *const decoys[] = {
        "<!--" DECOY DECOY DECOY "-->", "<![CDATA[" DECOY DECOY DECOY "]]>",
        "<?note " DECOY DECOY "?>", "<other>" DECOY DECOY DECOY "</other>",
        "<vertex xmlns='other' x='1'/><vertex xmlns='other' x='2'/>"};
    int odd = how == MIXED ? (int)random_between(seed, 0, 14) : -1;
    if (how == DECOYS && random_between(seed, 0, 1) < 0.1f)
        fputs(decoys[(int)random_between(seed, 0, 4.99f)], to);
    fprintf(to, odd == 0 ? "\r\n\t<%s" : "\n<%s", name);
    for (int i = 0; i < 3; i++) {
        int k = odd == 1 ? 2 - i : i;
        if (odd == 2)
            fprintf(to, " %s = ' %d '", keys[k], values[k]);
        else if (odd == 3)
            fprintf(to, " %s=\"&#48;%d\"", keys[k], values[k]);
        else
            fprintf(to, " %s=\"%d\"", keys[k], values[k]);
    }
    if (odd >= 4 && odd < 10)
        fprintf(to, " extra%d=\"%s\"", odd, odd % 2 ? "/>" : "\xC3\xA9'");
    if (how == CLOSED)
        fprintf(to, "></%s>", name);
    else
        fputs("/>", to);
}

/* The same random triangles, in several windows' worth of text. */
static ew_bytes spell_mesh(spelling how)
{
    enum {
        COUNT = 6000
    };
    text xml;
    FILE *to = start_text(&xml);
    uint64_t numbers = 1, habits = 2;
    fputs(MODEL "<resources><object id='1'><mesh><vertices>", to);
    for (int i = 0; i < 2 * COUNT; i++) {
        int values[3];
        for (int k = 0; k < 3; k++)
            values[k] = (int)random_between(&numbers, 0, COUNT - 1);
        fputs(i == COUNT ? "</vertices><triangles>" : "", to);
        if (i < COUNT)
            write_element(to, how, &habits, "vertex", (const char *[]){"x", "y", "z"}, values);
        else
            write_element(to, how, &habits, "triangle", (const char *[]){"v1", "v2", "v3"}, values);
    }
    fputs("</triangles></mesh></object>" BUILD, to);
    ew_bytes narrow = end_text(&xml);
    if (how != UTF_16)
        return narrow;
    fputs("\xFF\xFE", to = start_text(&xml));
    for (size_t i = 0; i < narrow.size; i++)
        fprintf(to, "%c%c", narrow.data[i], 0);
    return end_text(&xml);
}

START_TEST(every_spelling_gives_what_expat_alone_gives)
{
    const ew_mesh *wanted = load_package(spell_mesh(CLOSED))->meshes;
    const ew_mesh *mesh = load_package(spell_mesh(_i))->meshes;
    ck_assert_uint_gt(wanted->triangle_count, 5900);
    ck_assert_uint_eq(mesh->triangle_count, wanted->triangle_count);
    ck_assert_uint_eq(mesh->vertex_count, wanted->vertex_count);
    ck_assert(
        !memcmp(mesh->triangles, wanted->triangles, mesh->triangle_count * sizeof(ew_triangle)));
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        if (!ew_same_point(mesh->positions[v], wanted->positions[v]))
            ck_abort_msg("vertex %u differs", v);
}
END_TEST

static const char *const malformed[] = {"<vertex x=\"<\"/>", "<vertex x=\"&a;\"/>",
                                        "<vertex x=\"1'/>", "<vertex x=\"1\" x=\"1\"/>"};

START_TEST(a_fault_within_a_run_is_refused_at_its_line)
{
    text xml;
    FILE *to = start_text(&xml);
    fputs(MODEL "<resources><object id='1'><mesh><vertices>", to);
    for (int line = 2; line < 100; line++)
        fputs("\n<vertex x=\"1\"/>", to);
    fprintf(to, "\n%s</vertices></mesh></object>" BUILD, malformed[_i]);
    ew_loader *loader;
    ew_model *model;
    ASSERT_OK(ew_loader_new(&loader, &(ew_load_options){0}, &test_error));
    ck_assert_int_eq(ew_model_load(&model, loader, write_package(end_text(&xml)), &test_error),
                     EW_BAD_INPUT);
    ew_loader_free(loader);
    ck_assert_ptr_nonnull(strstr(test_error.text, "is not valid XML"));
    ck_assert_ptr_nonnull(strstr(test_error.where, "a.3mf/m:100"));
}
END_TEST

START_TEST(a_comment_may_be_longer_than_the_window)
{
    text xml;
    FILE *to = start_text(&xml);
    fputs(MODEL "<!--", to);
    for (int i = 0; i < 1 << 20; i++)
        fputc('>', to);
    fputs("--><metadata name='Title'>a &amp; b</metadata></model>", to);
    ck_assert_str_eq(load_model(write_package(end_text(&xml)))->title, "a & b");
}
END_TEST

/* ---- Colours ---- */

#define BASES                                                                                      \
    "<basematerials id='2'><base displaycolor='#FF0000'/><base displaycolor='#0000ff00'/>"         \
    "</basematerials><k:colorgroup id='3'><k:color color='#FFFFFF80'/><k:color color='#00FFFF'/>"  \
    "<k:color color='#000000'/></k:colorgroup>"

/* The coordinates are the middles of the four texels, and then some beyond the image. */
#define TEXTURE(id, attributes)                                                                    \
    "<k:texture2d id='1" #id "' " attributes "/><k:texture2dgroup id='" #id "' texid='1" #id "'>"  \
    "<k:tex2coord u='.25' v='.75'/><k:tex2coord u='.75' v='.75'/><k:tex2coord u='.25' v='.25'/>"   \
    "<k:tex2coord u='.75' v='.25'/><k:tex2coord u='1.25' v='.75'/><k:tex2coord u='1.75' v='.75'/>" \
    "<k:tex2coord u='.45' v='.75'/></k:texture2dgroup>"
#define FOUR(attributes) TEXTURE(4, "path='/four.png' " attributes)
#define VEIL TEXTURE(5, "path='veil.png'")
#define MULTI(ids, methods, indices)                                                               \
    "<k:multiproperties id='9' pids='" ids "' blendmethods='" methods "'>"                         \
    "<k:multi pindices='" indices "'/></k:multiproperties>"

/* Half the light is the level 0xBC, and a third is 0x9C. The object's default is blue. */
static const struct {
    const char *resources, *properties;
    uint32_t color;
} surfaces[] = {
    {"", "", 0x0000FF},
    {"", "p1='0'", 0xFF0000},
    {"", "p1='0' p2='1' p3='1'", 0xFF0000},
    {"", "pid='3' p1='0'", 0xFFFFFF},
    {"", "pid='3' p1='1' p2='2' p3='2'", 0x009C9C},
    {"<k:compositematerials id='9' matid='2' matindices='1 0'><k:composite values='.2 .1 5'/>"
     "</k:compositematerials>",
     "pid='9' p1='0'", 0x9C00D5},
    {"<basematerials id='a'><base displaycolor='#00FF00'/></basematerials>"
     "<basematerials id='b'><base displaycolor='unused'/></basematerials>",
     "pid='a' p1='0'", 0x00FF00},
    {"<k:colorgroup id='8'><k:color color='#FFFF00C.C'/></k:colorgroup>" MULTI("2 8", "", "0 0"),
     "pid='9' p1='0'", 0xFF3D00},
    {FOUR(""), "pid='4' p1='0'", 0xFF0000},
    {FOUR(""), "pid='4' p1='2'", 0x0000FF},
    {FOUR(""), "pid='4' p1='3'", 0xFFFF00},
    {FOUR(""), "pid='4' p1='4'", 0xFF0000},
    {FOUR("tilestyleu='mirror'"), "pid='4' p1='4'", 0x00FF00},
    {FOUR("tilestyleu='mirror'"), "pid='4' p1='5'", 0xFF0000},
    {FOUR("tilestyleu='clamp'"), "pid='4' p1='5'", 0x00FF00},
    {FOUR("tilestyleu='none'"), "pid='4' p1='4'", 0x0000FF},
    {FOUR("filter='nearest'"), "pid='4' p1='6'", 0xFF0000},
    {MULTI("2 3", "", "0 0"), "pid='9' p1='0'", 0xFFBCBC},
    {MULTI("2 3", "multiply", "0 0"), "pid='9' p1='0'", 0xFFFFFF},
    {FOUR("") MULTI("3 4", "mix", "1 3"), "pid='9' p1='0'", 0x00FFFF},
    {FOUR("") MULTI("3 4", "mix", "1"), "pid='9' p1='0'", 0xFF0000},
    {FOUR("") MULTI("3 4", "multiply", "1 3"), "pid='9' p1='0'", 0x00FF00},
    {FOUR("tilestyleu='clamp'") MULTI("2 4", "", "0 4"), "pid='9' p1='0'", 0x00FF00},
    {FOUR("") MULTI("4 3", "", "2 0"), "pid='9' p1='0'", 0xBCBCFF},
    {FOUR("") VEIL MULTI("3 4 5", "", "2 1 1"), "pid='9' p1='0'", 0xBCFFBC},
    {FOUR("") VEIL MULTI("3 4 5", "", "2 3 0"), "pid='9' p1='0'", 0xBCBCBC},
};

/* At the middle of a triangle that faces the eye. */
static uint32_t middle_color(const ew_model *model)
{
    ew_render_style style = ew_style_default();
    style.shading = EW_SHADING_NONE;
    ew_image picture = render_picture(model, front_camera(model, 65, 30), style);
    return pixel_at(picture, 32, 32);
}

START_TEST(properties_give_their_colour)
{
    const ew_model *model = load_resources(ew_arena_printf(
        &kept,
        BASES "%s<object id='1' pid='2' pindex='1'><mesh><vertices><vertex x='-1' y='-1' z='0'/>"
              "<vertex x='2' y='-1' z='0'/><vertex x='-1' y='2' z='0'/></vertices><triangles>"
              "<triangle v1='0' v2='1' v3='2' %s/></triangles></mesh></object>",
        surfaces[_i].resources, surfaces[_i].properties));
    uint32_t color = middle_color(model);
    ck_assert_msg(color_distance(color, surfaces[_i].color << 8 | 255) <= 2, "it is %08X", color);
}
END_TEST

START_TEST(the_samples_of_a_red_cube_are_red)
{
    const char *path = _i ? "tests/faults/3mf/texture.3mf" : "tests/faults/3mf/colorgroup.3mf";
    ew_render_style style = ew_style_default();
    style.shading = EW_SHADING_NONE;
    const ew_model *model = load_model(source_path(path));
    ck_assert_uint_gt(
        count_color(render_picture(model, front_camera(model, 64, 3), style), 0xFF0000FF), 700);
}
END_TEST

/* ---- Paint ---- */

/* A cube of side 2, with the given further attributes on its twelve triangles. */
static const ew_mesh *load_painted_cube(const char *const *attributes)
{
    static const char corners[] = "013032467475045051237276026064157173";
    text xml;
    FILE *to = start_text(&xml);
    fputs("<object id='1'><mesh><vertices>", to);
    for (int v = 0; v < 8; v++)
        fprintf(to, "<vertex x='%d' y='%d' z='%d'/>", v / 4 * 2, v & 2, v % 2 * 2);
    fputs("</vertices><triangles>", to);
    for (const char *at = corners; *at; at += 3, attributes++)
        fprintf(to, "<triangle v1='%c' v2='%c' v3='%c' %s/>", at[0], at[1], at[2],
                *attributes ? *attributes : "");
    fputs("</triangles></mesh></object>", to);
    return load_resources(end_text(&xml).data)->meshes;
}

/* The area that has a filament, and its centroid. */
static double painted_area(ew_vec3 *centroid, const ew_mesh *mesh, uint32_t filament)
{
    double total = 0;
    ew_vec3 moment = {0};
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        ew_color color = run->material.color;
        if (filament != (color.source == EW_COLOR_FIXED ? color.face.r : 0))
            continue;
        for (uint32_t t = 0; t < run->triangles.count; t++) {
            const uint32_t *at = mesh->triangles[run->triangles.first + t].vertex;
            const ew_vec3 *p = mesh->positions;
            float area = ew_length(ew_area_normal(p[at[0]], p[at[1]], p[at[2]])) / 2;
            moment =
                ew_add(moment, ew_scale(ew_add(ew_add(p[at[0]], p[at[1]]), p[at[2]]), area / 3));
            total += area;
        }
    }
    *centroid = ew_scale(moment, total > 0 ? (float)(1 / total) : 0);
    return total;
}

/* On the triangle whose y and z are 0 0, 0 2 and 2 2. The centroid is in thirds. */
static const struct {
    const char *attribute;
    uint32_t filament;
    float area, y, z;
} strokes[] = {
    {"paint_color='4'", 1, 2, 2, 4},        {"paint_color='1c'", 4, 2, 2, 4},
    {"paint_color='EFC'", 32, 2, 2, 4},     {"s:mmu_segmentation='0FEC'", 32, 2, 2, 4},
    {"paint_color='801'", 2, 1, 1, 4},      {"paint_color='805'", 2, 1, 3, 5},
    {"paint_color='8002'", 2, 0.5f, 1, 2},  {"paint_color='0802'", 2, 0.5f, 1, 4},
    {"paint_color='0082'", 2, 1, 3, 5},     {"paint_color='80003'", 2, 0.5f, 1, 2},
    {"paint_color='08003'", 2, 0.5f, 1, 5}, {"paint_color='00803'", 2, 0.5f, 4, 5},
    {"paint_color='00083'", 2, 0.5f, 2, 4},
};

START_TEST(paint_lies_where_its_string_says)
{
    ew_vec3 centroid;
    const ew_mesh *mesh = load_painted_cube((const char *[12]){strokes[_i].attribute});
    ck_assert_double_eq_tol(painted_area(&centroid, mesh, strokes[_i].filament), strokes[_i].area,
                            1e-6);
    ck_assert_float_eq_tol(3 * centroid.y, strokes[_i].y, 1e-5f);
    ck_assert_float_eq_tol(3 * centroid.z, strokes[_i].z, 1e-5f);
}
END_TEST

/* Writes a random tree backwards from `at`, and adds up the area of each filament. */
static char *write_tree(char *at, double *areas, double area, int depth, uint64_t *seed)
{
    static const char digits[] = "0123456789ABCDEF";
    int sides = depth ? (int)random_between(seed, 0, 3.99f) : 0;
    int choice = sides == 3 ? 0 : (int)random_between(seed, 0, 2.99f);
    *--at = digits[4 * choice + sides];
    if (!sides)
        areas[choice] += area;
    for (int i = 0; sides && i <= sides; i++)
        at = write_tree(at, areas, area / (sides == 1 || (sides == 2 && !i) ? 2 : 4), depth - 1,
                        seed);
    return at;
}

START_TEST(paint_leaves_a_cube_closed_and_adds_no_line)
{
    uint64_t seed = 7 + (uint64_t)_i;
    double areas[3] = {0}, length = 0;
    const char *attributes[12];
    for (int t = 0; t < 12; t++) {
        char code[2000] = {0};
        attributes[t] = ew_arena_printf(&kept, "paint_color='%s'",
                                        write_tree(code + sizeof code - 1, areas, 2, 5, &seed));
    }
    const ew_mesh *mesh = load_painted_cube(attributes);
    for (uint32_t filament = 0; filament < 3; filament++)
        ck_assert_double_eq_tol(painted_area(&(ew_vec3){0}, mesh, filament), areas[filament], 1e-4);
    for (const ew_line *line = mesh->creases; line < mesh->creases + mesh->crease_count; line++)
        length +=
            ew_length(ew_sub(mesh->positions[line->vertex[0]], mesh->positions[line->vertex[1]]));
    ck_assert_double_eq_tol(length, 24, 1e-4);
    ck_assert_double_eq_tol(mesh->totals.signed_volume, 8, 1e-4);
    ck_assert_uint_eq(mesh->pair_count, 0);
    bool is_closed;
    ASSERT_OK(ew_instances_are_closed(&is_closed, mesh, &(ew_instance){EW_IDENTITY}, 1, &kept));
    ck_assert(is_closed);
}
END_TEST

/* Two triangles meet at a soft ridge along y, whose normal is z wherever it is split. */
START_TEST(paint_keeps_a_surface_smooth)
{
    const ew_mesh *mesh =
        load_resources("<object id='1'><mesh><vertices><vertex x='0' y='-9' z='1'/>"
                       "<vertex x='0' y='9' z='1'/><vertex x='-9' y='0' z='0'/>"
                       "<vertex x='9' y='0' z='0'/></vertices><triangles>"
                       "<triangle v1='0' v2='1' v3='2' paint_color='444844343'/>"
                       "<triangle v1='1' v2='0' v3='3'/></triangles></mesh></object>")
            ->meshes;
    ck_assert_uint_gt(mesh->vertex_count, 9);
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        ck_assert_float_eq_tol(ew_normal_unpack(mesh->normals[v]).x,
                               mesh->positions[v].x / 9 / sqrtf(82), 0.005f);
}
END_TEST

/* ---- Beams ---- */

/* Volumes are in units of pi, and add up over solids that overlap. The vertices are 10 apart. */
static const struct {
    const char *lattice, *contents;
    double volume;
    float bottom, top;
} lattices[] = {
    {"cap='butt'", "<beams><beam v1='0' v2='1'/></beams>", 10, 0, 10},
    {"", "<beams><beam v1='0' v2='1'/></beams>", 10 + 4.0 / 3, -1, 11},
    {"cap='butt'", "<beams><beam v1='1' v2='0' r1='2' cap2='hemisphere'/></beams>", 40 + 16.0 / 3,
     -2, 10},
    {"cap='butt'", "<beams><beam v1='0' v2='1' r1='2' r2='1'/></beams>", 70.0 / 3, 0, 10},
    {"cap='hemisphere'", "<beams><beam v1='0' v2='1' r1='1' r2='6'/></beams>", 288, -1, 16},
    /* The sphere reaches 4.8 into the cone, where their radius is 3.6. */
    {"", "<beams><beam v1='0' v2='1' r1='1' r2='6'/></beams>", 311.04, -1, 16},
    {"", "<beams><beam v1='0' v2='1' r1='6' r2='1'/></beams>", 311.04, -6, 11},
    {"cap='butt' ballmode='all' ballradius='3'",
     "<beams><beam v1='0' v2='1'/></beams><balls><ball vindex='1' r='2'/></balls>", 46 + 32.0 / 3,
     -3, 12},
    {"cap='butt' ballmode='mixed' ballradius='3'",
     "<beams><beam v1='0' v2='1'/></beams><balls><ball vindex='1'/></balls>", 46, 0, 13},
    {"cap='butt' minlength='2'", "<beams><beam v1='0' v2='1'/><beam v1='1' v2='2'/></beams>", 10, 0,
     10},
};

START_TEST(beams_have_their_volume)
{
    ew_totals totals =
        load_resources(
            ew_arena_printf(&kept,
                            "<object id='1'><mesh><vertices><vertex x='0' y='0' z='0'/>"
                            "<vertex x='0' y='0' z='10'/><vertex x='0' y='0' z='11'/></vertices>"
                            "<beamlattice xmlns='" SCHEMAS "beamlattice/2017/02' radius='1' %s>%s"
                            "</beamlattice></mesh></object>",
                            lattices[_i].lattice, lattices[_i].contents))
            ->totals;
    double share = totals.signed_volume / M_PI / lattices[_i].volume;
    ck_assert_msg(share > 0.93 && share < 0.98, "the facets hold %g of it", share);
    ck_assert_float_eq_tol(totals.bounds.min.z, lattices[_i].bottom, 1e-5f);
    ck_assert_float_eq_tol(totals.bounds.max.z, lattices[_i].top, 1e-5f);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = picture_case("3MF");
    tcase_add_checked_fixture(tests, NULL, end_test);
    tcase_add_loop_test(tests, every_spelling_gives_what_expat_alone_gives, PLAIN, SPELLINGS);
    tcase_add_loop_test(tests, a_fault_within_a_run_is_refused_at_its_line, 0, EW_COUNT(malformed));
    tcase_add_test(tests, a_comment_may_be_longer_than_the_window);
    tcase_add_loop_test(tests, properties_give_their_colour, 0, EW_COUNT(surfaces));
    tcase_add_loop_test(tests, the_samples_of_a_red_cube_are_red, 0, 2);
    tcase_add_loop_test(tests, paint_lies_where_its_string_says, 0, EW_COUNT(strokes));
    tcase_add_loop_test(tests, paint_leaves_a_cube_closed_and_adds_no_line, 0, 8);
    tcase_add_test(tests, paint_keeps_a_surface_smooth);
    tcase_add_loop_test(tests, beams_have_their_volume, 0, EW_COUNT(lattices));
    Suite *suite = suite_create("3MF");
    suite_add_tcase(suite, tests);
    return suite;
}
