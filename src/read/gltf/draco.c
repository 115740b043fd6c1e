/* KHR_draco_mesh_compression, through a module. Each compressed mesh is decoded once. */
#include "base/module.h"
#include "read/gltf/draco_module.h"
#include "read/gltf/reader.h"

#include <dlfcn.h>

#define EXTENSION "KHR_draco_mesh_compression"

struct gltf_draco_mesh {
    ew_draco_job job;
};

static void *allocate(void *arena, size_t size)
{
    return ew_arena_alloc(arena, size, 1);
}

static ew_draco_decoder *find_decoder(void)
{
    ew_draco_decoder *decoder;
    *(void **)&decoder = ew_module_function("draco", "ew_draco_decode");
    return decoder;
}

static ew_status decode(ew_draco_job *job, gltf_reader *reader, const json_t *compression,
                        ew_bytes packed)
{
    ew_draco_decoder *decoder = find_decoder();
    if (!decoder) {
        const char *cause = dlerror();
        return EW_SOURCE_FAIL(reader->source, EW_UNAVAILABLE,
                              EXTENSION " needs the module for Draco, which cannot be loaded: %s",
                              cause ? cause : "it is not installed");
    }
    uint64_t most = reader->spare_bytes;
    *job = (ew_draco_job){packed.data, packed.size,
                          most < EW_MAX_FILE_BYTES ? most : EW_MAX_FILE_BYTES, allocate,
                          reader->scratch};
    ew_draco_result result = decoder(job);
    if (result == EW_DRACO_NO_MEMORY)
        return EW_NO_MEMORY;
    if (result == EW_DRACO_DAMAGED)
        return EW_GLTF_REJECT(reader, compression, "has damaged data: %s", job->fault);
    return ew_gltf_expand(reader, job->needed_bytes);
}

/* Some programs leave stubs that look like one, so it is used only if it must be. */
static bool has_fallback(gltf_reader *reader, const gltf_primitive *primitive)
{
    const json_t *points =
        ew_gltf_follow(reader, primitive->attributes, "POSITION", GLTF_ACCESSORS);
    const json_t *indices = ew_gltf_follow(reader, primitive->json, "indices", GLTF_ACCESSORS);
    return ew_gltf_size(reader, points, "count", 0) &&
           ew_gltf_follow(reader, points, "bufferView", GLTF_VIEWS) &&
           (!indices || ew_gltf_follow(reader, indices, "bufferView", GLTF_VIEWS));
}

ew_status ew_gltf_decode_draco(gltf_accessor *indices, gltf_reader *reader,
                               gltf_primitive *primitive)
{
    const json_t *compression = ew_gltf_extension(reader, primitive->json, EXTENSION);
    if (!compression || (has_fallback(reader, primitive) && !find_decoder()))
        return EW_OK;
    ew_bytes packed;
    EW_TRY(ew_gltf_view_of(&packed, reader, compression));
    ew_digest key = ew_digest_of(&packed, sizeof packed);
    gltf_draco_mesh *mesh = ew_map_get(&reader->draco_meshes, key);
    if (!mesh) {
        EW_NEW(mesh, reader->scratch, 1);
        EW_TRY(decode(&mesh->job, reader, compression, packed));
        EW_TRY(ew_map_set(&reader->draco_meshes, reader->scratch, key, mesh));
    }
    primitive->draco = mesh;
    primitive->mode = GLTF_TRIANGLES;
    *indices = (gltf_accessor){(const char *)mesh->job.indices, sizeof(uint32_t),
                               3 * mesh->job.face_count, 1, GLTF_UNSIGNED_INT};
    return EW_OK;
}

/* Encoders may add points, so the accessor's own count is not believed. */
ew_status ew_gltf_draco_attribute(gltf_accessor *accessor, gltf_reader *reader,
                                  const gltf_primitive *primitive, const char *name)
{
    *accessor = (gltf_accessor){0};
    const json_t *ids =
        ew_gltf_object(reader, ew_gltf_extension(reader, primitive->json, EXTENSION), "attributes");
    uint32_t id = ew_gltf_size(reader, ids, name, EW_NONE);
    if (id == EW_NONE)
        return EW_OK;
    const ew_draco_job *job = &primitive->draco->job;
    const json_t *stated = ew_gltf_follow(reader, primitive->attributes, name, GLTF_ACCESSORS);
    for (uint32_t a = 0; a < job->attribute_count; a++) {
        ew_draco_attribute found = job->attributes[a];
        if (found.id != id || !found.component)
            continue;
        *accessor =
            (gltf_accessor){found.data,       found.width * ew_gltf_component_size(found.component),
                            job->point_count, found.width,
                            found.component,  ew_gltf_flag(reader, stated, "normalized", false)};
        return EW_OK;
    }
    return EW_GLTF_REJECT(reader, json_object_get(ids, name), "is not in the compressed mesh");
}
