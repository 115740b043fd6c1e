/* Finds the file that a product of a STEP assembly refers to. Open CASCADE's own class for this
 * looks at the disk. */
#include "read/brep/step.hpp"

#include <StepAP214_AppliedDocumentReference.hxx>
#include <StepAP214_AppliedExternalIdentificationAssignment.hxx>
#include <StepBasic_DocumentFile.hxx>
#include <StepBasic_DocumentProductEquivalence.hxx>
#include <StepBasic_ExternalSource.hxx>
#include <StepBasic_ProductDefinitionFormation.hxx>
#include <StepBasic_ProductDefinitionWithAssociatedDocuments.hxx>
#include <StepData_SelectMember.hxx>

#include <strings.h>

namespace brep
{
namespace
{

bool has_extension(const std::string &name, std::initializer_list<const char *> extensions)
{
    size_t dot = name.rfind('.');
    for (const char *extension : extensions)
        if (dot != std::string::npos && !strcasecmp(&name[dot], extension))
            return true;
    return false;
}

/* A document is a file, or stands for a product of its own that lists files. */
std::vector<StepBasic_Document *> documents_of(const step_graph &graph, entity product)
{
    std::vector<StepBasic_Document *> found = graph.parts<StepBasic_Document>(product);
    for (auto *reference : graph.users<StepAP214_AppliedDocumentReference>(product))
        for (auto *document : graph.parts<StepBasic_Document>(reference))
            found.push_back(document);
    for (size_t d = 0, count = found.size(); d < count; d++)
        for (auto *equivalence : graph.users<StepBasic_DocumentProductEquivalence>(found[d]))
            for (auto *version : graph.parts<StepBasic_ProductDefinitionFormation>(equivalence))
                for (auto *list :
                     graph.users<StepBasic_ProductDefinitionWithAssociatedDocuments>(version))
                    for (auto *file : graph.parts<StepBasic_Document>(list))
                        found.push_back(file);
    return found;
}

/* The places where programs put a file's name, the likeliest first. */
std::vector<std::string> names_of(const step_graph &graph, StepBasic_Document *document)
{
    std::vector<std::string> names;
    for (auto *id : graph.users<StepAP214_AppliedExternalIdentificationAssignment>(document)) {
        names.push_back(clean_name(text_of(id->AssignedId())));
        for (auto *source : graph.parts<StepBasic_ExternalSource>(id))
            if (auto *location = as<StepData_SelectMember>(source->SourceId().Value().get()))
                names.push_back(clean_name(location->String()));
    }
    names.push_back(clean_name(text_of(document->Id())));
    names.push_back(clean_name(text_of(document->Name())));
    return names;
}

} // namespace

/* A plain document may be anything, such as a standard. CATIA names its own parts by one. */
std::string external_file_of(const step_graph &graph, StepBasic_ProductDefinition *product)
{
    std::string other;
    for (auto *document : documents_of(graph, product))
        for (const std::string &name : names_of(graph, document))
            if (has_extension(name, {".stp", ".step", ".p21"}))
                return name;
            else if (other.empty() &&
                     (as<StepBasic_DocumentFile>(document) ||
                      has_extension(name, {".CATPart", ".CATProduct", ".model", ".cgr"})))
                other = name;
    return other;
}

} // namespace brep
