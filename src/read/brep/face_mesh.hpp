/* The triangles of one face, with exact normals, refined until they keep a tolerance. */
#ifndef EW_READ_BREP_FACE_MESH_HPP
#define EW_READ_BREP_FACE_MESH_HPP

#include <BRepAdaptor_Surface.hxx>
#include <Poly_Triangulation.hxx>

#include <array>
#include <cstdint>
#include <vector>

namespace brep
{

/* The middle of a triangle strays up to 4/3 as far as the middles of its sides. */
constexpr double SIDE_SHARE_OF_TOLERANCE = 0.75;

struct face_vertex {
    gp_XY uv;
    gp_XYZ point;       /* on the face's border, that of the edge, which its neighbours share */
    gp_XYZ on_surface;  /* may differ from that, by the slack of the file */
    gp_XYZ normal;      /* outward; zero where the surface has none */
    int free_parameter; /* at a pole, the one that does not move the point: 1 or 2; else 0 */
};

struct face_mesh {
    std::vector<face_vertex> vertices; /* the first are the nodes of the face's triangulation */
    std::vector<std::array<uint32_t, 3>> triangles;
};

/* Starts from the triangulation that the face holds. Without one, the result is empty. */
face_mesh mesh_face(const TopoDS_Face &face, double tolerance);

} // namespace brep

#endif
