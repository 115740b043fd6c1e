/* The GLSL programs. None shades: a fragment is the number of its primitive, and a depth.
 *
 * A fragment sets its own depth, since the way from clip space to the window would round away the
 * precision that reversed Z has near 0. */
#include "render/gl/device.h"

/* project() gives samples from the middle of the picture. snap() puts them in fixed point, which
 * drops a fraction toward that middle, and counts from the middle of the viewport. */
#define INSTANCE_VERTEX                                                                            \
    "layout(location = AT_MODEL_VIEW) in mat3x4 to_eye;\n"                                         \
    "layout(location = AT_CLIP_PLANE) in vec4 clip_plane;\n"                                       \
    "layout(location = AT_PLACE) in uint place_in_list;\n"                                         \
    "layout(location = AT_NUMBERING) in uvec2 numbering;\n"                                        \
    "uniform vec4 lens;\n"  /* the principal point, the focal length, and 1 in perspective */      \
    "uniform vec4 reach;\n" /* half the viewport's size, near, far */                              \
    "uniform vec4 z_map;\n" /* from a depth to reversed Z times w, and to clip space */            \
    "flat out uint number;\n"                                                                      \
    "uint first_number() { return numbering.x + place_in_list * numbering.y; }\n"                  \
    "vec4 project(vec3 point) {\n" /* x and y times w, the depth, w */                             \
    "    vec3 eye = vec4(point, 1.0) * to_eye;\n"                                                  \
    "    float w = lens.w > 0.0 ? -eye.z : 1.0;\n"                                                 \
    "    return vec4(lens.z * vec2(eye.x, -eye.y), -eye.z, w);\n"                                  \
    "}\n"                                                                                          \
    "vec2 snap(vec4 at) { return trunc(at.xy / at.w * SUBSAMPLES) / SUBSAMPLES + lens.xy; }\n"

#define SLICED_FRAGMENT                                                                            \
    "uniform vec4 slice;\n" /* the least reversed Z, and the least that is too great */            \
    "flat in uint number;\n"                                                                       \
    "layout(location = 0) out uint result;\n"                                                      \
    "void emit(uint primitive, float z) {\n"                                                       \
    "    if (z < slice.x || z >= slice.y) discard;\n"                                              \
    "    result = primitive;\n"                                                                    \
    "    gl_FragDepth = z;\n"                                                                      \
    "}\n"

/* ---- Faces, and the outlines of the stencil method ---- */

static const char face_vertex[] =
    INSTANCE_VERTEX "layout(location = AT_POSITION) in vec3 position;\n"
                    "invariant gl_Position;\n" /* so that each peel finds the same depths */
                    "out float z_by_w;\n"
                    "void main() {\n"
                    "    vec4 at = project(position);\n"
                    "    vec2 place = at.z >= reach.z ? snap(at) * at.w : at.xy + lens.xy * at.w;\n"
                    "    gl_Position = vec4(place / reach.xy, at.z * z_map.z + z_map.w, at.w);\n"
                    "    gl_ClipDistance[0] = dot(vec4(position, 1.0), clip_plane);\n"
                    "    z_by_w = at.z * z_map.x + z_map.y;\n"
                    "    number = first_number();\n"
                    "}\n";

static const char face_fragment[] = SLICED_FRAGMENT
    "in float z_by_w;\n"
    "uniform usampler2D front_numbers;\n"
    "uniform sampler2D front_depth;\n"
    "uniform vec4 order;\n" /* of peeling: x is 1 by depth, and y is 1 if numbers rise */
    "void main() {\n"
    "    uint face = number + uint(gl_PrimitiveID);\n"
    "    float z = z_by_w * gl_FragCoord.w;\n"
    "#if VARIANT\n"
    "    uint front = texelFetch(front_numbers, ivec2(gl_FragCoord.xy), 0).r;\n"
    "    float front_z = texelFetch(front_depth, ivec2(gl_FragCoord.xy), 0).r;\n"
    "    bool follows = order.y > 0.0 ? face > front : face < front;\n"
    "    if (order.x > 0.0 && z != front_z) follows = z < front_z;\n"
    "    if (front == 0u || face == front || !follows) discard;\n"
    "#endif\n"
    "    emit(face, z);\n"
    "}\n";

static const char outline_fragment[] =
    SLICED_FRAGMENT "in float z_by_w;\n"
                    "uniform vec4 bias;\n"
                    "void main() {\n"
                    "    float z = z_by_w * gl_FragCoord.w;\n"
                    "    emit(number << 8 | 255u, min(z * bias.x + bias.y, NEAREST_LINE));\n"
                    "}\n";

/* ---- Lines, by the rules of visible_set.h ---- */

/* Each four vertices pull one line from the mesh's buffer, and make a quad of it. A line that does
 * not show has all four at one point. */
static const char line_vertex[] = INSTANCE_VERTEX
    "uniform usamplerBuffer mesh;\n"
    "uniform vec4 widths;\n"     /* ink, thinnest, widest, and the depth bias in half widths */
    "uniform vec4 least_bias;\n" /* what it adds to the gain and to the offset; the most of it */
    "uniform vec4 feather;\n"
    "flat out vec4 axes;\n" /* the start in the framebuffer, and the unit direction */
    "flat out vec4 line;\n" /* reversed Z at both ends, the length and the half width */
    "vec3 position(uint vertex) { return uintBitsToFloat(texelFetch(mesh, int(vertex)).xyz); }\n"

    "bool passes_side_test(vec3 from, vec3 to, vec3 a, vec3 b) {\n"
    "    vec3 x = to_eye[0].xyz, y = to_eye[1].xyz, z = to_eye[2].xyz;\n"
    "    vec3 view = lens.w > 0.0 ? vec4(from, 1.0) * to_eye : vec3(0.0, 0.0, 1.0);\n"
    "    view = normalize(mat3(cross(y, z), cross(z, x), cross(x, y)) * view);\n"
    "    vec3 plane_a = cross(to - from, a - from), plane_b = cross(to - from, b - from);\n"
    "    vec2 areas = vec2(length(plane_a), length(plane_b));\n"
    "    vec2 sides = vec2(dot(plane_a, view), dot(plane_b, view)) / areas;\n"
    "    return min(areas.x, areas.y) > 0.0 &&\n"
    "           (sides.x * sides.y > 0.0 || min(abs(sides.x), abs(sides.y)) <= EDGE_ON);\n"
    "}\n"

    /* Liang and Barsky's clipping: `cut` is the share that each end loses. */
    "vec2 cut = vec2(0.0);\n"
    "void trim(float from, float to) {\n"
    "    vec2 inside = vec2(from, to);\n"
    "    cut = max(cut, mix(vec2(0.0), -inside / abs(from - to), lessThan(inside, vec2(0.0))));\n"
    "}\n"

    "float biased_z(vec4 at, float width) {\n"
    "    float z = (at.z * z_map.x + z_map.y) / at.w;\n"
    "    float share = widths.w * width * 0.5 / lens.z;\n"
    "    float gain = clamp(share, -least_bias.z, least_bias.z) + least_bias.x;\n"
    "    z += lens.w > 0.0 ? gain * (z - z_map.x) : -z_map.x * share;\n"
    "    return min(z + least_bias.y, NEAREST_LINE);\n"
    "}\n"

    "void main() {\n"
    "    uvec4 vertices = texelFetch(mesh, gl_VertexID >> 2);\n"
    "    vec3 from = position(vertices.x), to = position(vertices.y);\n"
    "    bool shows = true;\n"
    "#if VARIANT\n"
    "    shows = passes_side_test(from, to, position(vertices.z), position(vertices.w));\n"
    "#endif\n"
    "    vec4 p = project(from), q = project(to);\n"
    "    trim(p.z - reach.z, q.z - reach.z);\n"
    "    trim(reach.w - p.z, reach.w - q.z);\n"
    "    trim(dot(vec4(from, 1.0), clip_plane), dot(vec4(to, 1.0), clip_plane));\n"
    "    float w = 0.5 * (mix(p.w, q.w, cut.x) + mix(q.w, p.w, cut.y));\n"
    "    float width = min(max(widths.x / w, widths.y), widths.z);\n"
    "    for (int axis = 0; axis < 2; axis++) {\n"
    "        float low = reach[axis] + lens[axis], high = reach[axis] - lens[axis];\n"
    "        trim(low * p.w + p[axis], low * q.w + q[axis]);\n"
    "        trim(high * p.w - p[axis], high * q.w - q[axis]);\n"
    "    }\n"
    "    vec4 start = mix(p, q, cut.x), end = mix(q, p, cut.y);\n"
    "    vec2 span = snap(end) - snap(start), along = span / length(span);\n"
    "    bool capped = width > WIDEST_UNCAPPED;\n"
    "    float radius = 0.5 * max(width, 1.0);\n"
    "    float overhang = capped || width < 1.0 ? 0.0 : radius * LINE_OVERHANG;\n"
    "    vec2 origin = snap(start) - along * overhang;\n"
    "    axes = vec4(origin + (reach.xy - MARGIN), along);\n"
    "    line = vec4(biased_z(start, width), biased_z(end, width), length(span) + 2.0 * overhang,\n"
    "                radius);\n"
    "    number = first_number() << 8 | uint(255.0 * min(width, 1.0) + 0.5);\n"

    "    int corner = gl_VertexID & 3;\n"
    "    vec2 spare = vec2(capped ? radius : 0.0, radius) + feather.x + 4.0 / SUBSAMPLES;\n"
    "    vec2 place = vec2(corner == 1 || corner == 2 ? line.z + spare.x : -spare.x,\n"
    "                      corner < 2 ? spare.y : -spare.y);\n"
    "    vec2 at = origin + mat2(along, -along.y, along.x) * place;\n"
    "    shows = shows && cut.x + cut.y < 1.0 && span != vec2(0.0);\n"
    "    gl_Position = vec4(shows ? at / reach.xy : vec2(0.0), 0.0, 1.0);\n"
    "}\n";

/* OpenGL rounds the corners of a quad, so that is a little too large, and is trimmed here. */
static const char line_fragment[] = SLICED_FRAGMENT
    "flat in vec4 axes, line;\n"
    "uniform vec4 feather;\n"
    "void main() {\n"
    "    vec2 place = (gl_FragCoord.xy - axes.xy) * mat2(axes.zw, -axes.w, axes.z);\n"
    "    float nearest = clamp(place.x, 0.0, line.z), radius = line.w + feather.x;\n"
    "    float inside = radius - distance(place, vec2(nearest, 0.0));\n"
    "    bool within = 2.0 * line.w > WIDEST_UNCAPPED ? inside >= 0.0\n"
    "                                                 : place.x >= 0.0 && place.x < line.z;\n"
    "    if (!within || place.y < -radius || place.y >= radius) discard;\n"
    "    uint lost = inside < 2.0 * feather.x ? (number & 255u) / 2u : 0u;\n"
    "    emit(number - lost,\n"
    "         line.x + (line.y - line.x) * (nearest / line.z));\n"
    "}\n";

/* ---- Pairs that are moved apart: see stencil_pairs.c ---- */

static const char cell_vertex[] =
    "layout(location = 0) in vec3 from;\n"
    "layout(location = 1) in vec3 along;\n"
    "layout(location = 2) in vec3 aside;\n"
    "uniform vec4 to_clip[3];\n" /* the rows that give x, y and w */
    "uniform vec4 cells;\n"      /* how many lie across and down, the first row, CELL_REACH */
    "vec3 project(vec4 v) { return v * mat3x4(to_clip[0], to_clip[1], to_clip[2]); }\n"
    "void main() {\n"
    "    int cell = gl_VertexID / 3, corner = gl_VertexID % 3, columns = int(cells.x);\n"
    "    float winding = determinant(mat3(project(vec4(from, 1.0)), project(vec4(along, 0.0)),\n"
    "                                     project(vec4(aside, 0.0))));\n"
    "    vec2 at = vec2(cell % columns, cell / columns) + vec2(0.0, cells.z + 0.5);\n"
    "    at += corner == 2 ? vec2(0.5, cells.w * sign(winding)) : vec2(corner == 0 ? 0.2 : 0.7, "
    "0.0);\n"
    "    gl_Position = vec4(2.0 * at / cells.xy - 1.0, 0.0, 1.0);\n"
    "}\n";

static const char cell_fragment[] = "void main() {}\n";

/* ---- The farthest depth of each block ---- */

static const char cover_vertex[] =
    "void main() { gl_Position = vec4(ivec2(gl_VertexID, gl_VertexID >> 1) % 2 * 4 - 1, 0, 1); }\n";

static const char farthest_fragment[] =
    "uniform sampler2D depth;\n"
    "uniform vec4 window;\n" /* its first sample and its last */
    "layout(location = 0) out uint result;\n"
    "void main() {\n"
    "    ivec2 first = ivec2(window.xy) + ivec2(gl_FragCoord.xy) * BLOCK;\n"
    "    float least = 1.0;\n"
    "    for (int i = 0; i < BLOCK * BLOCK; i++) {\n"
    "        ivec2 at = min(first + ivec2(i % BLOCK, i / BLOCK), ivec2(window.zw));\n"
    "        least = min(least, texelFetch(depth, at, 0).r);\n"
    "    }\n"
    "    result = floatBitsToUint(least);\n"
    "}\n";

static const struct {
    const char *vertex, *fragment;
    int variant;
} sources[EW_PROGRAM_COUNT] = {
    [EW_PROGRAM_FACES] = {face_vertex, face_fragment},
    [EW_PROGRAM_PEELED_FACES] = {face_vertex, face_fragment, 1},
    [EW_PROGRAM_EDGES] = {line_vertex, line_fragment},
    [EW_PROGRAM_PAIRS] = {line_vertex, line_fragment, 1},
    [EW_PROGRAM_OUTLINES] = {face_vertex, outline_fragment},
    [EW_PROGRAM_PAIR_CELLS] = {cell_vertex, cell_fragment},
    [EW_PROGRAM_FARTHEST] = {cover_vertex, farthest_fragment},
};

/* A constant of C as one of GLSL. Printing a float would depend on the caller's locale. */
#define TEXT_OF(value) #value
#define DEFINE(name, value) "#define " name " " TEXT_OF(value) "\n"

static ew_status compile(GLuint *program, const ew_gl *gl, ew_program_kind kind, ew_error *error)
{
    static const struct {
        const char *name;
        GLint unit;
    } samplers[] = {{"front_numbers", EW_TEXTURE_FRONT_NUMBERS},
                    {"front_depth", EW_TEXTURE_FRONT_DEPTH},
                    {"depth", EW_TEXTURE_DEPTH},
                    {"mesh", EW_MESH_UNIT}};
    /* clang-format off */
    static const char constants[] =
        DEFINE("BLOCK", EW_FARTHEST_BLOCK)
        DEFINE("EDGE_ON", EW_EDGE_ON)
        DEFINE("LINE_OVERHANG", EW_LINE_OVERHANG)
        DEFINE("MARGIN", EW_GL_MARGIN)
        DEFINE("NEAREST_LINE", EW_NEAREST_LINE)
        DEFINE("SUBSAMPLES", EW_SUBSAMPLES)
        DEFINE("WIDEST_UNCAPPED", EW_WIDEST_UNCAPPED);
    /* clang-format on */
    char preamble[512];
    snprintf(preamble, sizeof preamble,
             "#version 330 compatibility\n#define VARIANT %d\n#define AT_POSITION %d\n"
             "#define AT_MODEL_VIEW %d\n#define AT_CLIP_PLANE %d\n#define AT_PLACE %d\n"
             "#define AT_NUMBERING %d\n%s",
             sources[kind].variant, EW_AT_POSITION, EW_AT_MODEL_VIEW, EW_AT_MODEL_VIEW + 3,
             EW_AT_PLACE, EW_AT_NUMBERING, constants);
    EW_TRY(
        ew_gl_program(program, gl, preamble, sources[kind].vertex, sources[kind].fragment, error));
    gl->UseProgram(*program);
    for (size_t i = 0; i < EW_COUNT(samplers); i++)
        gl->Uniform1i(gl->GetUniformLocation(*program, samplers[i].name), samplers[i].unit);
    return EW_OK;
}

ew_status ew_gl_use(ew_gl_device *device, ew_program_kind kind, ew_error *error)
{
    if (!device->programs[kind])
        EW_TRY(compile(&device->programs[kind], device->gl, kind, error));
    device->program = device->programs[kind];
    device->gl->UseProgram(device->program);
    return EW_OK;
}
