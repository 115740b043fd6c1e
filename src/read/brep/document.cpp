/* Bodies, their colours, and the notes of a document. */
#include "read/brep/document.hpp"

#include <TopExp_Explorer.hxx>

#include <algorithm>
#include <cmath>

namespace brep
{
namespace
{

constexpr int MAX_NESTING = 500;
constexpr size_t MAX_NODES = 2000000;

int nesting;

uint8_t byte_of(double share)
{
    return share >= 1 ? 255 : share > 0 ? static_cast<uint8_t>(std::lround(share * 255)) : 0;
}

} // namespace

std::vector<TopoDS_Shape> elements_of(const TopoDS_Shape &shape)
{
    std::vector<TopoDS_Shape> found;
    for (TopExp_Explorer face(shape, TopAbs_FACE); face.More(); face.Next())
        found.push_back(face.Current());
    for (TopExp_Explorer edge(shape, TopAbs_EDGE, TopAbs_FACE); edge.More(); edge.Next())
        found.push_back(edge.Current());
    return found;
}

body::body(const TopoDS_Shape &shape, const TopTools_MapOfShape &hidden)
{
    for (const TopoDS_Shape &element : elements_of(shape))
        if (!hidden.Contains(element))
            elements.Add(element);
}

painted_body::painted_body(const body &plain) : source(&plain), colors(plain.elements.Extent())
{
}

void painted_body::paint(const TopoDS_Shape &shape, ew_rgba face, ew_rgba curve)
{
    if (!face.a && !curve.a)
        return;
    for (const TopoDS_Shape &element : elements_of(shape))
        if (int number = source->elements.FindIndex(element)) {
            ew_rgba &color = colors[number - 1];
            color = first_color(element.ShapeType() == TopAbs_FACE ? face : curve, color);
        }
}

uint32_t document::add(node made)
{
    if (nodes.size() >= MAX_NODES)
        throw failure{EW_OVER_LIMIT, "has more than " + std::to_string(MAX_NODES) + " parts"};
    nodes.push_back(std::move(made));
    return static_cast<uint32_t>(nodes.size() - 1);
}

void document::warn(const std::string &text) const
{
    if (ew_status status = request.note(request.context, EW_NOTE_WARNING, text.c_str()))
        throw failure{status};
}

void document::lose(const std::string &text)
{
    if (first_loss.empty())
        first_loss = text;
    if (ew_status status = request.note(request.context, EW_NOTE_INCOMPLETE, text.c_str()))
        throw failure{status};
}

void document::lose(size_t count, const std::string &noun, const std::string &why)
{
    if (count)
        lose("left out " + std::to_string(count) + " " + noun + (count > 1 ? "s " : " ") + why);
}

nesting_guard::nesting_guard()
{
    if (nesting >= MAX_NESTING)
        throw failure{EW_OVER_LIMIT, "its assemblies nest more than " +
                                         std::to_string(MAX_NESTING) + " deep, or hold themselves"};
    nesting++;
}

nesting_guard::~nesting_guard()
{
    nesting--;
}

ew_rgba color_of(double red, double green, double blue, double opacity)
{
    return {byte_of(red), byte_of(green), byte_of(blue), std::max<uint8_t>(byte_of(opacity), 1)};
}

std::string clean_name(const char *name)
{
    std::string text = name ? name : "";
    text.erase(text.find_last_not_of(' ') + 1);
    text.erase(0, text.find_first_not_of(' '));
    for (const char *start : {"Open CASCADE STEP translator", "Open CASCADE IGES", "=>["})
        if (text.rfind(start, 0) == 0)
            return "";
    for (const char *whole : {"NONE", "None", "COMPOUND", "SOLID", "SHELL", "ASSEMBLY"})
        if (text == whole)
            return "";
    return text;
}

} // namespace brep
