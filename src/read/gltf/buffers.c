/* The bytes of a glTF: data: URIs, files and the binary chunk, and the views of them. */
#include "base/text.h"
#include "read/gltf/reader.h"

/* What is compressed or implied may fill so many bytes, and so many more for each that is read. */
#define FREE_EXPANSION ((uint64_t)32 << 20)
#define MAX_EXPANSION_RATIO 1024

/* Stands for a lifted URI, with its number. With no comma, it is not a valid URI itself. */
#define PLACEHOLDER "data:#"

/* ---- data: URIs ---- */

static const char *skip_token(const char *at, const char *end, char token)
{
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at < end && *at == token ? at + 1 : NULL;
}

/* The string that follows a key, if it is a data: URI with no escapes; or NULL data. */
static ew_bytes find_data_uri(const char *after_key, const char *end)
{
    const char *colon = skip_token(after_key, end, ':');
    const char *start = colon ? skip_token(colon, end, '"') : NULL;
    const char *quote = start ? memchr(start, '"', (size_t)(end - start)) : NULL;
    if (!quote || !ew_gltf_is_data_uri(start) || memchr(start, '\\', (size_t)(quote - start)))
        return (ew_bytes){0};
    return (ew_bytes){start, (size_t)(quote - start)};
}

/* Jansson would take many times as long over them as all else does. A quote within a string is
 * escaped, so the key cannot be mistaken. */
ew_status ew_gltf_lift_data_uris(ew_bytes *text, bool *names_files, gltf_reader *reader)
{
    static const char key[] = "\"uri\"";
    const char *end = text->data + text->size, *copied = text->data, *at = copied;
    EW_LIST(char) kept = {0};
    *names_files = false;
    while ((at = memmem(at, (size_t)(end - at), key, strlen(key)))) {
        at += strlen(key);
        ew_bytes uri = find_data_uri(at, end);
        *names_files |= !uri.data;
        if (!uri.data)
            continue;
        char placeholder[32];
        snprintf(placeholder, sizeof placeholder, PLACEHOLDER "%zu", reader->data_uris.count);
        EW_APPEND(kept, reader->scratch, copied, (size_t)(uri.data - copied));
        EW_APPEND(kept, reader->scratch, placeholder, strlen(placeholder));
        EW_PUSH(reader->data_uris, reader->scratch, uri);
        at = copied = uri.data + uri.size;
    }
    if (!kept.count)
        return EW_OK;
    EW_APPEND(kept, reader->scratch, copied, (size_t)(end - copied));
    *text = (ew_bytes){kept.items, kept.count};
    return EW_OK;
}

ew_status ew_gltf_decode_data_uri(ew_bytes *bytes, gltf_reader *reader, const char *uri)
{
    static const char base64[] = ";base64";
    ew_bytes text = ew_token_of(uri);
    uint32_t lifted;
    if (ew_starts_with_nocase(uri, ew_token_of(PLACEHOLDER)) &&
        ew_token_unsigned(&lifted, ew_token_of(uri + strlen(PLACEHOLDER)), 10) &&
        lifted < reader->data_uris.count)
        text = reader->data_uris.items[lifted];
    *bytes = (ew_bytes){0};
    const char *comma = memchr(text.data, ',', text.size);
    if (!comma)
        return EW_OK;
    size_t header_size = (size_t)(comma - text.data);
    bool is_base64 = header_size >= strlen(base64) &&
                     ew_starts_with_nocase(comma - strlen(base64), ew_token_of(base64));
    text = (ew_bytes){comma + 1, text.size - header_size - 1};
    char *decoded;
    EW_ALLOCATED(decoded, ew_padded_alloc(reader->scratch, text.size));
    if (!is_base64 || memchr(text.data, '%', text.size))
        text = (ew_bytes){decoded, ew_percent_decode(decoded, text)};
    size_t size = is_base64 ? ew_base64_decode(decoded, text) : text.size;
    if (size)
        *bytes = (ew_bytes){decoded, size};
    return EW_OK;
}

/* ---- Buffers ---- */

ew_status ew_gltf_read_buffers(gltf_reader *reader)
{
    ew_map by_name = {0};
    uint64_t size = reader->source->bytes.size;
    for (uint32_t index = 0; index < json_array_size(reader->lists[GLTF_BUFFERS]); index++) {
        const json_t *buffer = ew_gltf_item(reader, GLTF_BUFFERS, index);
        const char *uri = ew_gltf_string(reader, buffer, "uri");
        ew_bytes *bytes = &reader->buffers[index];
        if (!uri && !index)
            *bytes = reader->binary_chunk;
        if (!uri || ew_gltf_is_data_uri(uri))
            continue;
        const ew_bytes *earlier = ew_map_get(&by_name, ew_digest_string(uri));
        if (earlier) {
            *bytes = *earlier;
            continue;
        }
        EW_TRY(ew_source_search_asset(bytes, reader->source, uri));
        EW_TRY(ew_map_set(&by_name, reader->scratch, ew_digest_string(uri), bytes));
        size += bytes->size;
        if (size > EW_MAX_FILE_BYTES)
            return EW_SOURCE_FAIL(reader->source, EW_OVER_LIMIT,
                                  "is over the limit of 4 GiB, with its buffers");
    }
    reader->spare_bytes = FREE_EXPANSION + MAX_EXPANSION_RATIO * size;
    return reader->status;
}

ew_status ew_gltf_expand(gltf_reader *reader, uint64_t size)
{
    if (size > reader->spare_bytes || size > EW_MAX_FILE_BYTES)
        return EW_SOURCE_FAIL(reader->source, EW_OVER_LIMIT,
                              "expands to more than %d times its size, or to an array of 4 GiB",
                              MAX_EXPANSION_RATIO);
    reader->spare_bytes -= size;
    return EW_OK;
}

static ew_status load_buffer(gltf_reader *reader, uint32_t index)
{
    const json_t *buffer = ew_gltf_item(reader, GLTF_BUFFERS, index);
    const char *uri = ew_gltf_string(reader, buffer, "uri");
    if (!uri)
        return EW_GLTF_REJECT(reader, buffer, "has neither a \"uri\" nor a binary chunk");
    if (!ew_gltf_is_data_uri(uri))
        return EW_SOURCE_FAIL(
            reader->source, EW_BAD_INPUT, "cannot find the buffer %.256s%s", uri,
            *uri == '/' || strstr(uri, "..") ? " where the model may look; see --asset-root" : "");
    EW_TRY(ew_gltf_decode_data_uri(&reader->buffers[index], reader, uri));
    return reader->buffers[index].data ? EW_OK
                                       : EW_GLTF_REJECT(reader, buffer, "has a damaged data: URI");
}

ew_status ew_gltf_buffer_range(ew_bytes *bytes, gltf_reader *reader, const json_t *owner)
{
    uint32_t index;
    EW_TRY(ew_gltf_required_index(&index, reader, owner, "buffer", GLTF_BUFFERS));
    const ew_bytes *buffer = &reader->buffers[index];
    if (!buffer->data)
        EW_TRY(load_buffer(reader, index));
    size_t offset = ew_gltf_size(reader, owner, "byteOffset", 0);
    size_t size = ew_gltf_size(reader, owner, "byteLength", 0);
    if (offset > buffer->size || size > buffer->size - offset)
        return EW_GLTF_REJECT(reader, owner, "runs past the %zu bytes of its buffer", buffer->size);
    *bytes = (ew_bytes){buffer->data + offset, size};
    return reader->status;
}

/* ---- Views ---- */

static bool has_fallback(gltf_reader *reader, const json_t *view)
{
    uint32_t index = ew_gltf_index(reader, view, "buffer", GLTF_BUFFERS);
    const char *uri = ew_gltf_string(reader, ew_gltf_item(reader, GLTF_BUFFERS, index), "uri");
    return uri && (reader->buffers[index].data || ew_gltf_is_data_uri(uri));
}

static ew_status load_view(ew_bytes *bytes, gltf_reader *reader, const json_t *view)
{
    const json_t *compression = ew_gltf_extension(reader, view, "KHR_meshopt_compression");
    if (!compression)
        compression = ew_gltf_extension(reader, view, "EXT_meshopt_compression");
    return compression && !has_fallback(reader, view)
               ? ew_gltf_decode_meshopt(bytes, reader, compression)
               : ew_gltf_buffer_range(bytes, reader, view);
}

ew_status ew_gltf_view_of(ew_bytes *bytes, gltf_reader *reader, const json_t *owner)
{
    uint32_t index;
    EW_TRY(ew_gltf_required_index(&index, reader, owner, "bufferView", GLTF_VIEWS));
    if (!reader->views[index].data)
        EW_TRY(load_view(&reader->views[index], reader, ew_gltf_item(reader, GLTF_VIEWS, index)));
    *bytes = reader->views[index];
    return EW_OK;
}
