/* Clusters each mesh and decodes each distinct texture once, and measures how far apart lines lie
 * and whether a lone part is open. */
#include "render/raster_scene.h"

#include "base/map.h"
#include "render/shade/curved_vertices.h"
#include "scene/material.h"
#include "scene/texture.h"
#include "scene/visitor.h"

#include <stdlib.h>
#include <string.h>

/* A part whose vector area is above this share of its area has a hole; less may be rounding. */
#define OPEN_SHARE 0.01

/* A mesh is a tube if its volume along one axis is under this share of that along the next. */
#define TUBE_SHARE 0.5f

#define STICKER_THICKNESS 0.25f /* LDU */

typedef struct {
    ew_raster_scene *raster_scene;
    ew_map known; /* from the content and use of a texture to its mipmap */
    size_t pixel_count;
    ew_error *error;
} texture_finder;

static ew_status find_mipmap(const ew_mipmap **mipmap, texture_finder *finder, const ew_mesh *mesh,
                             uint32_t index, ew_texel_kind kind)
{
    if (index == EW_NONE)
        return EW_OK;
    const ew_texture *texture = &mesh->textures[index];
    ew_arena *arena = &finder->raster_scene->arena;
    /* Many runs may share a large file, so it is known by its address before it is hashed. */
    ew_digest use = {texture->flags, kind};
    ew_digest address = ew_digest_chain(use, texture, sizeof *texture);
    if ((*mipmap = ew_map_get(&finder->known, address)))
        return EW_OK;
    ew_digest content = ew_digest_chain(use, texture->bytes, texture->size);
    ew_mipmap *made = ew_map_get(&finder->known, content);
    if (!made) {
        ew_image bitmap;
        EW_TRY(ew_texture_decode(&bitmap, &finder->pixel_count, arena, finder->raster_scene->model,
                                 texture, finder->error));
        EW_NEW(made, arena, 1);
        EW_TRY(ew_mipmap_build(made, bitmap, texture->flags, kind, finder->raster_scene->threads,
                               arena));
        EW_TRY(ew_map_set(&finder->known, arena, content, made));
    }
    *mipmap = made;
    return ew_map_set(&finder->known, arena, address, made);
}

static ew_status find_textures(ew_run_textures *found, texture_finder *finder, const ew_mesh *mesh,
                               const ew_run *run)
{
    const ew_pbr *pbr = ew_run_pbr(mesh, run);
    if (!pbr)
        return find_mipmap(&found->color, finder, mesh, run->material.texture, EW_TEXELS_DECAL);
    EW_TRY(find_mipmap(&found->color, finder, mesh, run->material.texture,
                       pbr->alpha_mode == EW_ALPHA_OPAQUE ? EW_TEXELS_OPAQUE : EW_TEXELS_ALPHA));
    EW_TRY(find_mipmap(&found->emission, finder, mesh, pbr->emission_texture, EW_TEXELS_OPAQUE));
    return find_mipmap(&found->metal_roughness, finder, mesh, pbr->metal_roughness_texture,
                       EW_TEXELS_DATA);
}

/* Lines that bound no faces, as in a wire frame, are taken to spread over the mesh's box. */
static float log_line_spacing(const ew_mesh *mesh, float line_length)
{
    if (!(line_length > 0))
        return 0;
    double diagonal = ew_box_diagonal(mesh->totals.bounds);
    return (float)log(fmax(mesh->totals.area, diagonal * diagonal / 2) / line_length);
}

/* LDraw gives a sticker no edge lines, on purpose. It may be flat, or formed to a curve. */
static bool is_sticker(const ew_model *model, const ew_mesh *mesh)
{
    if (!(model->flags & EW_FROM_LDRAW))
        return false;
    for (uint32_t r = 0; r < mesh->run_count; r++)
        if (mesh->runs[r].edges.count)
            return false;
    ew_vec3 size = ew_sub(mesh->totals.bounds.max, mesh->totals.bounds.min);
    float least_side = ew_min(ew_min(size.x, size.y), size.z);
    double mean_thickness = 2 * mesh->totals.signed_volume / mesh->totals.area;
    return fabsf(least_side - STICKER_THICKNESS) < 0.02f ||
           fabs(mean_thickness - STICKER_THICKNESS) < 0.06;
}

static ew_status find_pass_textures(ew_raster_mesh *made, texture_finder *finder,
                                    const ew_mesh *mesh)
{
    ew_passes all = ew_mesh_passes(mesh);
    EW_NEW_ZEROED(made->pass_textures, &finder->raster_scene->arena, all.count);
    for (uint32_t p = 0; p < all.count; p++)
        EW_TRY(find_mipmap(&made->pass_textures[p], finder, mesh, all.passes[p].texture,
                           EW_TEXELS_ALPHA));
    return EW_OK;
}

static ew_status prepare_meshes(ew_raster_scene *raster_scene, ew_error *error)
{
    const ew_model *model = raster_scene->model;
    texture_finder finder = {raster_scene, .error = error};
    EW_NEW_ZEROED(raster_scene->meshes, &raster_scene->arena, model->mesh_count);
    for (uint32_t m = 0; m < model->mesh_count; m++) {
        const ew_mesh *mesh = &model->meshes[m];
        ew_raster_mesh *made = &raster_scene->meshes[m];
        if (mesh->texture_count && mesh->uvs)
            EW_NEW_ZEROED(made->textures, &raster_scene->arena, mesh->run_count);
        for (uint32_t r = 0; made->textures && r < mesh->run_count; r++)
            EW_TRY(find_textures(&made->textures[r], &finder, mesh, &mesh->runs[r]));
        if (made->textures)
            EW_TRY(find_pass_textures(made, &finder, mesh));
        EW_TRY(ew_clusters_build(&made->clusters, mesh, true, raster_scene->threads,
                                 &raster_scene->arena));
        made->log_spacing = log_line_spacing(mesh, made->clusters.line_length);
        made->is_sticker = is_sticker(model, mesh);
        if (ew_has_bricks(raster_scene))
            EW_TRY(ew_find_curved_vertices(&made->flat_marks, mesh, &raster_scene->arena));
    }
    return EW_OK;
}

/* By the divergence theorem, a closed surface encloses the same volume along each axis. A tube
 * encloses none along its length. */
static bool is_tube(const ew_mesh *mesh)
{
    ew_vec3 centre = ew_box_centre(mesh->totals.bounds), sum = {0};
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *vertex = mesh->triangles[t].vertex;
        ew_vec3 a = mesh->positions[vertex[0]], b = mesh->positions[vertex[1]],
                c = mesh->positions[vertex[2]];
        ew_vec3 normal = ew_area_normal(a, b, c);
        ew_vec3 at = ew_sub(ew_scale(ew_add(ew_add(a, b), c), 1.0f / 3), centre);
        sum = ew_add(sum, (ew_vec3){at.x * normal.x, at.y * normal.y, at.z * normal.z});
    }
    float x = fabsf(sum.x), y = fabsf(sum.y), z = fabsf(sum.z);
    float middle = ew_max(ew_min(x, y), ew_min(ew_max(x, y), z));
    return ew_min(ew_min(x, y), z) < TUBE_SHARE * middle;
}

/* A closed surface has no vector area, but nor has a tube. LDraw marks by a tilde what is never
 * seen alone. */
static bool is_open_shell(const ew_model *model)
{
    if (model->flags & EW_PIECE_OF_PART)
        return true;
    if (!(model->flags & EW_FROM_LDRAW) || !*model->title ||
        model->groups[model->group_count - 1].kind != EW_GROUP_PART)
        return false;
    const double *sum = model->totals.vector_area;
    return *model->title == '~' ||
           hypot(hypot(sum[0], sum[1]), sum[2]) > OPEN_SHARE * model->totals.area ||
           (model->mesh_count == 1 && is_tube(model->meshes));
}

ew_status ew_raster_scene_set_model(ew_raster_scene *raster_scene, const ew_model *model,
                                    ew_error *error)
{
    free(raster_scene->list.items);
    ew_arena_reset(&raster_scene->arena);
    *raster_scene =
        (ew_raster_scene){model, .list = {model}, .threads = raster_scene->threads,
                          .arena = raster_scene->arena, .is_open_shell = is_open_shell(model)};
    raster_scene->arena.prefers_huge_pages = !(model->flags & EW_FROM_LDRAW);
    ew_status status = prepare_meshes(raster_scene, error);
    if (status != EW_OK)
        raster_scene->model = NULL;
    return status;
}

/* A geometric mean over the lines, so that a bare floor or a few long edges hardly bear on it. */
static float mean_line_spacing(const ew_raster_scene *raster_scene)
{
    double sum = 0, length = 0;
    for (size_t i = 0; i < raster_scene->list.finished_count; i++) {
        const ew_raster_mesh *mesh = &raster_scene->meshes[raster_scene->list.items[i].mesh];
        sum += mesh->clusters.line_length * mesh->log_spacing;
        length += mesh->clusters.line_length;
    }
    return length > 0 ? (float)exp(sum / length) : INFINITY;
}

ew_status ew_raster_scene_select(ew_raster_scene *raster_scene, const ew_selection *selection,
                                 ew_error *error)
{
    if (!raster_scene->model)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the renderer has no model");
    bool is_kept = ew_instance_list_has(&raster_scene->list, selection);
    EW_TRY(ew_instance_list_select(&raster_scene->list, selection, error));
    if (!is_kept)
        raster_scene->line_spacing = mean_line_spacing(raster_scene);
    return EW_OK;
}

void ew_raster_scene_free(ew_raster_scene *raster_scene)
{
    free(raster_scene->list.items);
    ew_arena_free(&raster_scene->arena);
}
