/* The units of a STEP file's representations, and the maps between them (ISO 10303-42 and -43). */
#include "read/brep/step.hpp"

#include <StepBasic_ConversionBasedUnit.hxx>
#include <StepBasic_MeasureWithUnit.hxx>
#include <StepBasic_SiUnit.hxx>
#include <StepGeom_Axis2Placement3d.hxx>
#include <StepGeom_CartesianPoint.hxx>
#include <StepGeom_CartesianTransformationOperator3d.hxx>
#include <StepGeom_Direction.hxx>
#include <StepRepr_ItemDefinedTransformation.hxx>
#include <StepRepr_RepresentationContext.hxx>
#include <StepRepr_RepresentationMap.hxx>
#include <StepRepr_ShapeRepresentationRelationshipWithTransformation.hxx>

#include <algorithm>

namespace brep
{
namespace
{

/* In the order of StepBasic_SiPrefix. */
constexpr double PREFIXES[] = {1e18, 1e15, 1e12, 1e9,  1e6,  1e3,   1e2,   1e1,
                               1e-1, 1e-2, 1e-3, 1e-6, 1e-9, 1e-12, 1e-15, 1e-18};

/* 0 for a unit of something else. */
double mm_in(StepBasic_NamedUnit *unit)
{
    nesting_guard guard;
    if (auto *si = as<StepBasic_SiUnit>(unit); si && si->Name() == StepBasic_sunMetre)
        return 1000 * (si->HasPrefix() ? PREFIXES[si->Prefix()] : 1);
    auto *converted = as<StepBasic_ConversionBasedUnit>(unit);
    auto *factor =
        as<StepBasic_MeasureWithUnit>(converted ? converted->ConversionFactor().get() : nullptr);
    return factor ? factor->ValueComponent() * mm_in(factor->UnitComponent().NamedUnit().get()) : 0;
}

gp_XYZ point_of(const Handle(StepGeom_CartesianPoint) & given)
{
    gp_XYZ point;
    for (int i = 1; given && i <= std::min(given->NbCoordinates(), 3); i++)
        point.SetCoord(i, given->CoordinatesValue(i));
    return point;
}

gp_XYZ direction_of(const Handle(StepGeom_Direction) & given, const gp_XYZ &otherwise)
{
    gp_XYZ direction;
    for (int i = 1; given && i <= std::min(given->NbDirectionRatios(), 3); i++)
        direction.SetCoord(i, given->DirectionRatiosValue(i));
    return direction.Modulus() > gp::Resolution() ? direction.Normalized() : otherwise;
}

/* Columns that are square to each other: the given Z, and X as near to the given one as may be. */
gp_Mat axes_of(const Handle(StepGeom_Direction) & given_z,
               const Handle(StepGeom_Direction) & given_x)
{
    gp_XYZ z = direction_of(given_z, {0, 0, 1}), y;
    for (const gp_XYZ &x : {direction_of(given_x, {1, 0, 0}), gp_XYZ(1, 0, 0), gp_XYZ(0, 1, 0)})
        if (y.Modulus() < 1e-9)
            y = z.Crossed(x);
    y.Normalize();
    return {y.Crossed(z), y, z};
}

/* From the frame of an axis placement or an operator, to the representation that holds it. */
gp_GTrsf frame_of(const step_graph &graph, entity item, StepRepr_Representation *holder)
{
    double stated = mm_per_unit_of(graph, holder), unit = stated ? stated : 1;
    if (auto *axes = as<StepGeom_Axis2Placement3d>(item))
        return {axes_of(axes->Axis(), axes->RefDirection()), point_of(axes->Location()) * unit};
    auto *map = as<StepGeom_CartesianTransformationOperator3d>(item);
    if (!map)
        throw failure{EW_BAD_INPUT, "places a part by a map that is missing or not supported"};
    gp_Mat axes = axes_of(map->Axis3(), map->Axis1());
    if (direction_of(map->Axis2(), axes.Column(2)).Dot(axes.Column(2)) < 0)
        axes.SetCol(2, axes.Column(2).Reversed());
    return {axes * (map->HasScale() ? map->Scale() : 1), point_of(map->LocalOrigin()) * unit};
}

bool holds(StepRepr_Representation *representation, entity item)
{
    for (int i = 1; representation && i <= representation->NbItems(); i++)
        if (representation->ItemsValue(i).get() == item)
            return true;
    return false;
}

} // namespace

double mm_per_unit_of(const step_graph &graph, StepRepr_Representation *representation)
{
    entity context = representation ? representation->ContextOfItems().get() : nullptr;
    for (auto *unit : graph.parts<StepBasic_NamedUnit>(context))
        if (double size = mm_in(unit); size > 0)
            return size;
    return 0;
}

gp_GTrsf placement_of(const step_graph &graph, StepRepr_RepresentationRelationship *relationship,
                      StepRepr_Representation *inner)
{
    auto *moving = as<StepRepr_ShapeRepresentationRelationshipWithTransformation>(relationship);
    if (!moving)
        return {};
    bool is_reversed = relationship->Rep1().get() != inner;
    auto *outer = (is_reversed ? relationship->Rep1() : relationship->Rep2()).get();
    entity map = moving->TransformationOperator().Value().get();
    auto *pair = as<StepRepr_ItemDefinedTransformation>(map);
    if (!pair) {
        gp_GTrsf forward = frame_of(graph, map, relationship->Rep2().get());
        return is_reversed ? forward.Inverted() : forward;
    }
    entity from = pair->TransformItem1().get(), to = pair->TransformItem2().get();
    if (is_reversed)
        std::swap(from, to);
    /* Some programs give the two items in the wrong order. */
    if (!holds(inner, from) && holds(inner, to) && holds(outer, from))
        std::swap(from, to);
    return frame_of(graph, to, outer).Multiplied(frame_of(graph, from, inner).Inverted());
}

gp_GTrsf placement_of(const step_graph &graph, StepRepr_MappedItem *item,
                      StepRepr_Representation *outer)
{
    Handle(StepRepr_RepresentationMap) source = item->MappingSource();
    gp_GTrsf origin =
        frame_of(graph, source->MappingOrigin().get(), source->MappedRepresentation().get());
    return frame_of(graph, item->MappingTarget().get(), outer).Multiplied(origin.Inverted());
}

} // namespace brep
