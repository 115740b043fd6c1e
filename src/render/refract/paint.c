/* Shading at ray hits. OpenGL draws over this wherever a beam is bright and
 * broad enough for lines and mirror finishes to show. */
#include "render/refract/tracer.h"
#include "scene/color.h"

typedef struct {
    const ew_ray_triangle *triangles;
    const ew_mesh *mesh;
    const ew_decoded_texture *texture; /* or NULL */
    ew_shaded_surface surface;
    ew_affine to_object;
    ew_affine object_to_eye, mesh_to_eye;
    bool is_flat;
} shader;

/* A point of a face. */
typedef struct {
    ew_vec3 normal; /* in the eye's space */
    ew_uv uv;
} surface_point;

static surface_point interpolate(const shader *with, ew_vec3 point, int32_t hit)
{
    const ew_ray_triangle *triangle = &with->triangles[hit & EW_HIT_TRIANGLE];
    ew_vec3 along = ew_sub(ew_transform(&with->to_object, point), triangle->corner);
    float u = ew_dot(along, triangle->u), v = ew_dot(along, triangle->v);
    const float weights[] = {1 - u - v, u, v};
    surface_point found = {0};
    for (int k = 0; k < 3; k++) {
        uint32_t vertex = with->mesh->triangles[triangle->index].vertex[k];
        found.normal = ew_add(found.normal,
                              ew_scale(ew_normal_unpack(with->mesh->normals[vertex]), weights[k]));
        if (with->texture) {
            found.uv.u += weights[k] * with->mesh->uvs[vertex].u;
            found.uv.v += weights[k] * with->mesh->uvs[vertex].v;
        }
    }
    found.normal = with->is_flat ? ew_transform_vector(&with->object_to_eye, triangle->normal)
                                 : ew_transform_vector(&with->mesh_to_eye, found.normal);
    found.normal = ew_scale(ew_unit(found.normal), hit & EW_HIT_BACK ? -1 : 1);
    return found;
}

static bool find_texel(uint32_t *texel, float place, uint32_t side, bool repeats)
{
    place = repeats ? place - floorf(place) : place;
    *texel = (uint32_t)ew_min(ew_max(place * side, 0), side - 1.0f);
    return place >= 0 && place <= 1;
}

/* Premultiplied. */
static ew_rgba sample_texture(const ew_decoded_texture *texture, ew_uv uv)
{
    uint32_t x, y;
    if (!find_texel(&x, uv.u, texture->bitmap.width, texture->flags & EW_REPEAT_U) ||
        !find_texel(&y, uv.v, texture->bitmap.height, texture->flags & EW_REPEAT_V))
        return (ew_rgba){0};
    return texture->bitmap.pixels[(size_t)y * texture->bitmap.width + x];
}

static ew_rgba with_decal(ew_rgba face, ew_rgba texel, float light)
{
    float kept = 1 - texel.a / 255.0f;
    return (ew_rgba){(uint8_t)(face.r * kept + ew_min(texel.r * light, texel.a)),
                     (uint8_t)(face.g * kept + ew_min(texel.g * light, texel.a)),
                     (uint8_t)(face.b * kept + ew_min(texel.b * light, texel.a)),
                     (uint8_t)(face.a * kept + texel.a + 0.5f)};
}

EW_SIMD_KERNEL static void paint(ew_tracer *tracer, const ew_rays *rays, const int32_t *hits,
                                 const shader *with)
{
    for (uint32_t first = 0; first < rays->count; first += EW_LANES) {
        uint32_t count = ew_rays_lane_count(rays, first);
        ew_vec3x8 normals = {0};
        ew_uv uvs[EW_LANES];
        for (uint32_t lane = 0; lane < count; lane++) {
            surface_point at = interpolate(with, ew_ray_vector(rays, EW_RAY_ORIGIN, first + lane),
                                           hits[first + lane]);
            ew_vec3x8_set(&normals, lane, at.normal);
            uvs[lane] = at.uv;
        }
        ew_f32x8 lights;
        ew_i32x8 packed = ew_shade(&lights, &with->surface, &normals);
        ew_rgba colors[EW_LANES];
        memcpy(colors, &packed, sizeof colors);
        for (uint32_t lane = 0, r = first; lane < count; lane++, r++) {
            ew_rgba color = with->texture
                                ? with_decal(colors[lane], sample_texture(with->texture, uvs[lane]),
                                             lights[lane])
                                : colors[lane];
            ew_sample_sum *sum = &tracer->sums[ew_ray_sample(rays, r)];
            sum->light =
                ew_add(sum->light, ew_tinted(ew_ray_vector(rays, EW_RAY_LIGHT, r),
                                             ew_decode_premultiplied(tracer->srgb, color)));
            for (int c = 0; c < 3; c++)
                *ew_ray_field(rays, EW_RAY_LIGHT + c, r) *= 1 - color.a / 255.0f;
        }
    }
    ew_rays_pad(rays);
}

void ew_paint_facet(ew_tracer *tracer, const ew_ray_bin *bin, bool texture_only)
{
    const ew_visible_set *visible = tracer->visible;
    const ew_affine *to_eye = &visible->viewport->camera.to_eye;
    const ew_object *object = &tracer->scene->accel.objects[bin->object];
    const ew_facet *facet = &ew_shape_of(tracer->scene, bin->object)->facets.items[bin->facet];
    const ew_instance *instance = ew_instance_of(tracer->scene, bin->object, facet);
    ew_color color = ew_color_resolve(facet->material->color, instance->color);
    color.face.a = texture_only ? 0 : color.face.a;
    float fade = ew_rasterise_fade(visible, instance);
    shader with = {object->geometry->rays.triangles,
                   &visible->raster_scene->model->meshes[instance->mesh],
                   NULL,
                   ew_surface_of(color, visible->style->shading, fade),
                   object->inverse,
                   ew_affine_multiply(to_eye, &object->matrix),
                   ew_affine_multiply(to_eye, &instance->matrix),
                   visible->style->shading == EW_SHADING_FLAT};
    uint32_t texture = facet->material->texture;
    if (texture != EW_NONE && with.mesh->uvs)
        with.texture = &visible->raster_scene->textures
                            .items[visible->raster_scene->meshes[instance->mesh].textures[texture]];
    if (with.texture || with.surface.reflection != EW_NONE) {
        color.finish = EW_FINISH_PLAIN;
        with.surface = ew_surface_of(color, visible->style->shading, fade);
    }
    paint(tracer, &bin->rays, bin->triangles, &with);
}
