/* Meshes bodies with BRepMesh, refines their faces, and makes lines of their edges. */
#include "read/brep/document.hpp"
#include "read/brep/face_mesh.hpp"
#include "read/brep/repair.hpp"

#include <BRepAdaptor_Curve.hxx>
#include <BRepBndLib.hxx>
#include <BRepGProp.hxx>
#include <BRepLProp_SLProps.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Builder.hxx>
#include <BRep_Tool.hxx>
#include <GCPnts_TangentialDeflection.hxx>
#include <GProp_GProps.hxx>
#include <OSD_Parallel.hxx>
#include <Poly_PolygonOnTriangulation.hxx>
#include <Standard_ErrorHandler.hxx>
#include <TopExp.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>

#include <algorithm>
#include <utility>

namespace brep
{
namespace
{

/* These are shares of a body's diagonal. */
constexpr double DEFAULT_TOLERANCE = 1.0 / 2000;
constexpr double FINEST_TOLERANCE = 1e-7; /* floats hold no more */
constexpr double FINEST_DELAUNAY = 1e-4;  /* past this, refining is far quicker than BRepMesh */
constexpr double SHORTEST_SIDE = 1e-5;    /* that the angles below may ask for */
constexpr double NEGLIGIBLE_FACE_SIZE = 1e-4;

constexpr double EDGE_ANGLE = 15.01 * M_PI / 180; /* so a circle has at least 24 sides */

constexpr double TANGENT_COSINE = 0.9994; /* 2 degrees */

constexpr double MAX_TRIANGLES = 16e6;
constexpr int CURVATURE_SAMPLES = 4; /* along each parameter */
constexpr size_t BODIES_PER_THREAD = 4;

/* ---- Tolerances ---- */

double diagonal_of(const body &solid)
{
    Bnd_Box all;
    for (int e = 1; e <= solid.elements.Extent(); e++) {
        Bnd_Box box;
        BRepBndLib::Add(solid.elements(e), box, false);
        if (!box.IsOpen())
            all.Add(box);
    }
    return std::sqrt(all.SquareExtent());
}

/* The integral of the root of Gaussian curvature: about its triangles times their tolerance. */
double bulge_of(const TopoDS_Face &face)
{
    BRepAdaptor_Surface surface(face);
    double width = (surface.LastUParameter() - surface.FirstUParameter()) / CURVATURE_SAMPLES;
    double height = (surface.LastVParameter() - surface.FirstVParameter()) / CURVATURE_SAMPLES;
    BRepLProp_SLProps at(surface, 2, Precision::Confusion());
    double sum = 0;
    for (int u = 0; u < CURVATURE_SAMPLES; u++)
        for (int v = 0; v < CURVATURE_SAMPLES; v++) {
            at.SetParameters(surface.FirstUParameter() + (u + 0.5) * width,
                             surface.FirstVParameter() + (v + 0.5) * height);
            if (at.IsCurvatureDefined())
                sum += std::sqrt(std::abs(at.GaussianCurvature())) *
                       at.D1U().CrossMagnitude(at.D1V()) * width * height;
        }
    return sum;
}

void refuse_if_too_fine(const document &all, double tolerance)
{
    double bulge = 0, least = 0;
    for (const body &solid : all.bodies) {
        double diagonal = diagonal_of(solid);
        least = std::max(least, FINEST_TOLERANCE * diagonal);
        for (int e = 1; tolerance < DEFAULT_TOLERANCE * diagonal && e <= solid.elements.Extent();
             e++)
            if (solid.elements(e).ShapeType() == TopAbs_FACE)
                bulge += bulge_of(TopoDS::Face(solid.elements(e)));
    }
    least = std::max(least, bulge / MAX_TRIANGLES);
    if (tolerance >= least)
        return;
    double unit = tolerance / all.request.tolerance;
    char text[100];
    snprintf(text, sizeof text, "a --tolerance of %g is too fine for this model; %.2g would do",
             all.request.tolerance, 1.1 * least / unit);
    throw failure{EW_OVER_LIMIT, text};
}

/* ---- Lines ---- */

/* Whether two faces that are tangent are pieces of one round surface. Many programs write a
 * cylinder as two halves, in place of one face with a seam. */
bool share_round_surface(const TopoDS_Shape &first, const TopoDS_Shape &second, double slack)
{
    BRepAdaptor_Surface a(TopoDS::Face(first), false), b(TopoDS::Face(second), false);
    auto same = [&](const gp_Pnt &p, const gp_Pnt &q) { return p.Distance(q) < slack; };
    if (a.GetType() != b.GetType())
        return false;
    switch (a.GetType()) {
    case GeomAbs_Cylinder:
        return gp_Lin(a.Cylinder().Axis()).Distance(b.Cylinder().Location()) < slack &&
               a.Cylinder().Axis().IsParallel(b.Cylinder().Axis(), 1e-6);
    case GeomAbs_Cone:
        return same(a.Cone().Apex(), b.Cone().Apex()) &&
               a.Cone().Axis().IsParallel(b.Cone().Axis(), 1e-6);
    case GeomAbs_Sphere:
        return same(a.Sphere().Location(), b.Sphere().Location());
    case GeomAbs_Torus:
        return same(a.Torus().Location(), b.Torus().Location()) &&
               std::abs(a.Torus().MinorRadius() - b.Torus().MinorRadius()) < slack;
    default:
        return false;
    }
}

/* An edge as one of its faces has it. */
struct edge_side {
    int face;
    std::vector<uint32_t> points;
};

class body_mesher
{
  public:
    body_mesher(body &solid, double wanted, bool is_parallel)
        : elements(solid.elements), mesh(solid.mesh), diagonal(diagonal_of(solid)),
          tolerance(
              std::max(wanted ? wanted : DEFAULT_TOLERANCE * diagonal, 2 * Precision::Confusion())),
          is_parallel(is_parallel)
    {
    }

    void run()
    {
        triangulate();
        if (repair_unmeshed_faces())
            triangulate();
        std::vector<face_mesh> faces(elements.Extent());
        auto refine = [&](int index) {
            if (is_face(index + 1))
                faces[index] = mesh_face(TopoDS::Face(elements(index + 1)), tolerance);
        };
        OSD_Parallel::For(0, elements.Extent(), refine, !is_parallel);
        for (int e = 1; e <= elements.Extent(); e++)
            if (!is_face(e))
                add_curve(e);
            else if (!faces[e - 1].triangles.empty())
                add_face(e, std::exchange(faces[e - 1], {}));
            else
                mesh.lost_count += !is_negligible(elements(e));
        for (const std::vector<edge_side> &edge : sides)
            add_edge(edge);
    }

  private:
    TopTools_IndexedMapOfShape elements; /* the body's, with any that were repaired */
    body_mesh &mesh;
    double diagonal, tolerance;
    bool is_parallel;
    TopTools_IndexedMapOfShape edges;
    std::vector<std::vector<edge_side>> sides; /* of each of those */

    bool is_face(int element) const
    {
        return elements(element).ShapeType() == TopAbs_FACE;
    }

    bool is_negligible(const TopoDS_Shape &face) const
    {
        if (!TopExp_Explorer(face, TopAbs_EDGE).More())
            return false;
        GProp_GProps area;
        BRepGProp::SurfaceProperties(face, area);
        return std::abs(area.Mass()) < std::pow(NEGLIGIBLE_FACE_SIZE * diagonal, 2);
    }

    TopoDS_Compound all_faces() const
    {
        TopoDS_Compound faces;
        BRep_Builder().MakeCompound(faces);
        for (int e = 1; e <= elements.Extent(); e++)
            if (is_face(e))
                BRep_Builder().Add(faces, elements(e));
        return faces;
    }

    bool repair_unmeshed_faces()
    {
        TopTools_IndexedDataMapOfShapeListOfShape faces_by_edge;
        TopLoc_Location location;
        bool has_repaired = false;
        for (int e = 1; e <= elements.Extent(); e++) {
            if (!is_face(e) || BRep_Tool::Triangulation(TopoDS::Face(elements(e)), location) ||
                is_negligible(elements(e)))
                continue;
            if (faces_by_edge.IsEmpty())
                TopExp::MapShapesAndUniqueAncestors(all_faces(), TopAbs_EDGE, TopAbs_FACE,
                                                    faces_by_edge);
            TopoDS_Face repaired = with_new_seam(TopoDS::Face(elements(e)), faces_by_edge);
            if (!repaired.IsNull())
                elements.Substitute(e, repaired);
            has_repaired |= !repaired.IsNull();
        }
        return has_repaired;
    }

    /* Faces that have their triangles keep them. */
    void triangulate() const
    {
        IMeshTools_Parameters parameters;
        parameters.Deflection = tolerance; /* of which, as of the angle, edges get half */
        parameters.DeflectionInterior =
            std::max(SIDE_SHARE_OF_TOLERANCE * tolerance, FINEST_DELAUNAY * diagonal);
        parameters.ForceFaceDeflection = true;
        parameters.Angle = parameters.AngleInterior = 2 * EDGE_ANGLE;
        parameters.MinSize = std::min(tolerance / 10, SHORTEST_SIDE * diagonal);
        parameters.ControlSurfaceDeflection = false;
        parameters.InParallel = is_parallel;
        BRepMesh_IncrementalMesh mesher(all_faces(), parameters);
    }

    uint32_t add_point(const gp_XYZ &point, const gp_XYZ &normal)
    {
        mesh.points.push_back({point.X(), point.Y(), point.Z()});
        mesh.normals.push_back({static_cast<float>(normal.X()), static_cast<float>(normal.Y()),
                                static_cast<float>(normal.Z())});
        return static_cast<uint32_t>(mesh.points.size() - 1);
    }

    /* An endless line is a datum. */
    void add_curve(int element)
    {
        const TopoDS_Edge &edge = TopoDS::Edge(elements(element));
        if (!BRep_Tool::IsGeometric(edge))
            return;
        BRepAdaptor_Curve curve(edge);
        if (Precision::IsInfinite(curve.LastParameter() - curve.FirstParameter()))
            return;
        GCPnts_TangentialDeflection points(curve, EDGE_ANGLE, SIDE_SHARE_OF_TOLERANCE * tolerance);
        for (int p = 1; p <= points.NbPoints(); p++) {
            uint32_t point = add_point(points.Value(p).XYZ(), {});
            if (p > 1)
                mesh.lines.push_back({{point - 1, point}, static_cast<uint32_t>(element - 1)});
        }
    }

    void add_face(int element, const face_mesh &made)
    {
        auto first = static_cast<uint32_t>(mesh.points.size());
        for (const face_vertex &vertex : made.vertices)
            add_point(vertex.point, vertex.normal);
        for (const auto &[a, b, c] : made.triangles)
            if (!is_collapsed(made.vertices[a].point, made.vertices[b].point,
                              made.vertices[c].point))
                mesh.triangles.push_back(
                    {{first + a, first + b, first + c}, static_cast<uint32_t>(element - 1)});

        TopLoc_Location location;
        const TopoDS_Face &face = TopoDS::Face(elements(element));
        Handle(Poly_Triangulation) triangulation = BRep_Tool::Triangulation(face, location);
        for (TopExp_Explorer each(face, TopAbs_EDGE); each.More(); each.Next()) {
            const TopoDS_Edge &edge = TopoDS::Edge(each.Current());
            Handle(Poly_PolygonOnTriangulation) polygon =
                BRep_Tool::PolygonOnTriangulation(edge, triangulation, location);
            if (polygon.IsNull() || BRep_Tool::Degenerated(edge))
                continue;
            edge_side side = {element};
            for (int node : polygon->Nodes())
                side.points.push_back(first + node - 1);
            int number = edges.Add(edge);
            sides.resize(edges.Extent());
            sides[number - 1].push_back(std::move(side));
        }
    }

    /* As those at a pole are. */
    static bool is_collapsed(const gp_XYZ &a, const gp_XYZ &b, const gp_XYZ &c)
    {
        return a.IsEqual(b, 0) || b.IsEqual(c, 0) || c.IsEqual(a, 0);
    }

    /* A majority decides, since normals are unsure at a pole or an apex. */
    bool are_tangent(const edge_side &first, const edge_side &second) const
    {
        size_t count = std::min(first.points.size(), second.points.size()), agreeing = 0;
        for (size_t i = 0; i < count; i++) {
            ew_vec3 a = mesh.normals[first.points[i]], b = mesh.normals[second.points[i]];
            agreeing += std::abs(a.x * b.x + a.y * b.y + a.z * b.z) > TANGENT_COSINE;
        }
        return 2 * agreeing >= count;
    }

    void add_edge(const std::vector<edge_side> &edge)
    {
        bool is_tangent = edge.size() == 2 && are_tangent(edge[0], edge[1]);
        if (is_tangent && (edge[0].face == edge[1].face ||
                           share_round_surface(elements(edge[0].face), elements(edge[1].face),
                                               SHORTEST_SIDE * diagonal)))
            return;
        const std::vector<uint32_t> &points = edge[0].points;
        for (size_t i = 1; i < points.size(); i++)
            mesh.lines.push_back({{points[i - 1], points[i]},
                                  is_tangent ? EW_OCCT_TANGENT_EDGE : EW_OCCT_SHARP_EDGE});
    }
};

void turn_outward(body_mesh &mesh)
{
    auto at = [&](uint32_t index) {
        ew_double3 point = mesh.points[index], first = mesh.points[0];
        return gp_XYZ(point.x - first.x, point.y - first.y, point.z - first.z);
    };
    double volume = 0;
    for (const ew_occt_triangle &each : mesh.triangles)
        volume += at(each.point[0]).DotCross(at(each.point[1]), at(each.point[2]));
    if (volume >= 0)
        return;
    for (ew_occt_triangle &each : mesh.triangles)
        std::swap(each.point[1], each.point[2]);
    for (ew_vec3 &normal : mesh.normals)
        normal = {-normal.x, -normal.y, -normal.z};
}

void mesh_body(body &solid, double tolerance, bool is_parallel)
{
    try {
        OCC_CATCH_SIGNALS
        body_mesher(solid, tolerance, is_parallel).run();
        if (solid.may_be_inside_out)
            turn_outward(solid.mesh);
    } catch (const Standard_Failure &) {
        solid.mesh = {};
        solid.mesh.lost_count = solid.elements.Extent();
    }
}

} // namespace

/* Threads take a body each if there are many, and else share the faces of one. */
void tessellate(document &all, double tolerance)
{
    if (tolerance)
        refuse_if_too_fine(all, tolerance);
    size_t threads = all.request.threads, lost_count = 0;
    bool by_bodies = threads > 1 && all.bodies.size() >= BODIES_PER_THREAD * threads;
    auto mesh = [&](int b) { mesh_body(all.bodies[b], tolerance, threads > 1 && !by_bodies); };
    OSD_Parallel::For(0, static_cast<int>(all.bodies.size()), mesh, !by_bodies);
    for (const body &solid : all.bodies)
        lost_count += solid.mesh.lost_count;
    all.lose(lost_count, "face", "that Open CASCADE could not mesh");
}

} // namespace brep
