/* Rebuilds faces whose seams or poles the translator got wrong. */
#include "read/brep/repair.hpp"

#include <BRepAdaptor_Surface.hxx>
#include <BRepGProp.hxx>
#include <BRep_Builder.hxx>
#include <BRep_Tool.hxx>
#include <GProp_GProps.hxx>
#include <ShapeAnalysis_FreeBounds.hxx>
#include <ShapeBuild_ReShape.hxx>
#include <ShapeFix_Face.hxx>
#include <StepGeom_Axis2Placement3d.hxx>
#include <StepGeom_Direction.hxx>
#include <StepGeom_SphericalSurface.hxx>
#include <TColStd_HArray1OfReal.hxx>
#include <TCollection_HAsciiString.hxx>
#include <TopExp_Explorer.hxx>
#include <TopTools_HSequenceOfShape.hxx>
#include <TopoDS.hxx>

#include <algorithm>

namespace brep
{
namespace
{

Handle(StepGeom_Direction) step_direction(const gp_Dir &given)
{
    Handle(TColStd_HArray1OfReal) ratios = new TColStd_HArray1OfReal(1, 3);
    for (int i = 1; i <= 3; i++)
        ratios->SetValue(i, given.Coord(i));
    Handle(StepGeom_Direction) made = new StepGeom_Direction;
    made->Init(nullptr, ratios);
    return made;
}

/* The new seam goes through the middle of the wrong face, and so misses the right one. */
bool move_poles(StepShape_FaceSurface &source, const TopoDS_Face &translated)
{
    auto given = Handle(StepGeom_SphericalSurface)::DownCast(source.FaceGeometry());
    if (!given)
        return false;
    gp_Sphere sphere = BRepAdaptor_Surface(translated, false).Sphere();
    GProp_GProps mass;
    BRepGProp::SurfaceProperties(translated, mass);
    gp_Vec to_seam(sphere.Location(), mass.CentreOfMass());
    gp_Vec to_pole = to_seam.Crossed(sphere.Position().Direction());
    if (to_pole.Magnitude() < 1e-6 * sphere.Radius())
        return false;
    Handle(StepGeom_Axis2Placement3d) axes = new StepGeom_Axis2Placement3d;
    axes->Init(given->Name(), given->Position()->Location(), true, step_direction(to_pole), true,
               step_direction(to_seam));
    Handle(StepGeom_SphericalSurface) turned = new StepGeom_SphericalSurface;
    turned->Init(given->Name(), axes, given->Radius());
    source.SetFaceGeometry(turned);
    return true;
}

bool is_turned(const translated_face &face)
{
    return face.source->SameSense() != (face.result.Orientation() == TopAbs_FORWARD);
}

} // namespace

bool move_poles_of_inverted_faces(const std::vector<translated_face> &faces)
{
    size_t turned_count = std::count_if(faces.begin(), faces.end(), is_turned);
    bool has_moved = false;
    for (const translated_face &face : faces)
        if (is_turned(face) != (2 * turned_count > faces.size()))
            has_moved |= move_poles(*face.source, face.result);
    return has_moved;
}

TopoDS_Face with_new_seam(const TopoDS_Face &face,
                          const TopTools_IndexedDataMapOfShapeListOfShape &faces_by_edge)
{
    TopoDS_Shape forward = face.Oriented(TopAbs_FORWARD), rebuilt = forward.EmptyCopied();
    Handle(TopTools_HSequenceOfShape) edges = new TopTools_HSequenceOfShape, wires;
    for (TopExp_Explorer edge(forward, TopAbs_EDGE); edge.More(); edge.Next())
        if (faces_by_edge.FindFromKey(edge.Current()).Size() > 1)
            edges->Append(edge.Current());
    if (edges->IsEmpty())
        return {};
    ShapeAnalysis_FreeBounds::ConnectEdgesToWires(edges, Precision::Confusion(), true, wires);
    for (const TopoDS_Shape &wire : *wires) {
        if (!BRep_Tool::IsClosed(wire))
            return {};
        BRep_Builder().Add(rebuilt, wire);
    }
    ShapeFix_Face fixer(TopoDS::Face(rebuilt));
    fixer.SetContext(new ShapeBuild_ReShape);
    fixer.FixAddNaturalBoundMode() = 0;
    fixer.Perform();
    return TopoDS::Face(fixer.Face().Oriented(face.Orientation()));
}

} // namespace brep
