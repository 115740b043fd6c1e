/* Walks the products of a STEP file, depth first, down to their items. Open CASCADE's
 * own document reader is not used: that needs OpenGL and forty more libraries, and opens files. */
#include "read/brep/step.hpp"

#include <Interface_Check.hxx>
#include <STEPControl_Reader.hxx>
#include <StepBasic_Product.hxx>
#include <StepBasic_ProductDefinitionFormation.hxx>
#include <StepData_UndefinedEntity.hxx>
#include <StepRepr_NextAssemblyUsageOccurrence.hxx>
#include <StepRepr_ProductDefinitionShape.hxx>
#include <StepRepr_RepresentationMap.hxx>
#include <StepRepr_ShapeAspect.hxx>
#include <StepRepr_ShapeRepresentationRelationship.hxx>
#include <StepShape_ConnectedFaceSet.hxx>
#include <StepShape_ContextDependentShapeRepresentation.hxx>
#include <StepShape_ManifoldSolidBrep.hxx>
#include <StepShape_ShapeDefinitionRepresentation.hxx>
#include <StepShape_ShapeRepresentation.hxx>
#include <StepShape_ShellBasedSurfaceModel.hxx>

#include <algorithm>
#include <map>
#include <sstream>
#include <unordered_set>

namespace brep
{
namespace
{

using product = StepBasic_ProductDefinition;
using representation = StepRepr_Representation;
using usage = StepRepr_NextAssemblyUsageOccurrence;
using styles = std::vector<instance_style>;

/* Programs break lines anywhere in a string, which garbles names in Open CASCADE. A stray quote
 * does no harm here, since no line break means anything. */
std::string with_strings_unwrapped(ew_bytes text)
{
    std::string joined;
    joined.reserve(text.size + 1);
    bool is_in_string = false;
    for (char letter : std::string_view(text.data, text.size)) {
        is_in_string ^= letter == '\'';
        if (!is_in_string || (letter != '\r' && letter != '\n'))
            joined += letter;
    }
    return joined;
}

/* The files of an assembly that have been read, by their paths: their roots, or EW_NONE. */
using file_roots = std::map<std::string, uint32_t>;

std::string name_of(product *given)
{
    if (!given || !given->Formation() || !given->Formation()->OfProduct())
        return "";
    Handle(StepBasic_Product) named = given->Formation()->OfProduct();
    std::string name = clean_name(text_of(named->Name()));
    return name.empty() ? clean_name(text_of(named->Id())) : name;
}

/* What a file calls an entity that would be seen, and that is not translated; else nothing. */
std::string unsupported_type(entity item)
{
    std::string type = item->DynamicType()->Name();
    if (auto *unknown = as<StepData_UndefinedEntity>(item)) {
        type = unknown->StepType();
    } else { /* StepShape_CsgSolid becomes CSG_SOLID */
        std::string words;
        for (char letter : type.substr(type.find('_') + 1))
            words += (letter <= 'Z' && !words.empty() ? "_" : "") + std::string(1, toupper(letter));
        type = words;
    }
    for (const char *word : {"TESSELLATED", "TRIANGULATED", "SOLID", "CSG", "WIREFRAME_MODEL"})
        if (type.find(word) != std::string::npos)
            return type;
    return "";
}

bool has_faces(const node &part)
{
    for (const painted_body &painted : part.bodies)
        if (!painted.colors.empty() && painted.source->elements(1).ShapeType() == TopAbs_FACE)
            return true;
    return false;
}

class step_file
{
  public:
    step_file(document &result, file_roots &files, ew_bytes text, const std::string &path)
        : all(result), files(files), folder(path.substr(0, path.find_last_of("/\\") + 1)),
          graph(parse(text, path)), sheet(graph), items(result, reader, graph, sheet)
    {
    }

    /* Gives a nameless node that holds the file's top products. */
    node read()
    {
        node top;
        for (entity root : find_roots()) {
            for (representation *shape : shapes_of(root))
                all.mm_per_unit = all.mm_per_unit ? all.mm_per_unit : mm_per_unit_of(graph, shape);
            place(top, root, {}, {});
        }
        if (!all.request.wants_only_files && !sheet.hides_something) {
            auto solids = graph.all<StepShape_ManifoldSolidBrep>();
            auto is_unplaced = [&](entity solid) { return !items.has(solid); };
            all.lose(std::count_if(solids.begin(), solids.end(), is_unplaced), "solid",
                     "that no part holds");
        }
        return top;
    }

  private:
    document &all;
    file_roots &files;
    std::string folder;
    STEPControl_Reader reader;
    step_graph graph;
    style_sheet sheet;
    step_items items;
    std::map<std::pair<entity, styles>, uint32_t> nodes; /* instances that look alike share one */
    std::unordered_map<entity, std::vector<usage *>> members; /* of assemblies */
    std::unordered_map<entity, std::vector<representation *>> shapes;
    std::unordered_map<entity, product *> owners; /* of representations */

    const Interface_Graph &parse(ew_bytes text, const std::string &path)
    {
        std::istringstream stream(with_strings_unwrapped(text) + ";");
        if (reader.ReadStream("", stream) != IFSelect_RetDone || !reader.Model()->NbEntities())
            throw failure{EW_BAD_INPUT, (path.empty() ? "" : "its part " + path + " ") +
                                            "is damaged: it has no records that can be parsed"};
        note_damage(*reader.Model()->GlobalCheck(), path.empty() ? "the file" : path);
        return reader.WS()->Graph();
    }

    /* Open CASCADE passes over a bad record, and takes another for one that is missing. Some
     * programs write #0 for nothing. */
    void note_damage(const Interface_Check &check, const std::string &file)
    {
        for (int i = 1; i <= check.NbFails(); i++) {
            const char *text = check.CFail(i), *missing = strrchr(text, '#');
            const char *line = strstr(text, "Line ");
            if (strstr(text, "Unresolved") && missing && atol(missing + 1))
                all.lose("left out what needs the record #" + std::to_string(atol(missing + 1)) +
                         ", which " + file + " lacks");
            else if (strstr(text, "syntax") && line)
                all.lose("left out a record of " + file + " that cannot be parsed, near line " +
                         std::to_string(atol(line + strlen("Line "))));
        }
    }

    /* Products that no other uses; in a file with none, such shapes. */
    std::vector<entity> find_roots()
    {
        std::unordered_set<entity> used;
        std::vector<entity> roots;
        std::vector<product *> products = graph.all<product>();
        for (product *each : products)
            for (representation *shape : shapes_of(each))
                owners.emplace(shape, each);
        for (usage *each : graph.all<usage>()) {
            used.insert(each->RelatedProductDefinition().get());
            members[each->RelatingProductDefinition().get()].push_back(each);
        }
        for (auto *outer : graph.all<StepShape_ShapeRepresentation>())
            for (auto *item : graph.parts<StepRepr_MappedItem>(outer))
                if (owners.empty() || owners.count(outer))
                    used.insert(owner_of(mapped_shape(item)));
        for (product *each : products)
            if (!used.count(each) && (members.count(each) || !definitions_of(each).empty()))
                roots.push_back(each);
        if (roots.empty() && !owners.empty())
            throw failure{EW_BAD_INPUT, "its assemblies hold each other"};
        if (roots.empty())
            for (auto *shape : graph.all<StepShape_ShapeRepresentation>())
                if (!used.count(shape))
                    roots.push_back(shape);
        return roots;
    }

    static representation *mapped_shape(StepRepr_MappedItem *item)
    {
        return item->MappingSource() ? item->MappingSource()->MappedRepresentation().get()
                                     : nullptr;
    }

    entity owner_of(representation *shape) const
    {
        auto found = owners.find(shape);
        return found == owners.end() ? static_cast<entity>(shape) : found->second;
    }

    /* What ties a product to its representations. */
    std::vector<entity> definitions_of(entity holder) const
    {
        std::vector<entity> found;
        for (auto *shape : graph.users<StepRepr_ProductDefinitionShape>(holder))
            for (auto *definition : graph.users<StepShape_ShapeDefinitionRepresentation>(shape))
                found.push_back(definition);
        return found;
    }

    /* Relationships that join representations in one frame. */
    std::vector<entity> joints_of(representation *shape) const
    {
        std::vector<entity> found;
        for (auto *each : graph.users<StepRepr_ShapeRepresentationRelationship>(shape))
            if (each->IsInstance(STANDARD_TYPE(StepRepr_ShapeRepresentationRelationship)) &&
                graph.users<StepShape_ContextDependentShapeRepresentation>(each).empty())
                found.push_back(each);
        return found;
    }

    /* The representations of a product, or a representation itself; and those joined to them. */
    const std::vector<representation *> &shapes_of(entity holder)
    {
        auto [known, is_new] = shapes.try_emplace(holder);
        std::vector<representation *> &found = known->second;
        if (!is_new)
            return found;
        std::unordered_set<entity> seen;
        auto add_parts = [&](entity link) {
            for (auto *shape : graph.parts<StepShape_ShapeRepresentation>(link))
                if (seen.insert(shape).second)
                    found.push_back(shape);
        };
        if (auto *shape = as<representation>(holder); shape && seen.insert(shape).second)
            found.push_back(shape);
        for (entity definition : definitions_of(holder))
            add_parts(definition);
        for (size_t s = 0, count = found.size(); s < count; s++)
            for (entity joint : joints_of(found[s]))
                add_parts(joint);
        return found;
    }

    bool has_only_hidden_shapes(entity holder)
    {
        const std::vector<representation *> &own = shapes_of(holder);
        auto is_hidden = [&](entity shape) { return sheet.style_of(shape).is_hidden; };
        return !own.empty() && std::all_of(own.begin(), own.end(), is_hidden);
    }

    void place(node &parent, entity holder, const gp_GTrsf &placement, const styles &active)
    {
        if (sheet.style_of(nullptr, active).is_hidden || has_only_hidden_shapes(holder))
            return;
        auto known = nodes.find({holder, active});
        if (known == nodes.end())
            known = nodes.insert({{holder, active}, all.add(build(holder, active))}).first;
        parent.children.push_back({known->second, placement});
    }

    node build(entity holder, const styles &active)
    {
        nesting_guard guard;
        auto *own = as<product>(holder);
        node made = {name_of(own)};
        std::vector<usage *> unplaced;
        std::unordered_set<entity> placed, mapped, seen;
        for (usage *each : members[holder])
            if (add_usage(made, each, active))
                placed.insert(each->RelatedProductDefinition().get());
            else
                unplaced.push_back(each);
        for (representation *shape : shapes_of(holder))
            for (entity item : graph.parts(shape)) {
                auto *instance = as<StepRepr_MappedItem>(item);
                if (!seen.insert(item).second)
                    continue;
                if (!instance || !mapped_shape(instance)) {
                    items.add(made, item, shape, active);
                    continue;
                }
                entity inner = *mapped.insert(owner_of(mapped_shape(instance))).first;
                if (!placed.count(inner))
                    place(made, inner, placement_of(graph, instance, shape),
                          sheet.descend(active, instance));
            }
        for (usage *each : unplaced)
            if (!mapped.count(each->RelatedProductDefinition().get()))
                add_unplaced(made, each, active);
        add_aspects(made, holder, seen, active);
        if (own && made.is_empty())
            add_file(made, external_file_of(graph, own));
        if (!all.request.wants_only_files)
            note_unsupported(made, holder);
        return made;
    }

    /* False if it has no placement. */
    bool add_usage(node &parent, usage *used, const styles &active)
    {
        product *inner = used->RelatedProductDefinition().get();
        for (auto *shape : graph.users<StepRepr_ProductDefinitionShape>(used))
            for (auto *link : graph.users<StepShape_ContextDependentShapeRepresentation>(shape)) {
                StepRepr_RepresentationRelationship *map = link->RepresentationRelation().get();
                if (!inner || !map)
                    continue;
                representation *first = map->Rep1().get(), *second = map->Rep2().get();
                bool is_reversed = owner_of(second) == inner && owner_of(first) != inner;
                place(parent, inner, placement_of(graph, map, is_reversed ? second : first),
                      sheet.descend(active, used));
                return true;
            }
        return false;
    }

    /* A part of a parts list may have no shape, and then nothing is lost. */
    void add_unplaced(node &parent, usage *used, const styles &active)
    {
        product *inner = used->RelatedProductDefinition().get();
        size_t count = parent.children.size();
        if (!inner)
            all.lose("left out a part of '" + parent.name + "' that is not in the file");
        else
            place(parent, inner, {}, sheet.descend(active, used));
        if (parent.children.size() > count && !all.nodes[parent.children.back().node].is_empty())
            all.warn("'" + name_of(inner) + "' has no placement, and stays where it was modelled");
    }

    /* Some programs keep a part's further solids and quilts in aspects of its shape. */
    void add_aspects(node &made, entity holder, std::unordered_set<entity> &seen,
                     const styles &active)
    {
        for (auto *whole : graph.users<StepRepr_ProductDefinitionShape>(holder))
            for (auto *aspect : graph.users<StepRepr_ShapeAspect>(whole))
                for (auto *property : graph.users<StepRepr_PropertyDefinition>(aspect))
                    for (auto *link :
                         graph.users<StepShape_ShapeDefinitionRepresentation>(property))
                        for (auto *shape : graph.parts<StepShape_ShapeRepresentation>(link))
                            for (entity item : graph.parts(shape))
                                if (is_further_body(item) && seen.insert(item).second)
                                    items.add(made, item, shape, active);
    }

    /* An aspect may also just point out faces that a solid has. */
    bool is_further_body(entity item) const
    {
        if (!as<StepShape_ShellBasedSurfaceModel>(item))
            return as<StepShape_ManifoldSolidBrep>(item);
        for (entity shell : graph.parts(item))
            for (entity face : graph.parts(shell))
                if (graph.users<StepShape_ConnectedFaceSet>(face).size() > 1)
                    return false;
        return true;
    }

    void add_file(node &made, const std::string &name)
    {
        if (name.empty())
            return;
        std::string path = folder + name;
        auto [known, is_new] = files.try_emplace(path, EW_NONE);
        ew_bytes text = {};
        if (is_new) {
            const ew_occt_request &request = all.request;
            if (ew_status status =
                    request.read_file(&text, request.context, folder.c_str(), name.c_str()))
                throw failure{status};
        }
        if (text.data)
            known->second = all.add(step_file(all, files, text, path).read());
        else if (!is_new && known->second == EW_NONE)
            all.lose("left out " + name + ", which is missing or holds itself");
        if (known->second == EW_NONE)
            return;
        const node &top = all.nodes[known->second];
        const node &inner = top.children.size() == 1 ? all.nodes[top.children[0].node] : top;
        made = {made.name.empty() ? inner.name : made.name, inner.bodies, inner.children};
    }

    /* A tessellation beside exact faces only repeats it. */
    void note_unsupported(const node &made, entity holder)
    {
        std::vector<entity> links = definitions_of(holder);
        for (representation *shape : shapes_of(holder)) {
            links.push_back(shape);
            for (entity joint : joints_of(shape))
                links.push_back(joint);
        }
        for (entity link : links)
            for (entity item : graph.parts(link)) {
                if (is_translatable(item) || as<representation>(item) ||
                    sheet.style_of(item).is_hidden)
                    continue;
                std::string type = unsupported_type(item);
                if (!type.empty() && (type[0] != 'T' || !has_faces(made)))
                    all.lose("left out the " + type + " of '" + made.name +
                             "': that kind of geometry is not supported");
            }
    }
};

} // namespace

void read_step(document &result)
{
    file_roots files;
    node top = step_file(result, files, result.request.text, "").read();
    /* A lone assembly is the model itself. A lone part stays a part of it. */
    if (top.children.size() == 1) {
        const node &only = result.nodes[top.children[0].node];
        top = only.children.empty() ? node{only.name, {}, top.children} : only;
    }
    result.add(std::move(top));
}

} // namespace brep
