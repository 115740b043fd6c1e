/* What the files of the STEP reader share. */
#ifndef EW_READ_BREP_STEP_HPP
#define EW_READ_BREP_STEP_HPP

#include "read/brep/document.hpp"
#include "read/brep/transfer.hpp"

#include <Interface_EntityIterator.hxx>
#include <Interface_Graph.hxx>
#include <Interface_InterfaceModel.hxx>
#include <StepBasic_ProductDefinition.hxx>
#include <StepRepr_MappedItem.hxx>
#include <StepRepr_Representation.hxx>
#include <StepRepr_RepresentationRelationship.hxx>
#include <TCollection_HAsciiString.hxx>

#include <cstring>
#include <tuple>
#include <unordered_map>

namespace brep
{

/* The file's model owns its entities. */
using entity = Standard_Transient *;

template <class Type> Type *as(entity any)
{
    return dynamic_cast<Type *>(any);
}

inline const char *text_of(const Handle(TCollection_HAsciiString) & text)
{
    return text ? text->ToCString() : "";
}

/* The references between entities. It has those too that Open CASCADE refused as of a wrong type.
 */
class step_graph
{
  public:
    explicit step_graph(const Interface_Graph &graph) : graph(graph)
    {
    }

    template <class Type> std::vector<Type *> all() const
    {
        return of_type<Type>(graph.Model()->Entities());
    }

    /* Those that it refers to. */
    template <class Type = Standard_Transient> std::vector<Type *> parts(entity whole) const
    {
        return whole ? of_type<Type>(graph.Shareds(whole)) : std::vector<Type *>();
    }

    /* Those that refer to it. */
    template <class Type> std::vector<Type *> users(entity part) const
    {
        return part ? of_type<Type>(graph.Sharings(part)) : std::vector<Type *>();
    }

  private:
    const Interface_Graph &graph;

    template <class Type> static std::vector<Type *> of_type(const Interface_EntityIterator &each)
    {
        std::vector<Type *> found;
        for (each.Start(); each.More(); each.Next())
            if (auto *match = as<Type>(each.Value().get()))
                found.push_back(match);
        return found;
    }
};

/* ---- step_styles.cpp ---- */

struct style {
    ew_rgba face, curve;
    bool is_hidden;

    /* Takes what it lacks from another. */
    style over(const style &other) const
    {
        return {first_color(face, other.face), first_color(curve, other.curve),
                is_hidden || other.is_hidden};
    }
};

/* A style that holds only below some occurrences: assembly usages, or mapped items. */
struct instance_style {
    std::vector<entity> path; /* those of them that have yet to be passed */
    entity item;              /* null for all that lies there */
    style look;

    bool operator<(const instance_style &other) const
    {
        int order = memcmp(&look, &other.look, sizeof look);
        return order ? order < 0 : std::tie(path, item) < std::tie(other.path, other.item);
    }
};

class style_sheet
{
  public:
    explicit style_sheet(const step_graph &graph);

    /* `active` are the styles of the instance that it lies in. */
    style style_of(entity item, const std::vector<instance_style> &active = {}) const;

    /* The styles of an occurrence within an instance, the outermost first. */
    std::vector<instance_style> descend(const std::vector<instance_style> &active,
                                        entity occurrence) const;

    bool hides_something = false;

  private:
    std::unordered_map<entity, style> by_item;
    std::unordered_multimap<entity, instance_style> by_occurrence;
};

/* ---- step_items.cpp ---- */

bool is_translatable(entity item);

/* The bodies of a file's solids, surface models and sets of curves. Each is translated once. */
class step_items
{
  public:
    step_items(document &result, XSControl_Reader &reader, const step_graph &graph,
               const style_sheet &sheet);

    /* Passes over an item that is hidden or is not translatable. */
    void add(node &part, entity item, StepRepr_Representation *holder,
             const std::vector<instance_style> &active);

    bool has(entity item) const
    {
        return known.count(item);
    }

  private:
    /* A shell, a face or a curve of an item, with its translation. */
    struct piece {
        entity source;
        TopoDS_Shape shape;
    };

    struct translation {
        TopoDS_Shape whole;
        std::vector<piece> pieces; /* each after those that hold it */
        const body *result;
    };

    document &all;
    const step_graph &graph;
    const style_sheet &sheet;
    Handle(Transfer_TransientProcess) process;
    std::unordered_map<entity, translation> known;

    void find_pieces(std::vector<piece> &pieces, entity whole) const;
    translation transfer(entity item, StepRepr_Representation *holder);
    bool is_damaged(entity item, const translation &made) const;
    translation translate(entity item, StepRepr_Representation *holder, const std::string &part);
};

/* ---- step_frames.cpp. Placements are in millimetres. ---- */

/* 0 if its context has no unit of length. */
double mm_per_unit_of(const step_graph &graph, StepRepr_Representation *representation);

/* Takes one of a relationship's two representations into the other. */
gp_GTrsf placement_of(const step_graph &graph, StepRepr_RepresentationRelationship *relationship,
                      StepRepr_Representation *inner);
gp_GTrsf placement_of(const step_graph &graph, StepRepr_MappedItem *item,
                      StepRepr_Representation *outer);

/* ---- step_references.cpp ---- */

/* The name of the file that holds a product's geometry, or an empty string. */
std::string external_file_of(const step_graph &graph, StepBasic_ProductDefinition *product);

} // namespace brep

#endif
