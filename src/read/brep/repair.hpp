/* Second tries at faces that Open CASCADE's translator gets wrong in valid files. */
#ifndef EW_READ_BREP_REPAIR_HPP
#define EW_READ_BREP_REPAIR_HPP

#include <StepShape_FaceSurface.hxx>
#include <TopTools_IndexedDataMapOfShapeListOfShape.hxx>
#include <TopoDS_Face.hxx>

#include <vector>

namespace brep
{

struct translated_face {
    StepShape_FaceSurface *source;
    TopoDS_Face result; /* as its solid has it turned */
};

/* A spherical face whose border runs through the poles can come out as the rest of its sphere, and
 * healing then turns it against the other faces. The entity of such a face gets other poles.
 * Returns whether any did, so that the solid must be translated again. */
bool move_poles_of_inverted_faces(const std::vector<translated_face> &faces);

/* The face, with only the edges that it shares and a new seam; or a null face. */
TopoDS_Face with_new_seam(const TopoDS_Face &face,
                          const TopTools_IndexedDataMapOfShapeListOfShape &faces_by_edge);

} // namespace brep

#endif
