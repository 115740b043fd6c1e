/* Order-independent transparency by front-to-back depth peeling (Everitt, 2001), which is right at
 * every sample however faces nest or cross. */
#include "render/gl/pipeline.h"

/* Once so little light is left, the remaining layers are blended in the order they come in. */
#define NEGLIGIBLE_LIGHT 0.02
#define MAX_LAYERS 32

static void attach(const ew_gl *gl, GLenum attachment, GLuint texture)
{
    gl->FramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, texture, 0);
}

static void bind_peeling(ew_gl_pipeline *pipeline)
{
    const ew_gl *gl = pipeline->gl;
    ew_depth_peeling *peeling = &pipeline->peeling;
    if (peeling->framebuffer) {
        gl->BindFramebuffer(GL_FRAMEBUFFER, peeling->framebuffer);
        return;
    }
    gl->GenQueries(1, &peeling->query);
    peeling->glass = ew_gl_pipeline_new_texture(gl, GL_RGBA8, EW_TILE_SIDE, EW_TILE_SIDE, NULL);
    for (int i = 0; i < 2; i++)
        peeling->fronts[i] =
            ew_gl_pipeline_new_texture(gl, GL_R32F, EW_TILE_SIDE, EW_TILE_SIDE, NULL);
    gl->GenFramebuffers(1, &peeling->framebuffer);
    gl->BindFramebuffer(GL_FRAMEBUFFER, peeling->framebuffer);
    attach(gl, GL_COLOR_ATTACHMENT0, peeling->glass);
    gl->FramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_RENDERBUFFER,
                                pipeline->target.depth_stencil);
    gl->DrawBuffers(2, (GLenum[]){GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1});
}

static void bind_second_texture(const ew_gl *gl, GLuint texture)
{
    gl->ActiveTexture(GL_TEXTURE1);
    gl->BindTexture(GL_TEXTURE_2D, texture);
    gl->ActiveTexture(GL_TEXTURE0);
}

static void start_fronts(const ew_gl *gl, GLuint texture, float reversed_z)
{
    attach(gl, GL_COLOR_ATTACHMENT1, texture);
    gl->ClearBufferfv(GL_COLOR, 1, (float[4]){reversed_z});
}

static int layers_that_matter(const ew_draw_list *draw_list)
{
    double passed = 1 - (draw_list->least_alpha + 0.5) / 256;
    return (int)fmin(ceil(log(NEGLIGIBLE_LIGHT) / log(passed)), MAX_LAYERS);
}

static ew_status peel_layers(ew_gl_pipeline *pipeline, const ew_draw_list *draw_list,
                             ew_depth_slice slice, ew_error *error)
{
    const ew_gl *gl = pipeline->gl;
    const ew_depth_peeling *peeling = &pipeline->peeling;
    start_fronts(gl, peeling->fronts[0], 2);
    gl->ClearBufferfv(GL_COLOR, 0, (float[4]){0});
    int last = layers_that_matter(draw_list) + 1;
    GLuint fragments = 1;
    for (int peel = 0; peel <= last && fragments; peel++) {
        start_fronts(gl, peeling->fronts[!(peel & 1)], 0);
        bind_second_texture(gl, peeling->fronts[peel & 1]);
        gl->BeginQuery(GL_SAMPLES_PASSED, peeling->query);
        ew_status status = EW_OK;
        for (int kind = EW_STREAM_TRANSPARENT;
             kind <= EW_STREAM_MAPPED_TRANSPARENT && status == EW_OK; kind++)
            status = ew_gl_draw_stream(pipeline, &draw_list->streams[kind], EW_PROGRAM_PEELED,
                                       slice, peel == last, error);
        gl->EndQuery(GL_SAMPLES_PASSED);
        EW_TRY(status);
        gl->GetQueryObjectuiv(peeling->query, GL_QUERY_RESULT, &fragments);
    }
    return EW_OK;
}

static ew_status lay_over_tile(ew_gl_pipeline *pipeline, const ew_draw_list *draw_list,
                               ew_error *error)
{
    const ew_gl *gl = pipeline->gl;
    ew_rect at = draw_list->drawn;
    ew_screen_triangle halves[] = {
        {{{at.left, at.top, 0.5f}, {at.right, at.top, 0.5f}, {at.right, at.bottom, 0.5f}}},
        {{{at.left, at.top, 0.5f}, {at.right, at.bottom, 0.5f}, {at.left, at.bottom, 0.5f}}},
    };
    gl->BindFramebuffer(GL_FRAMEBUFFER, pipeline->target.framebuffer);
    gl->BlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    gl->Disable(GL_DEPTH_TEST);
    bind_second_texture(gl, pipeline->peeling.glass);
    return ew_gl_draw_stream(pipeline, &(ew_vertex_stream){.triangles = {halves, 2}},
                             EW_PROGRAM_LAYER, (ew_depth_slice){.is_all = true}, false, error);
}

ew_status ew_gl_draw_transparent(ew_gl_pipeline *pipeline, const ew_draw_list *draw_list,
                                 ew_depth_slice slice, ew_error *error)
{
    const ew_gl *gl = pipeline->gl;
    if (!draw_list->streams[EW_STREAM_TRANSPARENT].triangles.count &&
        !draw_list->streams[EW_STREAM_MAPPED_TRANSPARENT].triangles.count)
        return EW_OK;
    bind_peeling(pipeline);
    gl->DepthMask(GL_FALSE);
    gl->Enable(GL_BLEND);
    gl->BlendFunc(GL_ONE_MINUS_DST_ALPHA, GL_ONE);
    gl->BlendEquationi(1, GL_MAX);
    ew_status status = peel_layers(pipeline, draw_list, slice, error);
    gl->BlendEquationi(1, GL_FUNC_ADD);
    if (status == EW_OK)
        status = lay_over_tile(pipeline, draw_list, error);
    bind_second_texture(gl, 0);
    ew_gl_pipeline_reset(pipeline);
    return status;
}
