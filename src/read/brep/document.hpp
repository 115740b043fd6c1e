/* What the STEP and IGES readers make: a graph of nodes that hold exact bodies, in millimetres. */
#ifndef EW_READ_BREP_DOCUMENT_HPP
#define EW_READ_BREP_DOCUMENT_HPP

#include "read/brep/occt.h"

#include <TopTools_IndexedMapOfShape.hxx>
#include <TopTools_MapOfShape.hxx>
#include <gp_GTrsf.hxx>

#include <deque>
#include <string>
#include <vector>

namespace brep
{

/* Ends the reading. */
struct failure {
    ew_status status;
    std::string text;
};

struct body_mesh {
    std::vector<ew_double3> points;
    std::vector<ew_vec3> normals;
    std::vector<ew_occt_triangle> triangles;
    std::vector<ew_occt_line> lines;
    size_t lost_count = 0; /* elements that could not be meshed */
};

/* A solid, or some faces and curves. No two bodies share an edge, so each may have its thread. */
struct body {
    TopTools_IndexedMapOfShape elements; /* the faces come first */
    bool may_be_inside_out = false;
    body_mesh mesh;

    body(const TopoDS_Shape &shape, const TopTools_MapOfShape &hidden);
};

struct painted_body {
    const body *source;
    std::vector<ew_rgba> colors; /* of its elements */

    explicit painted_body(const body &plain);
    /* Colours those of its elements that lie in a shape, unless the colour is none. */
    void paint(const TopoDS_Shape &shape, ew_rgba face, ew_rgba curve);
};

struct child {
    uint32_t node;
    gp_GTrsf placement;
};

struct node {
    std::string name;
    std::vector<painted_body> bodies;
    std::vector<child> children;

    bool is_empty() const
    {
        return bodies.empty() && children.empty();
    }
};

struct document {
    const ew_occt_request &request;
    std::deque<body> bodies;
    std::vector<node> nodes;
    double mm_per_unit = 0; /* of the main file, if it says */
    std::string first_loss;

    uint32_t add(node made);
    void warn(const std::string &text) const;
    /* Notes something that would have been seen. */
    void lose(const std::string &text);
    void lose(size_t count, const std::string &noun, const std::string &why);
};

/* Refuses nesting that would overflow the stack, for as long as it lives. */
class nesting_guard
{
  public:
    nesting_guard();
    ~nesting_guard();
};

/* The faces of a shape, and those of its edges that bound none. */
std::vector<TopoDS_Shape> elements_of(const TopoDS_Shape &shape);

/* From sRGB and opacity, each 0 to 1. The alpha is never 0, which stands for no colour. */
ew_rgba color_of(double red, double green, double blue, double opacity = 1);

inline ew_rgba first_color(ew_rgba preferred, ew_rgba other)
{
    return preferred.a ? preferred : other;
}

/* The name without blanks at its ends; empty if it is only a placeholder of some translator. */
std::string clean_name(const char *name);

/* These add the root last. */
void read_step(document &result);
void read_iges(document &result);

/* Meshes every body. The tolerance is in millimetres, or 0. */
void tessellate(document &all, double tolerance);

} // namespace brep

#endif
