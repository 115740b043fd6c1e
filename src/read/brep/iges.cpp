/* Walks the subfigures and groups of an IGES file. Open CASCADE translates each entity at their
 * leaves, and sews the faces that lie loose in one of them. */
#include "read/brep/document.hpp"
#include "read/brep/transfer.hpp"

#include <BRepBndLib.hxx>
#include <BRepBuilderAPI_Sewing.hxx>
#include <BRep_Builder.hxx>
#include <IGESBasic_Group.hxx>
#include <IGESBasic_Name.hxx>
#include <IGESBasic_SingularSubfigure.hxx>
#include <IGESBasic_SubfigureDef.hxx>
#include <IGESControl_Reader.hxx>
#include <IGESData_IGESModel.hxx>
#include <IGESGraph_Color.hxx>
#include <IGESToBRep.hxx>
#include <Interface_EntityIterator.hxx>
#include <Interface_Graph.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS_Compound.hxx>
#include <TransferBRep.hxx>

#include <algorithm>
#include <map>
#include <memory>
#include <sys/mman.h>
#include <unistd.h>

namespace brep
{
namespace
{

using entity = Handle(IGESData_IGESEntity);

enum entity_type {
    POINT = 116,
    SOLID = 186,
    SUBFIGURE_DEFINITION = 308,
    ASSOCIATIVITY = 402,
    DRAWING = 404,
    FACE = 510,
    SHELL = 514,
};

enum use_flag {
    ANNOTATION = 1,
    PARAMETRIC = 5,
    CONSTRUCTION = 6,
};

/* Edges are sewn across gaps of up to this share of the diagonal of their faces. */
constexpr double SEWN_GAP = 1e-4;

/* The name of a type that would be seen, and that Open CASCADE does not translate; or null. */
const char *unsupported_kind(int type)
{
    if ((type >= 150 && type <= 184 && type != 182) || type == 430)
        return "a CSG solid";
    static const std::map<int, const char *> others = {{136, "a finite element"},
                                                       {412, "a rectangular array"},
                                                       {414, "a circular array"},
                                                       {416, "a reference to another file"},
                                                       {420, "a network subfigure"}};
    auto found = others.find(type);
    return found == others.end() ? nullptr : found->second;
}

bool is_unseen(const entity &item)
{
    int use = item->UseFlag();
    return item->BlankStatus() || item->TypeNumber() == POINT || use == ANNOTATION ||
           use == PARAMETRIC || use == CONSTRUCTION;
}

ew_rgba own_color(const entity &item)
{
    static const ew_rgba numbered[] = {{},
                                       {0, 0, 0, 255},
                                       {255, 0, 0, 255},
                                       {0, 255, 0, 255},
                                       {0, 0, 255, 255},
                                       {255, 255, 0, 255},
                                       {255, 0, 255, 255},
                                       {0, 255, 255, 255},
                                       {255, 255, 255, 255}};
    if (auto defined = Handle(IGESGraph_Color)::DownCast(item->Color())) {
        double red, green, blue;
        defined->RGBIntensity(red, green, blue);
        return color_of(red / 100, green / 100, blue / 100);
    }
    auto number = static_cast<size_t>(item->RankColor());
    return numbered[number < std::size(numbered) ? number : 0];
}

/* An entity's short label is left aside: programs put its type there. */
std::string name_of(const entity &item)
{
    Handle(TCollection_HAsciiString) name;
    if (auto definition = Handle(IGESBasic_SubfigureDef)::DownCast(item))
        name = definition->Name();
    else if (item->NbTypedProperties(STANDARD_TYPE(IGESBasic_Name)) == 1)
        name = item->NameValue();
    return name ? clean_name(name->ToCString()) : "";
}

/* Open CASCADE reads IGES only by a path. */
IFSelect_ReturnStatus parse(IGESControl_Reader &reader, ew_bytes text)
{
    int file = memfd_create("iges", MFD_CLOEXEC);
    std::unique_ptr<FILE, int (*)(FILE *)> stream(file < 0 ? nullptr : fdopen(file, "w"), fclose);
    std::string path = "/proc/self/fd/" + std::to_string(file);
    if (!stream || fwrite(text.data, 1, text.size, stream.get()) < text.size ||
        fflush(stream.get()) || access(path.c_str(), R_OK))
        throw failure{EW_IO_ERROR, "cannot be passed to Open CASCADE through " + path};
    return reader.ReadFile(path.c_str());
}

class iges_file
{
  public:
    explicit iges_file(document &result) : all(result)
    {
        if (parse(reader, all.request.text) != IFSelect_RetDone)
            throw failure{EW_BAD_INPUT, "is damaged: its records are not those of IGES"};
        model = reader.IGESModel();
        unit = all.mm_per_unit = model->GlobalSection().UnitValue();
        process = start_transfers(reader);
    }

    void read()
    {
        std::vector<entity> roots;
        for (int i = 1; i <= model->NbEntities(); i++)
            if (is_root(model->Entity(i)))
                roots.push_back(model->Entity(i));
        all.add(gather(roots, {}));
        all.lose(lost_count, "piece", "of geometry that Open CASCADE could not translate");
    }

  private:
    /* The faces and curves that lie directly in a node. */
    struct loose_shape {
        TopoDS_Shape shape;
        ew_rgba color;
    };

    document &all;
    IGESControl_Reader reader;
    Handle(IGESData_IGESModel) model;
    Handle(Transfer_TransientProcess) process;
    double unit;
    size_t lost_count = 0;
    std::map<std::pair<const void *, uint32_t>, uint32_t> nodes; /* by entity and colour */

    bool is_root(const entity &item) const
    {
        if (item->TypeNumber() == SUBFIGURE_DEFINITION)
            return false;
        for (auto users = process->Graph().Sharings(item); users.More(); users.Next()) {
            entity user = entity::DownCast(users.Value());
            bool only_lists =
                user->TypeNumber() == DRAWING || (user->TypeNumber() == ASSOCIATIVITY &&
                                                  !user->IsKind(STANDARD_TYPE(IGESBasic_Group)) &&
                                                  !IGESToBRep::IsCurveAndSurface(user));
            if (!only_lists)
                return false;
        }
        return true;
    }

    std::vector<entity> parts_of(const entity &item, std::initializer_list<int> types) const
    {
        std::vector<entity> found;
        for (auto parts = process->Graph().Shareds(item); parts.More(); parts.Next()) {
            entity part = entity::DownCast(parts.Value());
            if (std::count(types.begin(), types.end(), part->TypeNumber()))
                found.push_back(part);
        }
        return found;
    }

    gp_GTrsf placement_of(const entity &item) const
    {
        gp_GTrsf placement = item->Location();
        if (auto instance = Handle(IGESBasic_SingularSubfigure)::DownCast(item)) {
            double scale = instance->HasScaleFactor() ? instance->ScaleFactor() : 1;
            placement.Multiply(
                {gp_Mat(scale, 0, 0, 0, scale, 0, 0, 0, scale), instance->Translation()});
        }
        return {placement.VectorialPart(), placement.TranslationPart() * unit};
    }

    /* The node of a subfigure's definition or of a group. */
    uint32_t node_of(const entity &holder, ew_rgba above)
    {
        ew_rgba color = first_color(own_color(holder), above);
        std::pair<const void *, uint32_t> key = {holder.get(), 0};
        memcpy(&key.second, &color, sizeof color);
        if (auto known = nodes.find(key); known != nodes.end())
            return known->second;
        nesting_guard guard;
        std::vector<entity> members;
        if (auto group = Handle(IGESBasic_Group)::DownCast(holder))
            for (int i = 1; i <= group->NbEntities(); i++)
                members.push_back(group->Entity(i));
        if (auto definition = Handle(IGESBasic_SubfigureDef)::DownCast(holder))
            for (int i = 1; i <= definition->NbEntities(); i++)
                members.push_back(definition->AssociatedEntity(i));
        node made = gather(members, color);
        made.name = name_of(holder);
        return nodes[key] = all.add(std::move(made));
    }

    node gather(const std::vector<entity> &members, ew_rgba above)
    {
        node made;
        std::vector<loose_shape> loose;
        for (const entity &item : members) {
            if (item.IsNull() || is_unseen(item)) {
                lost_count += item.IsNull();
                continue;
            }
            ew_rgba color = first_color(own_color(item), above);
            auto instance = Handle(IGESBasic_SingularSubfigure)::DownCast(item);
            if (instance && instance->Subfigure())
                made.children.push_back(
                    {node_of(instance->Subfigure(), color), placement_of(item)});
            else if (item->IsKind(STANDARD_TYPE(IGESBasic_Group)))
                made.children.push_back({node_of(item, above), placement_of(item)});
            else if (item->TypeNumber() == SOLID || item->TypeNumber() == SHELL)
                add_solid(made, item, color);
            else if (IGESToBRep::IsCurveAndSurface(item))
                loose.push_back({translate(item), color});
            else if (const char *kind = unsupported_kind(item->TypeNumber()))
                all.lose("left out " + std::string(kind) + " (entity type " +
                         std::to_string(item->TypeNumber()) + "), which is not supported");
            else
                lost_count += !instance.IsNull();
        }
        sew(made, loose);
        return made;
    }

    /* An entity that is used again is translated again, since bodies share nothing. */
    TopoDS_Shape translate(const entity &item)
    {
        process->Clear();
        process->Transferring(item);
        TopoDS_Shape shape = TransferBRep::ShapeResult(process, item);
        lost_count += shape.IsNull() || has_failures(*process);
        return shape;
    }

    void paint_faces(painted_body &painted, const entity &item)
    {
        nesting_guard guard;
        for (const entity &part : parts_of(item, {SHELL, FACE})) {
            painted.paint(TransferBRep::ShapeResult(process, part), own_color(part), {});
            paint_faces(painted, part);
        }
    }

    void add_solid(node &parent, const entity &item, ew_rgba color)
    {
        TopoDS_Shape shape = translate(item);
        painted_body painted(all.bodies.emplace_back(shape, TopTools_MapOfShape()));
        painted.paint(shape, color, color);
        paint_faces(painted, item);
        std::string name = name_of(item);
        if (name.empty())
            parent.bodies.push_back(std::move(painted));
        else
            parent.children.push_back({all.add({name, {std::move(painted)}})});
    }

    /* Each shell becomes a body, and all that is left over becomes one more. */
    void sew(node &parent, const std::vector<loose_shape> &loose)
    {
        std::vector<loose_shape> elements;
        Bnd_Box bounds;
        for (const loose_shape &each : loose)
            for (const TopoDS_Shape &element : elements_of(each.shape)) {
                Bnd_Box box;
                BRepBndLib::Add(element, box, false);
                if (box.IsOpen()) /* an endless plane is a datum */
                    continue;
                elements.push_back({element, each.color});
                if (element.ShapeType() == TopAbs_FACE)
                    bounds.Add(box);
            }
        BRepBuilderAPI_Sewing sewing(SEWN_GAP * std::sqrt(bounds.SquareExtent()));
        for (const loose_shape &element : elements)
            if (element.shape.ShapeType() == TopAbs_FACE)
                sewing.Add(element.shape);
        if (!bounds.IsVoid())
            sewing.Perform();

        NCollection_DataMap<TopoDS_Shape, ew_rgba, TopTools_ShapeMapHasher> colors;
        TopoDS_Compound rest;
        BRep_Builder().MakeCompound(rest);
        for (const auto &[shape, color] : elements) {
            TopoDS_Shape sewn = sewing.ModifiedSubShape(sewing.Modified(shape));
            for (const TopoDS_Shape &element : elements_of(sewn))
                colors.Bind(element, color);
            if (shape.ShapeType() != TopAbs_FACE)
                BRep_Builder().Add(rest, shape);
        }
        auto add_body = [&](const TopoDS_Shape &shape) {
            body &made = all.bodies.emplace_back(shape, TopTools_MapOfShape());
            made.may_be_inside_out = shape.ShapeType() == TopAbs_SHELL;
            painted_body &painted = parent.bodies.emplace_back(made);
            for (int e = 1; e <= made.elements.Extent(); e++)
                colors.Find(made.elements(e), painted.colors[e - 1]);
        };
        for (TopExp_Explorer shell(sewing.SewedShape(), TopAbs_SHELL); shell.More(); shell.Next())
            add_body(shell.Current());
        for (TopExp_Explorer face(sewing.SewedShape(), TopAbs_FACE, TopAbs_SHELL); face.More();
             face.Next())
            BRep_Builder().Add(rest, face.Current());
        if (rest.NbChildren())
            add_body(rest);
    }
};

} // namespace

void read_iges(document &result)
{
    iges_file(result).read();
}

} // namespace brep
