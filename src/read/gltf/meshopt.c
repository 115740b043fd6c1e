/* EXT_meshopt_compression and KHR_meshopt_compression, through meshoptimizer. It needs the C++
 * runtime, so it is loaded at first use. */
#include "read/gltf/reader.h"

#ifdef HAVE_MESHOPTIMIZER_H

#include <dlfcn.h>
#include <meshoptimizer.h>
#include <pthread.h>

#define MODES "ATTRIBUTES|TRIANGLES|INDICES"
enum {
    ATTRIBUTES,
    TRIANGLES,
    INDICES
};

#define FILTERS "NONE|OCTAHEDRAL|QUATERNION|EXPONENTIAL|COLOR"
enum {
    NO_FILTER,
    OCTAHEDRAL,
    QUATERNION,
    EXPONENTIAL,
    COLOR
};

#define MAX_STRIDE 256

/* The first byte of attributes in the codec's second version. */
#define VERSION_1_HEADER 0xA1

/* What a decoder returns for a first byte that it does not know. */
#define UNKNOWN_HEADER (-1)

/* YCoCg to RGBA. The highest bit that is set in alpha tells how many bits each component has, and
 * the rest is alpha without its lowest. Only recent versions of the library have this filter. */
static void decode_colors(void *buffer, size_t count, size_t stride)
{
    uint8_t *bytes = buffer;
    uint16_t *shorts = buffer;
    bool is_wide = stride == 4 * sizeof *shorts;
    for (size_t i = 0; i < 4 * count; i += 4) {
        int luma = is_wide ? shorts[i] : bytes[i];
        int orange = is_wide ? (int16_t)shorts[i + 1] : (int8_t)bytes[i + 1];
        int green = is_wide ? (int16_t)shorts[i + 2] : (int8_t)bytes[i + 2];
        unsigned alpha = is_wide ? shorts[i + 3] : bytes[i + 3];
        unsigned most = UINT32_MAX >> __builtin_clz(alpha | 1);
        const int levels[4] = {luma + orange - green, luma + green, luma - orange - green,
                               (int)((alpha << 1 & most) | (alpha & 1))};
        for (int k = 0; k < 4; k++) {
            float share = ew_min(ew_max((float)levels[k] / (float)most, 0), 1);
            if (is_wide)
                shorts[i + k] = (uint16_t)lroundf(share * UINT16_MAX);
            else
                bytes[i + k] = (uint8_t)lroundf(share * UINT8_MAX);
        }
    }
}

static __typeof__(meshopt_decodeVertexBuffer) *decoders[INDICES + 1];
static __typeof__(meshopt_decodeFilterOct) *filters[COLOR + 1] = {[COLOR] = decode_colors};
static bool is_loaded;

#define FIND(function, library, name) (*(void **)&(function) = dlsym(library, "meshopt_" name))

/* Its makers give the library no version, so each distribution has its own. */
static void load(void)
{
    static const char *const names[] = {"libmeshoptimizer.so.2d", "libmeshoptimizer.so.1",
                                        "libmeshoptimizer.so.0", "libmeshoptimizer.so"};
    void *library = NULL;
    for (size_t i = 0; !library && i < EW_COUNT(names); i++)
        library = dlopen(names[i], RTLD_LAZY);
    is_loaded = library && FIND(decoders[ATTRIBUTES], library, "decodeVertexBuffer") &&
                FIND(decoders[TRIANGLES], library, "decodeIndexBuffer") &&
                FIND(decoders[INDICES], library, "decodeIndexSequence") &&
                FIND(filters[OCTAHEDRAL], library, "decodeFilterOct") &&
                FIND(filters[QUATERNION], library, "decodeFilterQuat") &&
                FIND(filters[EXPONENTIAL], library, "decodeFilterExp");
}

/* The library asserts these. */
static bool suits_codec(int mode, int filter, size_t count, size_t stride)
{
    if (mode != ATTRIBUTES)
        return !filter && (stride == 2 || stride == 4) && (mode == INDICES || count % 3 == 0);
    if (filter == OCTAHEDRAL || filter == COLOR)
        return stride == 4 || stride == 8;
    return filter == QUATERNION ? stride == 8 : stride && stride % 4 == 0 && stride <= MAX_STRIDE;
}

ew_status ew_gltf_decode_meshopt(ew_bytes *bytes, gltf_reader *reader, const json_t *compression)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!is_loaded)
        return EW_SOURCE_FAIL(reader->source, EW_UNAVAILABLE,
                              "EXT_meshopt_compression needs meshoptimizer, and libmeshoptimizer "
                              "cannot be loaded");
    int mode = ew_gltf_choice(reader, compression, "mode", MODES);
    int filter = ew_gltf_choice(reader, compression, "filter", FILTERS);
    size_t count = ew_gltf_size(reader, compression, "count", 0);
    size_t stride = ew_gltf_size(reader, compression, "byteStride", 0);
    if (!suits_codec(mode, filter, count, stride))
        return EW_GLTF_REJECT(reader, compression,
                              "has a count or a stride that does not suit its mode and filter");
    ew_bytes packed;
    char *decoded;
    EW_TRY(ew_gltf_buffer_range(&packed, reader, compression));
    EW_TRY(ew_gltf_expand(reader, (uint64_t)count * stride));
    EW_ALLOCATED(decoded, ew_padded_alloc(reader->scratch, count * stride));
    const uint8_t *data = (const uint8_t *)packed.data;
    int result = decoders[mode](decoded, count, stride, data, packed.size);
    if (result == UNKNOWN_HEADER && mode == ATTRIBUTES && *data == VERSION_1_HEADER)
        return EW_SOURCE_FAIL(reader->source, EW_UNAVAILABLE,
                              "KHR_meshopt_compression with version 1 of the vertex codec needs "
                              "meshoptimizer 0.23 or later");
    if (result)
        return EW_GLTF_REJECT(reader, compression, "has damaged data");
    if (filter)
        filters[filter](decoded, count, stride);
    *bytes = (ew_bytes){decoded, count * stride};
    return EW_OK;
}

#else

ew_status ew_gltf_decode_meshopt(ew_bytes *bytes, gltf_reader *reader, const json_t *compression)
{
    (void)bytes, (void)compression;
    return EW_SOURCE_FAIL(reader->source, EW_UNAVAILABLE,
                          "EXT_meshopt_compression needs meshoptimizer, which this build of "
                          "Edgewise lacks");
}

#endif
