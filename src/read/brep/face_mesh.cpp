/* Refinement by edge splitting: each inner side that strays from the surface gets a vertex at its
 * middle in parameter space. BRepMesh treats its deflection as a hint, and can miss it many times
 * over. The border is left alone, so faces still meet. */
#include "read/brep/face_mesh.hpp"

#include <BRep_Tool.hxx>
#include <TopoDS_Face.hxx>

#include <algorithm>

namespace brep
{
namespace
{

constexpr int MAX_PASSES = 10;
constexpr uint32_t UNSPLIT = UINT32_MAX;

/* Derivatives whose cross product is this small beside the longer give no normal, as at a pole. */
constexpr double SINGULAR_RATIO = 1e-7;
constexpr double NUDGE = 1e-3; /* of the way into a triangle */

/* The height of a cubic whose ends have a slope of 1/2 each, over a chord of length 1. */
constexpr double S_CURVE_HEIGHT = 0.048;

class refiner
{
  public:
    refiner(const TopoDS_Face &face, double tolerance)
        : surface(face, false), limit(SIDE_SHARE_OF_TOLERANCE * tolerance),
          is_reversed((face.Orientation() == TopAbs_REVERSED) !=
                      face.Location().Transformation().IsNegative())
    {
    }

    face_mesh run(const Poly_Triangulation &given, const gp_Trsf &placement)
    {
        for (int n = 1; n <= given.NbNodes(); n++) {
            mesh.vertices.push_back(evaluate(given.UVNode(n).XY()));
            mesh.vertices.back().point = given.Node(n).Transformed(placement).XYZ();
        }
        for (int t = 1; t <= given.NbTriangles(); t++) {
            auto corner = [&](int k) { return static_cast<uint32_t>(given.Triangle(t)(k) - 1); };
            mesh.triangles.push_back(
                {corner(1), corner(is_reversed ? 3 : 2), corner(is_reversed ? 2 : 3)});
        }
        find_singular_normals();
        uint32_t first_new = 0;
        for (int pass = 0; pass < MAX_PASSES && surface.GetType() != GeomAbs_Plane; pass++) {
            auto count = static_cast<uint32_t>(mesh.vertices.size());
            std::vector<uint32_t> middles = split_sides(first_new);
            if (mesh.vertices.size() == count)
                break;
            split_triangles(middles);
            first_new = count;
        }
        return std::move(mesh);
    }

  private:
    BRepAdaptor_Surface surface;
    double limit;
    bool is_reversed;
    face_mesh mesh;

    face_vertex evaluate(const gp_XY &uv) const
    {
        gp_Pnt point;
        gp_Vec along_u, along_v;
        surface.D1(uv.X(), uv.Y(), point, along_u, along_v);
        gp_XYZ normal = along_u.XYZ().Crossed(along_v.XYZ());
        double length = normal.Modulus();
        bool is_regular = length > SINGULAR_RATIO * std::max(along_u.SquareMagnitude(),
                                                             along_v.SquareMagnitude());
        if (is_regular)
            return {uv, point.XYZ(), point.XYZ(), normal / (is_reversed ? -length : length)};
        return {uv,
                point.XYZ(),
                point.XYZ(),
                {},
                along_u.SquareMagnitude() < along_v.SquareMagnitude() ? 1 : 2};
    }

    /* A side that ends at a pole follows the meridian of its other end. */
    face_vertex middle_of(const face_vertex &a, const face_vertex &b) const
    {
        gp_XY uv = (a.uv + b.uv) / 2;
        if (a.free_parameter)
            uv.SetCoord(a.free_parameter, b.uv.Coord(a.free_parameter));
        else if (b.free_parameter)
            uv.SetCoord(b.free_parameter, a.uv.Coord(b.free_parameter));
        return evaluate(uv);
    }

    void find_singular_normals()
    {
        for (const auto &corners : mesh.triangles)
            for (uint32_t corner : corners) {
                face_vertex &vertex = mesh.vertices[corner];
                if (vertex.normal.SquareModulus() > 0)
                    continue;
                gp_XY inward;
                for (uint32_t other : corners)
                    inward += mesh.vertices[other].uv - vertex.uv;
                vertex.normal = evaluate(vertex.uv + inward * NUDGE).normal;
            }
    }

    /* The second term is for a side that crosses the surface in its middle. */
    bool strays(const face_vertex &a, const face_vertex &b, const face_vertex &middle) const
    {
        gp_XYZ sag = middle.on_surface - (a.on_surface + b.on_surface) / 2;
        gp_XYZ chord = b.on_surface - a.on_surface;
        double bow = std::abs(sag.Dot(middle.normal));
        double wave = S_CURVE_HEIGHT * std::abs(chord.Dot(a.normal + b.normal));
        return bow + wave > limit && chord.SquareModulus() > limit * limit;
    }

    /* Gives the new vertex on each side of each triangle. Sides between old vertices have passed.
     */
    std::vector<uint32_t> split_sides(uint32_t first_new)
    {
        std::vector<std::pair<uint64_t, uint32_t>> sides;
        for (uint32_t side = 0; side < 3 * mesh.triangles.size(); side++) {
            const auto &corners = mesh.triangles[side / 3];
            auto [low, high] = std::minmax(corners[side % 3], corners[(side + 1) % 3]);
            if (high >= first_new)
                sides.emplace_back(uint64_t{high} << 32 | low, side);
        }
        std::sort(sides.begin(), sides.end());
        std::vector<uint32_t> middles(3 * mesh.triangles.size(), UNSPLIT);
        for (size_t i = 1; i < sides.size(); i++) {
            uint64_t ends = sides[i].first;
            if (ends != sides[i - 1].first)
                continue;
            const face_vertex &a = mesh.vertices[ends >> 32], &b = mesh.vertices[ends & UINT32_MAX];
            face_vertex middle = middle_of(a, b);
            if (!strays(a, b, middle))
                continue;
            middles[sides[i].second] = middles[sides[i - 1].second] = mesh.vertices.size();
            mesh.vertices.push_back(middle);
        }
        return middles;
    }

    /* Halves the longest of its split sides first, which keeps the pieces well shaped. */
    void bisect(std::array<uint32_t, 3> corners, std::array<uint32_t, 3> middles)
    {
        int chosen = -1;
        double longest = -1;
        for (int k = 0; k < 3; k++) {
            gp_XYZ side =
                mesh.vertices[corners[k]].point - mesh.vertices[corners[(k + 1) % 3]].point;
            if (middles[k] != UNSPLIT && side.SquareModulus() > longest) {
                chosen = k;
                longest = side.SquareModulus();
            }
        }
        if (chosen < 0) {
            mesh.triangles.push_back(corners);
            return;
        }
        std::rotate(corners.begin(), corners.begin() + chosen, corners.end());
        std::rotate(middles.begin(), middles.begin() + chosen, middles.end());
        bisect({corners[0], middles[0], corners[2]}, {UNSPLIT, UNSPLIT, middles[2]});
        bisect({middles[0], corners[1], corners[2]}, {UNSPLIT, middles[1], UNSPLIT});
    }

    void split_triangles(const std::vector<uint32_t> &middles)
    {
        std::vector<std::array<uint32_t, 3>> whole;
        whole.swap(mesh.triangles);
        for (size_t t = 0; t < whole.size(); t++)
            bisect(whole[t], {middles[3 * t], middles[3 * t + 1], middles[3 * t + 2]});
    }
};

} // namespace

face_mesh mesh_face(const TopoDS_Face &face, double tolerance)
{
    TopLoc_Location location;
    Handle(Poly_Triangulation) given = BRep_Tool::Triangulation(face, location);
    if (given.IsNull() || !given->HasUVNodes() || !given->NbTriangles())
        return {};
    return refiner(face, tolerance).run(*given, location.Transformation());
}

} // namespace brep
