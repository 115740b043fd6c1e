/* Compressed records. Each stands alone, so a model is read without unpacking its neighbours. */
#ifndef EW_CACHE_PACK_H
#define EW_CACHE_PACK_H

#include "cache/record.h"

#include <zstd.h>

/* Replaces a record by its packed form, if that is smaller. Neither has its id yet. */
ew_status ew_record_pack(ew_record **record, ZSTD_CCtx *compressor, ew_arena *arena);

/* Replaces a packed record by a plain one that fits, in `arena`. Fails with EW_BAD_INPUT, and no
 * message, if there is none. */
ew_status ew_record_unpack(const ew_record **record, ZSTD_DCtx *decompressor, ew_arena *arena,
                           ew_arena *scratch);

#endif
