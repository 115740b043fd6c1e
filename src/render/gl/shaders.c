/* The programs for what fixed-function OpenGL cannot do. Plain pictures need none of them, and so
 * never start the compiler. */
#include "render/gl/pipeline.h"

static const char vertex_shader[] = "out vec4 color;\n"
                                    "out float reversed_z;\n"
                                    "out vec3 place;\n"
                                    "out vec2 decal;\n"
                                    "void main() {\n"
                                    "    gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex;\n"
                                    "    color = gl_Color;\n"
                                    "    reversed_z = gl_Vertex.z;\n"
                                    "#if MAPPED\n"
                                    "    place = gl_MultiTexCoord0.xyz;\n"
                                    "    decal = gl_MultiTexCoord1.xy;\n"
                                    "#endif\n"
                                    "}\n";

static const char fragment_shader[] =
    "in vec4 color;\n"
    "in float reversed_z;\n"
    "in vec3 place;\n"
    "in vec2 decal;\n" /* its light and its fading */
    "uniform sampler2D map, fronts;\n"
    "uniform vec2 slice;\n"
    "uniform vec4 map_kind;\n" /* repeats across, repeats down, reflects, pale */
    "uniform bool last_peel;\n"
    "vec4 mapped() {\n"
    "    vec2 uv = place.xy / place.z;\n"
    "    vec4 texel = texture(map, uv);\n"
    "    vec3 reflected = min(color.rgb * texel.r * 2.0 + texel.g * color.a, color.a);\n"
    "    vec2 within = max(step(abs(uv - 0.5), vec2(0.5005)), map_kind.xy);\n"
    "    texel *= within.x * within.y;\n"
    "    texel.rgb = min(mix(texel.rgb, vec3(map_kind.w * texel.a), decal.y) * decal.x, texel.a);\n"
    "    return mix(color * (1.0 - texel.a) + texel, vec4(reflected, color.a), map_kind.z);\n"
    "}\n"
    "void main() {\n"
    "#if MAPPED\n"
    "    vec4 result = mapped();\n"
    "#else\n"
    "    vec4 result = color;\n"
    "#endif\n"
    /* Every slice rasterises the same triangles, so a fragment falls in exactly one. */
    "#if SLICED\n"
    "    if (reversed_z < slice.x || reversed_z >= slice.y) discard;\n"
    "    gl_FragDepth = (reversed_z - slice.x) / (slice.y - slice.x);\n"
    "#endif\n"
    /* A peel blends the layer that the last one found, and finds the next. */
    "#if PEELED\n"
    "    float front = texelFetch(fronts, ivec2(gl_FragCoord.xy), 0).r;\n"
    "    if (reversed_z > front) discard;\n"
    "    bool due = last_peel || reversed_z == front;\n"
    "    result = due ? result : vec4(0.0);\n"
    "    gl_FragData[1] = vec4(due ? 0.0 : reversed_z);\n"
    "#endif\n"
    "#if LAYER\n"
    "    result = texelFetch(fronts, ivec2(gl_FragCoord.xy), 0);\n"
    "#endif\n"
    "    gl_FragData[0] = result;\n"
    "}\n";

static ew_status compile(ew_program *program, const ew_gl *gl, unsigned kind, ew_error *error)
{
    char preamble[128];
    snprintf(preamble, sizeof preamble,
             "#version 130\n#define MAPPED %u\n#define SLICED %u\n#define PEELED %u\n"
             "#define LAYER %u\n",
             kind & EW_PROGRAM_MAPPED, kind & EW_PROGRAM_SLICED, kind & EW_PROGRAM_PEELED,
             kind & EW_PROGRAM_LAYER);
    GLuint name;
    EW_TRY(ew_gl_program(&name, gl, preamble, vertex_shader, fragment_shader, error));
    *program = (ew_program){name, gl->GetUniformLocation(name, "slice"),
                            gl->GetUniformLocation(name, "map_kind"),
                            gl->GetUniformLocation(name, "last_peel")};
    gl->UseProgram(name);
    gl->Uniform1i(gl->GetUniformLocation(name, "fronts"), 1);
    return EW_OK;
}

ew_status ew_gl_pipeline_use(const ew_program **program, ew_gl_pipeline *pipeline, unsigned kind,
                             ew_error *error)
{
    if (kind && !pipeline->programs[kind].name)
        EW_TRY(compile(&pipeline->programs[kind], pipeline->gl, kind, error));
    *program = &pipeline->programs[kind];
    pipeline->gl->UseProgram((*program)->name);
    return EW_OK;
}
