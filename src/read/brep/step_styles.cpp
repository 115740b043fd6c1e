/* The colours and the invisibility of a STEP file's items and instances (ISO 10303-46). */
#include "read/brep/step.hpp"

#include <StepRepr_NextAssemblyUsageOccurrence.hxx>
#include <StepRepr_ProductDefinitionShape.hxx>
#include <StepRepr_SpecifiedHigherUsageOccurrence.hxx>
#include <StepShape_ContextDependentShapeRepresentation.hxx>
#include <StepShape_ShapeDefinitionRepresentation.hxx>
#include <StepVisual_ColourRgb.hxx>
#include <StepVisual_ContextDependentInvisibility.hxx>
#include <StepVisual_ContextDependentOverRidingStyledItem.hxx>
#include <StepVisual_CurveStyle.hxx>
#include <StepVisual_FillAreaStyle.hxx>
#include <StepVisual_FillAreaStyleColour.hxx>
#include <StepVisual_PreDefinedColour.hxx>
#include <StepVisual_PreDefinedItem.hxx>
#include <StepVisual_PresentationLayerAssignment.hxx>
#include <StepVisual_PresentationStyleByContext.hxx>
#include <StepVisual_SurfaceSideStyle.hxx>
#include <StepVisual_SurfaceStyleFillArea.hxx>
#include <StepVisual_SurfaceStyleRendering.hxx>
#include <StepVisual_SurfaceStyleTransparent.hxx>
#include <StepVisual_SurfaceStyleUsage.hxx>

#include <algorithm>
#include <map>
#include <unordered_set>

namespace brep
{
namespace
{

constexpr style HIDDEN = {{}, {}, true};

/* The numbers in a file are what its program showed, and so are sRGB. */
ew_rgba decode(const Handle(StepVisual_Colour) & given)
{
    if (auto *rgb = as<StepVisual_ColourRgb>(given.get())) {
        double full = std::max({rgb->Red(), rgb->Green(), rgb->Blue()}) > 1.5 ? 255 : 1;
        return color_of(rgb->Red() / full, rgb->Green() / full, rgb->Blue() / full);
    }
    static const std::map<std::string, ew_rgba> named = {
        {"black", color_of(0, 0, 0)}, {"red", color_of(1, 0, 0)},    {"green", color_of(0, 1, 0)},
        {"blue", color_of(0, 0, 1)},  {"yellow", color_of(1, 1, 0)}, {"magenta", color_of(1, 0, 1)},
        {"cyan", color_of(0, 1, 1)},  {"white", color_of(1, 1, 1)}};
    auto *predefined = as<StepVisual_PreDefinedColour>(given.get());
    auto found = named.find(predefined ? text_of(predefined->GetPreDefinedItem()->Name()) : "");
    return found == named.end() ? ew_rgba{} : found->second;
}

ew_rgba color_of_side(const step_graph &graph, StepVisual_SurfaceSideStyle *side)
{
    ew_rgba color = {};
    for (auto *area : graph.parts<StepVisual_SurfaceStyleFillArea>(side))
        for (auto *fill : graph.parts<StepVisual_FillAreaStyleColour>(area->FillArea().get()))
            color = first_color(color, decode(fill->FillColour()));
    for (auto *rendering : graph.parts<StepVisual_SurfaceStyleRendering>(side)) {
        color = first_color(color, decode(rendering->SurfaceColour()));
        for (auto *clear : graph.parts<StepVisual_SurfaceStyleTransparent>(rendering))
            color.a = color.a ? color_of(0, 0, 0, 1 - clear->Transparency()).a : 0;
    }
    return color;
}

style decode(const step_graph &graph, StepVisual_PresentationStyleAssignment *assignment)
{
    style look = {};
    for (auto *usage : graph.parts<StepVisual_SurfaceStyleUsage>(assignment)) {
        ew_rgba color = color_of_side(graph, usage->Style().get());
        look.face = usage->Side() == StepVisual_ssNegative ? first_color(look.face, color)
                                                           : first_color(color, look.face);
    }
    for (auto *curve : graph.parts<StepVisual_CurveStyle>(assignment))
        look.curve = first_color(look.curve, decode(curve->CurveColour()));
    return look;
}

/* Adds the usages that the shape of an occurrence stands for. */
void add_usages(std::vector<entity> &path, const step_graph &graph, entity shape_user)
{
    nesting_guard guard;
    for (entity part : graph.parts(shape_user))
        if (as<StepRepr_NextAssemblyUsageOccurrence>(part))
            path.push_back(part);
        else if (as<StepRepr_ProductDefinitionShape>(part) ||
                 as<StepRepr_SpecifiedHigherUsageOccurrence>(part))
            add_usages(path, graph, part);
}

/* One way to style an instance: a style's context is a shape that some occurrence has. */
std::vector<entity> path_of(const step_graph &graph, StepVisual_PresentationStyleAssignment *style)
{
    std::vector<entity> path;
    if (as<StepVisual_PresentationStyleByContext>(style))
        for (auto *context : graph.parts<StepRepr_Representation>(style))
            for (auto *shape : graph.users<StepShape_ShapeDefinitionRepresentation>(context))
                add_usages(path, graph, shape);
    return path;
}

/* The other way: an overriding item lists the placements on the way down to it. */
std::vector<entity> path_of(const step_graph &graph, StepVisual_StyledItem *styled)
{
    std::vector<entity> path;
    if (!as<StepVisual_ContextDependentOverRidingStyledItem>(styled))
        return path;
    for (entity context : graph.parts(styled))
        if (as<StepRepr_MappedItem>(context))
            path.push_back(context);
        else if (as<StepRepr_RepresentationRelationship>(context))
            for (auto *shape : graph.users<StepShape_ContextDependentShapeRepresentation>(context))
                add_usages(path, graph, shape);
    return path;
}

/* Styled items, representations, and the members of layers. */
std::unordered_set<entity> find_invisible(const step_graph &graph)
{
    std::unordered_set<entity> found;
    for (auto *invisibility : graph.all<StepVisual_Invisibility>()) {
        if (as<StepVisual_ContextDependentInvisibility>(invisibility))
            continue;
        for (entity item : graph.parts(invisibility))
            if (found.insert(item).second && as<StepVisual_PresentationLayerAssignment>(item))
                for (entity member : graph.parts(item))
                    found.insert(member);
    }
    return found;
}

} // namespace

style_sheet::style_sheet(const step_graph &graph)
{
    std::unordered_set<entity> invisible = find_invisible(graph);
    hides_something = !invisible.empty();
    for (entity item : invisible)
        by_item[item] = HIDDEN;
    for (auto *styled : graph.all<StepVisual_StyledItem>()) {
        entity item = styled->ItemAP242().Value().get();
        instance_style found = {
            path_of(graph, styled), item, {{}, {}, invisible.count(styled) > 0}};
        if (as<StepRepr_Representation>(item) || as<StepRepr_MappedItem>(item))
            found.item = nullptr;
        for (auto *assignment : graph.parts<StepVisual_PresentationStyleAssignment>(styled)) {
            found.look = found.look.over(decode(graph, assignment));
            if (std::vector<entity> path = path_of(graph, assignment); !path.empty())
                found = {path, nullptr, found.look};
        }
        for (entity occurrence : found.path)
            by_occurrence.emplace(occurrence, found);
        if (!found.path.empty() || !item)
            continue;
        style &known = by_item[item];
        known = as<StepVisual_OverRidingStyledItem>(styled) ? found.look.over(known)
                                                            : known.over(found.look);
    }
}

style style_sheet::style_of(entity item, const std::vector<instance_style> &active) const
{
    style look = {};
    for (const instance_style &each : active)
        if (each.path.empty() && each.item == item)
            look = look.over(each.look);
    auto own = by_item.find(item);
    return own == by_item.end() ? look : look.over(own->second);
}

std::vector<instance_style> style_sheet::descend(const std::vector<instance_style> &active,
                                                 entity occurrence) const
{
    std::vector<instance_style> below;
    auto follow = [&](instance_style each) {
        auto passed = std::remove(each.path.begin(), each.path.end(), occurrence);
        if (passed == each.path.end() && !each.path.empty())
            return;
        each.path.erase(passed, each.path.end());
        below.push_back(std::move(each));
    };
    std::for_each(active.begin(), active.end(), follow);
    for (auto [each, end] = by_occurrence.equal_range(occurrence); each != end; ++each)
        follow(each->second);
    if (auto own = by_item.find(occurrence); own != by_item.end())
        below.push_back({{}, nullptr, own->second});
    return below;
}

} // namespace brep
