/* Makes vertices. Attributes are linear over a source triangle, and normals go through the
 * Jacobian. Where faces meet at a seam, each gets its own vertex at the one shared position. */
#include "dice/dicing.h"

#include <string.h>

static ew_status add_vertex(uint32_t *vertex, ew_dicing *dicing, ew_vec3 position, uint32_t normal,
                            const float within[3])
{
    ew_arena *output = dicing->output;
    const uint32_t *from = dicing->face.vertex;
    *vertex = (uint32_t)dicing->positions.count;
    EW_PUSH(dicing->positions, output, ew_add(position, (ew_vec3){0})); /* makes -0 into 0 */
    EW_PUSH(dicing->normals, output, normal);
    dicing->totals.bounds = ew_box_add(dicing->totals.bounds, position);
    if (dicing->source->uvs) {
        ew_uv uv = {0};
        for (int k = 0; k < 3; k++) {
            uv.u += within[k] * dicing->source->uvs[from[k]].u;
            uv.v += within[k] * dicing->source->uvs[from[k]].v;
        }
        EW_PUSH(dicing->uvs, output, uv);
    }
    size_t stride = dicing->attributes.stride;
    for (size_t i = 0; i < stride; i++) {
        float value = 0;
        for (int k = 0; k < 3; k++)
            value += within[k] * dicing->attributes.values[from[k] * stride + i];
        EW_PUSH(dicing->values, output, value);
    }
    return EW_OK;
}

ew_status ew_add_bare_vertex(uint32_t *vertex, ew_dicing *dicing, ew_vec3 position)
{
    return add_vertex(vertex, dicing, position, 0, (float[3]){0});
}

ew_status ew_add_control_vertex(uint32_t *vertex, ew_dicing *dicing, ew_double3 position)
{
    *vertex = (uint32_t)dicing->controls.count | EW_CONTROL_VERTEX;
    EW_PUSH(dicing->controls, dicing->output, d3_round(position));
    return EW_OK;
}

/* Sets a site's facing, and returns its normal. */
static ew_double3 warp_normal(const ew_dicing *dicing, ew_site *site)
{
    const ew_source_face *face = &dicing->face;
    const ew_deformation *deformation = &dicing->deformation;
    ew_warped local = site->sample.warped;
    for (uint32_t k = 0; k < deformation->system_count; k++)
        d3_add_outer(local.along, site->sample.shares[k].pull, face->gradients[k]);
    const ew_double3 cofactors[] = {d3_cross(local.along[1], local.along[2]),
                                    d3_cross(local.along[2], local.along[0]),
                                    d3_cross(local.along[0], local.along[1])};
    ew_double3 facing = d3_times(cofactors, face->normal);
    ew_double3 rest = {site->within[0], site->within[1], site->within[2]};
    ew_double3 normal = d3_times(cofactors, d3_times(face->vertex_normal, rest));
    /* Weights alone may spread a face that has no area at rest. */
    if (deformation->system_count > 1 && d3_square(face->normal) == 0)
        normal = facing =
            d3_cross(ew_tangent(deformation, &site->sample, face->corner[0], face->corner[1]),
                     ew_tangent(deformation, &site->sample, face->corner[0], face->corner[2]));
    site->facing = d3_round(d3_unit(facing));
    return d3_square(normal) > 0 ? normal : facing;
}

static ew_status add_site_vertex(ew_dicing *dicing, ew_site *site, ew_double3 normal)
{
    bool is_line = dicing->face.vertex[1] == dicing->face.vertex[2];
    ew_vec3 unit = d3_round(d3_scale(d3_unit(normal), dicing->mirrors ? -1 : 1));
    return add_vertex(&site->vertex, dicing, d3_round(site->sample.warped.position),
                      is_line ? 0 : ew_normal_pack(unit), site->within);
}

/* The two source vertices that a site lies between, or 0 within the face. */
static uint64_t seam_of(const ew_source_face *face, const float within[3])
{
    for (int k = 0; k < 3; k++)
        if (within[k] == 0) {
            uint64_t a = face->vertex[(k + 1) % 3], b = face->vertex[(k + 2) % 3];
            return a < b ? a << 32 | b : b << 32 | a;
        }
    return 0;
}

ew_status ew_settle_site(ew_dicing *dicing, ew_site *site)
{
    ew_double3 normal = warp_normal(dicing, site);
    uint64_t seam = seam_of(&dicing->face, site->within);
    site->face = dicing->face.stamp;
    if (site->vertex != EW_NONE && site->seam == seam)
        return EW_OK;
    site->seam = seam;
    return add_site_vertex(dicing, site, normal);
}

static void find_gradients(ew_source_face *face, uint32_t system_count)
{
    double area = d3_square(face->normal);
    for (uint32_t k = 0; k < system_count; k++) {
        ew_double3 turned = {0};
        for (int i = 0; i < 3; i++)
            turned = d3_step(
                turned, d3_sub(face->corner[(i + 2) % 3]->rest, face->corner[(i + 1) % 3]->rest),
                face->corner[i]->shares[k].weight - face->corner[0]->shares[k].weight);
        face->gradients[k] = d3_scale(d3_cross(face->normal, turned), area > 0 ? 1 / area : 0);
    }
}

ew_status ew_enter_face(ew_site *corners[3], ew_dicing *dicing, const uint32_t vertex[3])
{
    ew_source_face *face = &dicing->face;
    face->stamp++;
    for (int k = 0; k < 3; k++) {
        corners[k] = &dicing->points[dicing->topology->point_of[vertex[k]]];
        face->vertex[k] = vertex[k];
        face->corner[k] = &corners[k]->sample;
        face->vertex_normal[k] = d3_of(ew_normal_unpack(dicing->source->normals[vertex[k]]));
    }
    face->normal = d3_cross(d3_sub(face->corner[1]->rest, face->corner[0]->rest),
                            d3_sub(face->corner[2]->rest, face->corner[0]->rest));
    find_gradients(face, dicing->deformation.system_count);

    for (int k = 0; k < (vertex[1] == vertex[2] ? 2 : 3); k++) {
        ew_site *site = corners[k];
        memset(site->within, 0, sizeof site->within);
        site->within[k] = 1;
        ew_double3 normal = warp_normal(dicing, site);
        site->vertex = dicing->made_vertex[vertex[k]];
        if (site->vertex == EW_NONE)
            EW_TRY(add_site_vertex(dicing, site, normal));
        dicing->made_vertex[vertex[k]] = site->vertex;
    }
    return EW_OK;
}
