/* Has Open CASCADE translate and heal the geometric items of a STEP file, and paints them. */
#include "read/brep/repair.hpp"
#include "read/brep/step.hpp"

#include <StepGeom_Curve.hxx>
#include <StepGeom_ElementarySurface.hxx>
#include <StepGeom_Placement.hxx>
#include <StepGeom_Point.hxx>
#include <StepRepr_HArray1OfRepresentationItem.hxx>
#include <StepShape_ConnectedFaceSet.hxx>
#include <StepShape_EdgeBasedWireframeModel.hxx>
#include <StepShape_FaceBasedSurfaceModel.hxx>
#include <StepShape_GeometricSet.hxx>
#include <StepShape_ManifoldSolidBrep.hxx>
#include <StepShape_ShapeRepresentation.hxx>
#include <StepShape_ShellBasedSurfaceModel.hxx>
#include <TopExp.hxx>
#include <TopoDS.hxx>
#include <TransferBRep.hxx>

namespace brep
{
namespace
{

bool is_datum(entity item)
{
    return as<StepGeom_Point>(item) || as<StepGeom_Placement>(item) ||
           as<StepGeom_ElementarySurface>(item);
}

} // namespace

bool is_translatable(entity item)
{
    return as<StepShape_ManifoldSolidBrep>(item) || as<StepShape_ShellBasedSurfaceModel>(item) ||
           as<StepShape_FaceBasedSurfaceModel>(item) || as<StepShape_GeometricSet>(item) ||
           as<StepShape_EdgeBasedWireframeModel>(item) || as<StepShape_Face>(item);
}

step_items::step_items(document &result, XSControl_Reader &reader, const step_graph &graph,
                       const style_sheet &sheet)
    : all(result), graph(graph), sheet(sheet), process(start_transfers(reader))
{
}

void step_items::find_pieces(std::vector<piece> &pieces, entity whole) const
{
    if (as<StepShape_Face>(whole))
        return;
    nesting_guard guard;
    for (entity part : graph.parts(whole)) {
        pieces.push_back({part, TransferBRep::ShapeResult(process, part)});
        if (as<StepShape_ConnectedFaceSet>(part))
            find_pieces(pieces, part);
    }
}

/* The item goes alone into a copy of its representation, which gives it its units. */
step_items::translation step_items::transfer(entity item, StepRepr_Representation *holder)
{
    Handle(StepShape_ShapeRepresentation) alone = new StepShape_ShapeRepresentation;
    alone->Init(
        holder->Name(),
        new StepRepr_HArray1OfRepresentationItem(1, 1, as<StepRepr_RepresentationItem>(item)),
        holder->ContextOfItems());
    process->Clear();
    process->Transferring(alone);
    translation made = {TransferBRep::ShapeResult(process, alone)};
    find_pieces(made.pieces, item);
    return made;
}

bool step_items::is_damaged(entity item, const translation &made) const
{
    bool found = made.whole.IsNull() && !as<StepShape_GeometricSet>(item);
    for (const piece &each : made.pieces)
        if (as<StepShape_Face>(each.source) || as<StepGeom_Curve>(each.source))
            found |= !process->IsBound(each.source);
    return found || has_failures(*process);
}

step_items::translation step_items::translate(entity item, StepRepr_Representation *holder,
                                              const std::string &part)
{
    translation made = transfer(item, holder);
    TopTools_IndexedMapOfShape faces; /* as the whole has them turned */
    TopExp::MapShapes(made.whole, TopAbs_FACE, faces);
    std::vector<translated_face> pairs;
    for (const piece &each : made.pieces)
        if (auto *face = as<StepShape_FaceSurface>(each.source); face && faces.Contains(each.shape))
            pairs.push_back({face, TopoDS::Face(faces(faces.FindIndex(each.shape)))});
    if (move_poles_of_inverted_faces(pairs))
        made = transfer(item, holder);
    if (is_damaged(item, made))
        all.lose("left out faces or curves of '" + part + "' (" +
                 text_of(process->Model()->StringLabel(item)) +
                 ") that Open CASCADE could not translate");

    /* A layer may list some faces of a solid, but hiding it does not open the solid. */
    bool is_solid = as<StepShape_ManifoldSolidBrep>(item);
    TopTools_MapOfShape hidden;
    for (const piece &each : made.pieces)
        if (!is_solid && (is_datum(each.source) || sheet.style_of(each.source).is_hidden))
            for (const TopoDS_Shape &element : elements_of(each.shape))
                hidden.Add(element);
    made.result = &all.bodies.emplace_back(made.whole, hidden);
    return made;
}

void step_items::add(node &part, entity item, StepRepr_Representation *holder,
                     const std::vector<instance_style> &active)
{
    style look = sheet.style_of(nullptr, active)
                     .over(sheet.style_of(item, active))
                     .over(sheet.style_of(holder));
    if (!is_translatable(item) || look.is_hidden)
        return;
    auto [found, is_new] = known.try_emplace(item);
    translation &made = found->second;
    if (is_new && all.request.wants_only_files)
        made.result = &all.bodies.emplace_back(TopoDS_Shape(), TopTools_MapOfShape());
    else if (is_new)
        made = translate(item, holder, part.name);
    painted_body &painted = part.bodies.emplace_back(*made.result);
    painted.paint(made.whole, look.face, look.curve);
    for (const piece &each : made.pieces) {
        style own = sheet.style_of(each.source, active);
        painted.paint(each.shape, own.face, own.curve);
    }
}

} // namespace brep
