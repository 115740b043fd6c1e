/* Reads a 3MF: its relationships lead to the root model part, whose build is the model. */
#include "read/3mf/project.h"

#define USUAL_ROOT "/3D/3dmodel.model"

typedef struct {
    ew_3mf_document *document;
    const char *target; /* the name of the root part */
} relationships;

static ew_status read_relationship(void *context, const ew_xml_element *element)
{
    relationships *found = context;
    if (element->tag != EW_XML_RELATIONSHIP || !element->given.type)
        return EW_OK;
    const char *type = ew_last_component(element->given.type);
    if (ew_token_is_nocase(ew_token_of(type), "encryptedfile"))
        return EW_SOURCE_FAIL(found->document->source, EW_BAD_INPUT,
                              "is encrypted by the secure content extension, which is not "
                              "supported");
    if (found->target || !ew_token_is_nocase(ew_token_of(type), "3dmodel"))
        return EW_OK;
    return ew_3mf_keep(&found->target, found->document, element->given.target);
}

/* Slicers need no relationship to the usual root, so scripts often write none, or a wrong one. */
static ew_status find_root_part(ew_dir_entry **file, ew_3mf_document *document)
{
    static const ew_xml_handler handler = {
        {[EW_XML_RELATIONSHIPS] = EW_IN(DOCUMENT), [EW_XML_RELATIONSHIP] = EW_IN(RELATIONSHIPS)},
        read_relationship};
    ew_package *package = &document->package;
    relationships found = {document};
    EW_TRY(ew_package_find(file, package, NULL, "_rels/.rels"));
    if (*file && ew_zip_size((*file)->zip, (*file)->zip_index))
        EW_TRY(ew_xml_read(package, *file, &handler, &found));
    const char *name = found.target ? found.target : USUAL_ROOT;
    EW_TRY(ew_package_find(file, package, NULL, name));
    if (!*file)
        EW_TRY(ew_package_find(file, package, NULL, USUAL_ROOT));
    if (!*file)
        return EW_SOURCE_FAIL(document->source, EW_BAD_INPUT, "lacks its model part, %.256s", name);
    return EW_OK;
}

/* Bambu Studio and its kin send a plate to the printer as a 3MF with an empty model. */
static ew_status refuse_sliced_plate(ew_3mf_document *document)
{
    ew_dir_entry *root = document->package.root, *folder;
    EW_TRY(ew_dir_find(&folder, root, root, "Metadata", EW_ANY_CASE));
    for (size_t i = 0; folder && i < folder->children.count; i++)
        if (ew_token_is_nocase(ew_token_of(ew_extension(folder->children.items[i]->name)),
                               ".gcode"))
            return EW_SOURCE_FAIL(document->source, EW_BAD_INPUT,
                                  "is a sliced plate, with G-code and no mesh; save the project "
                                  "from the slicer instead");
    return EW_OK;
}

static ew_status read_document(ew_3mf_document *document)
{
    ew_source *source = document->source;
    EW_TRY(ew_importer_start(&document->importer, source, EW_UP_Z, 0.001f));
    if (source->is_for_fingerprint) /* it names no other file */
        return ew_importer_finish(&document->importer);
    EW_TRY(ew_package_open(&document->package, source));
    ew_dir_entry *file;
    EW_TRY(find_root_part(&file, document));
    const ew_3mf_part *root;
    EW_TRY(ew_3mf_read_part(&root, document, file));
    source->builder->model->flags = 0;
    source->builder->model->metres_per_unit = (float)root->metres_per_unit;
    EW_TRY(ew_3mf_read_project(document));
    EW_TRY(ew_3mf_import(document));
    return document->triangle_count || document->beam_count ? EW_OK : refuse_sliced_plate(document);
}

ew_status ew_read_3mf(ew_source *source)
{
    ew_3mf_document document = {source, source->scratch};
    ew_status status = read_document(&document);
    ew_package_close(&document.package);
    ew_arena_free(&document.temporary);
    return status;
}
