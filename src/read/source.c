#include "read/source.h"

ew_status ew_source_read_beside(ew_bytes *bytes, ew_builder *builder, const ew_source *source,
                                const char *name, ew_error *error)
{
    *bytes = (ew_bytes){0};
    ew_entry *file;
    EW_TRY(ew_folder_find_within(&file, source->folder, source->folder, name));
    if (file) {
        ew_entry_report(file, source->listener);
        EW_TRY(ew_entry_read(bytes, source->scratch, file, error));
    }
    ew_digest content = file ? ew_digest_of(bytes->data, bytes->size) : (ew_digest){0};
    builder->model->fingerprint =
        ew_digest_chain(builder->model->fingerprint, &content, sizeof content);
    return EW_OK;
}
