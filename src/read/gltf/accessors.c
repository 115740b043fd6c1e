/* Checks each accessor once, and converts its elements in bulk. */
#include "read/gltf/reader.h"

#define TYPES "SCALAR|VEC2|VEC3|VEC4|MAT2|MAT3|MAT4"

/* In elements, with each use counted. */
#define MAX_WORK 2000000000

/* An element that the file does not hold counts as so many bytes, for what it is drawn with. */
#define IMPLIED_ELEMENT_SIZE 64

static size_t element_size(const gltf_accessor *accessor)
{
    return accessor->width * ew_gltf_component_size(accessor->component);
}

static bool holds_indices(const gltf_accessor *accessor)
{
    return accessor->width == 1 && accessor->component != GLTF_FLOAT;
}

static ew_status read_component(gltf_accessor *accessor, gltf_reader *reader, const json_t *owner)
{
    uint32_t component = ew_gltf_size(reader, owner, "componentType", 0);
    if (component < GLTF_BYTE || component > GLTF_FLOAT)
        return EW_GLTF_REJECT(reader, owner, "has the unknown \"componentType\" %u", component);
    accessor->component = component;
    return EW_OK;
}

/* Sets the data and the stride from the owner's "bufferView" and "byteOffset". */
static ew_status locate(gltf_accessor *accessor, gltf_reader *reader, const json_t *owner)
{
    ew_bytes bytes;
    EW_TRY(ew_gltf_view_of(&bytes, reader, owner));
    const json_t *view = ew_gltf_follow(reader, owner, "bufferView", GLTF_VIEWS);
    uint64_t offset = ew_gltf_size(reader, owner, "byteOffset", 0), size = element_size(accessor);
    uint64_t stride = ew_gltf_size(reader, view, "byteStride", 0);
    stride = stride ? stride : size;
    if (stride < size)
        return EW_GLTF_REJECT(reader, owner, "has elements that are wider than their stride");
    if (offset + (accessor->count ? (accessor->count - 1) * stride + size : 0) > bytes.size)
        return EW_GLTF_REJECT(reader, owner, "runs past the end of its buffer view");
    accessor->data = bytes.data + offset;
    accessor->stride = stride;
    return EW_OK;
}

static inline uint32_t index_at(const char *data, size_t size)
{
    uint32_t index = 0;
    memcpy(&index, data, size);
    return index;
}

static ew_status apply_sparse(char *dense, const gltf_accessor *accessor, gltf_reader *reader,
                              const json_t *sparse)
{
    const json_t *of_indices = ew_gltf_object(reader, sparse, "indices");
    const json_t *of_values = ew_gltf_object(reader, sparse, "values");
    if (!of_indices || !of_values)
        return EW_GLTF_REJECT(reader, sparse, "must have \"indices\" and \"values\"");
    gltf_accessor indices = {.width = 1}, values = *accessor;
    indices.count = values.count = ew_gltf_size(reader, sparse, "count", 0);
    EW_TRY(read_component(&indices, reader, of_indices));
    EW_TRY(locate(&indices, reader, of_indices));
    EW_TRY(locate(&values, reader, of_values));
    if (!holds_indices(&indices) || indices.count > accessor->count)
        return EW_GLTF_REJECT(reader, sparse, "has too many indices, or ones that are not whole");
    size_t size = element_size(accessor);
    for (size_t i = 0; i < indices.count; i++) {
        uint32_t index = index_at(indices.data + i * indices.stride, element_size(&indices));
        if (index >= accessor->count)
            return EW_GLTF_REJECT(reader, sparse, "has an index past the end of its accessor");
        memcpy(dense + index * size, values.data + i * values.stride, size);
    }
    return EW_OK;
}

/* Gives the accessor data of its own: a copy or zeros, with any sparse elements in place. */
static ew_status make_dense(gltf_accessor *accessor, gltf_reader *reader, const json_t *sparse)
{
    size_t size = element_size(accessor);
    char *dense;
    EW_TRY(ew_gltf_expand(reader, (uint64_t)accessor->count *
                                      (accessor->data ? size : IMPLIED_ELEMENT_SIZE)));
    EW_ALLOCATED(dense, ew_arena_zeroed(reader->scratch, accessor->count, size));
    for (size_t i = 0; accessor->data && i < accessor->count; i++)
        memcpy(dense + i * size, accessor->data + i * accessor->stride, size);
    accessor->data = dense;
    accessor->stride = size;
    return sparse ? apply_sparse(dense, accessor, reader, sparse) : EW_OK;
}

/* Nothing that is drawn uses the small matrices, so they get a width that suits no use. */
static ew_status resolve(gltf_accessor *accessor, gltf_reader *reader, const json_t *json)
{
    static const uint32_t widths[] = {1, 2, 3, 4, 0, 0, 16};
    *accessor = (gltf_accessor){.count = ew_gltf_size(reader, json, "count", EW_NONE),
                                .width = widths[ew_gltf_choice(reader, json, "type", TYPES)],
                                .is_normalized = ew_gltf_flag(reader, json, "normalized", false)};
    if (accessor->count == EW_NONE)
        return EW_GLTF_REJECT(reader, json, "has no \"count\"");
    EW_TRY(read_component(accessor, reader, json));
    if (ew_gltf_index(reader, json, "bufferView", GLTF_VIEWS) != EW_NONE)
        EW_TRY(locate(accessor, reader, json));
    const json_t *sparse = ew_gltf_object(reader, json, "sparse");
    EW_TRY(reader->status);
    return sparse || !accessor->data ? make_dense(accessor, reader, sparse) : EW_OK;
}

ew_status ew_gltf_accessor(gltf_accessor *accessor, gltf_reader *reader, const json_t *owner,
                           const char *key, uint32_t least_width, uint32_t most_width)
{
    *accessor = (gltf_accessor){0};
    uint32_t index = ew_gltf_index(reader, owner, key, GLTF_ACCESSORS);
    if (index == EW_NONE)
        return reader->status;
    const json_t *json = ew_gltf_item(reader, GLTF_ACCESSORS, index);
    if (!reader->accessors[index].data)
        EW_TRY(resolve(&reader->accessors[index], reader, json));
    *accessor = reader->accessors[index];
    if (accessor->width < least_width || accessor->width > most_width)
        return EW_GLTF_REJECT(reader, json, "has the wrong \"type\" for %s", key);
    return EW_OK;
}

ew_status ew_gltf_index_accessor(gltf_accessor *accessor, gltf_reader *reader, const json_t *owner,
                                 const char *key)
{
    EW_TRY(ew_gltf_accessor(accessor, reader, owner, key, 1, 1));
    if (accessor->data && !holds_indices(accessor))
        return EW_GLTF_REJECT(reader, json_object_get(owner, key), "must be of whole numbers");
    return EW_OK;
}

/* ---- Conversion ---- */

ew_status ew_gltf_count_work(gltf_reader *reader, uint64_t elements)
{
    reader->work_done += elements;
    if (reader->work_done <= MAX_WORK)
        return EW_OK;
    return EW_SOURCE_FAIL(reader->source, EW_OVER_LIMIT,
                          "uses its accessors and primitives too often: over %d elements",
                          MAX_WORK);
}

/* Both of the lowest values of a signed type stand for -1. */
#define DEFINE_CONVERSION(name, type, most)                                                        \
    static void name(float *to, const gltf_accessor *from, const uint32_t *chosen, size_t count)   \
    {                                                                                              \
        float divisor = from->is_normalized ? (float)(most) : 1;                                   \
        float lowest = from->is_normalized && (most) > 1 ? -1 : -INFINITY;                         \
        for (size_t i = 0; i < count; i++) {                                                       \
            const char *element = from->data + (chosen ? chosen[i] : i) * from->stride;            \
            for (size_t k = 0; k < from->width; k++) {                                             \
                type value;                                                                        \
                memcpy(&value, element + k * sizeof value, sizeof value);                          \
                *to++ = (most) > 1 ? ew_max((float)value / divisor, lowest) : (float)value;        \
            }                                                                                      \
        }                                                                                          \
    }

DEFINE_CONVERSION(from_bytes, int8_t, INT8_MAX)
DEFINE_CONVERSION(from_unsigned_bytes, uint8_t, UINT8_MAX)
DEFINE_CONVERSION(from_shorts, int16_t, INT16_MAX)
DEFINE_CONVERSION(from_unsigned_shorts, uint16_t, UINT16_MAX)
DEFINE_CONVERSION(from_ints, int32_t, INT32_MAX)
DEFINE_CONVERSION(from_unsigned_ints, uint32_t, UINT32_MAX)
DEFINE_CONVERSION(from_floats, float, 1)

void ew_gltf_convert(float *floats, const gltf_accessor *accessor, const uint32_t *chosen,
                     size_t count)
{
    static __typeof__(from_floats) *const conversions[] = {
        from_bytes, from_unsigned_bytes, from_shorts, from_unsigned_shorts,
        from_ints,  from_unsigned_ints,  from_floats};
    conversions[accessor->component - GLTF_BYTE](floats, accessor, chosen, count);
}

ew_status ew_gltf_floats(float **floats, gltf_reader *reader, const gltf_accessor *accessor,
                         const uint32_t *chosen, size_t count)
{
    EW_TRY(ew_gltf_count_work(reader, count));
    EW_NEW(*floats, &reader->temporary, count * accessor->width);
    ew_gltf_convert(*floats, accessor, chosen, count);
    return EW_OK;
}

static inline void widen(uint32_t *to, const gltf_accessor *from, size_t size)
{
    for (size_t i = 0, count = from->count; i < count; i++)
        to[i] = index_at(from->data + i * from->stride, size);
}

ew_status ew_gltf_indices(uint32_t **indices, gltf_reader *reader, const gltf_accessor *accessor)
{
    EW_TRY(ew_gltf_count_work(reader, accessor->count));
    EW_NEW(*indices, &reader->temporary, accessor->count);
    size_t size = element_size(accessor);
    if (size == 4)
        widen(*indices, accessor, 4);
    else if (size == 2)
        widen(*indices, accessor, 2);
    else
        widen(*indices, accessor, 1);
    return EW_OK;
}
