/* What the module "draco" offers: the decoder of Draco's meshes. */
#ifndef EW_READ_GLTF_DRACO_MODULE_H
#define EW_READ_GLTF_DRACO_MODULE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *data; /* an element for each point, packed */
    uint32_t id, width;
    uint32_t component; /* as glTF numbers them, or 0 for one that it lacks */
} ew_draco_attribute;

typedef struct {
    /* The caller sets these. */
    const char *bytes;
    size_t size;
    uint64_t most_bytes; /* that the mesh may take */
    void *(*allocate)(void *context, size_t size);
    void *context;

    /* The result, in memory from `allocate`. */
    const uint32_t *indices;
    const ew_draco_attribute *attributes;
    uint32_t point_count, face_count, attribute_count;
    uint64_t needed_bytes; /* what was counted against `most_bytes` */
    char fault[200];       /* with EW_DRACO_DAMAGED */
} ew_draco_job;

typedef enum {
    EW_DRACO_DONE,
    EW_DRACO_DAMAGED,
    EW_DRACO_TOO_LARGE,
    EW_DRACO_NO_MEMORY
} ew_draco_result;

typedef ew_draco_result ew_draco_decoder(ew_draco_job *job);

#ifdef __cplusplus
}
#endif

#endif
