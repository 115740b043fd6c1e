/* BrickLink Studio's files are zips that hold model.ldr, and perhaps a library of their own in
 * CustomParts. model2.ldr is the model again, by BrickLink's numbers and with all its parts. */
#include "read/studio/studio.h"

/* Where there are several, they hold the same model. */
static ew_status find_model(ew_dir_entry **model, ew_dir_entry *root)
{
    static const char *const names[] = {"model.ldr", "modelv2.ldr", "modelv1.ldr"};
    *model = NULL;
    for (size_t i = 0; i < EW_COUNT(names) && !*model; i++)
        EW_TRY(ew_dir_find_within(model, root, root, names[i]));
    return EW_OK;
}

static ew_status read_studio(ew_source *source, ew_ldraw_input from, ew_dir_index *dirs)
{
    ew_dir_entry *root, *model, *bricklink_model, *custom;
    EW_TRY(ew_dir_add_zip(&root, dirs, ew_store_of(source->bytes, source->path), source->error));
    EW_TRY(find_model(&model, root));
    EW_TRY(ew_dir_find_within(&bricklink_model, root, root, "model2.ldr"));
    EW_TRY(ew_dir_find(&custom, root, root, "CustomParts", EW_ANY_CASE));
    if (!model && !bricklink_model)
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "holds no model.ldr");
    EW_TRY(ew_entry_read(&source->bytes, source->scratch, model ? model : bricklink_model,
                         source->error));
    source->folder = root;
    from.dialect = model ? EW_STUDIO_LDRAW : EW_BRICKLINK_LDRAW;
    from.spares = (ew_spare_parts){model ? bricklink_model : NULL,
                                   custom && custom->is_folder ? custom : NULL};
    ew_library library = *from.library;
    if (from.spares.custom_parts)
        EW_TRY(ew_library_add_custom_parts(&library, custom, source->error));
    from.library = &library;
    EW_TRY(ew_read_ldraw(source, &from));
    ew_palette *palette = &source->builder->model->palette; /* it must outlive the zip */
    EW_NEW_COPY(palette->colors, source->builder->arena, palette->colors, palette->count);
    return EW_OK;
}

ew_status ew_read_studio(ew_source *source, const ew_ldraw_input *from)
{
    ew_dir_index dirs = {.password = source->password};
    ew_status status = read_studio(source, *from, &dirs);
    ew_dir_index_free(&dirs);
    return status;
}
