/* The module's entry: sets Open CASCADE up, reads and meshes, and hands the scene over. */
#include "read/brep/document.hpp"

#include "base/module.h"

#include <Bnd_Box.hxx>
#include <Message.hxx>
#include <Message_Messenger.hxx>
#include <OSD.hxx>
#include <OSD_Parallel.hxx>
#include <OSD_ThreadPool.hxx>
#include <Standard_ErrorHandler.hxx>
#include <Standard_OutOfMemory.hxx>

#include <algorithm>
#include <clocale>
#include <csignal>

namespace brep
{
namespace
{

/* The translators rely on a bad pointer becoming an exception, so that a damaged face costs only
 * that face. The signals by which a user stops a program are kept from Open CASCADE. */
void set_up_process(int threads)
{
    uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
    Message::DefaultMessenger()->ChangePrinters().Clear();
    OSD_Parallel::SetUseOcctThreads(true);
    OSD_ThreadPool::DefaultPool(threads);
    std::pair<int, struct sigaction> kept[] = {{SIGHUP, {}}, {SIGINT, {}}, {SIGQUIT, {}}};
    for (auto &[number, action] : kept)
        sigaction(number, nullptr, &action);
    OSD::SetSignal(false);
    for (auto &[number, action] : kept)
        sigaction(number, &action, nullptr);
}

ew_occt_body view_of(const painted_body &painted)
{
    const body_mesh &mesh = painted.source->mesh;
    return {mesh.points.data(), mesh.normals.data(),  mesh.triangles.data(),
            mesh.lines.data(),  mesh.points.size(),   mesh.triangles.size(),
            mesh.lines.size(),  painted.colors.data()};
}

ew_occt_child view_of(const child &placed, double mm_per_unit)
{
    ew_occt_child view = {placed.node};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            view.matrix[row][column] =
                placed.placement.Value(row + 1, column + 1) / (column < 3 ? 1 : mm_per_unit);
    return view;
}

/* Of a node, given those of the nodes before it. */
Bnd_Box bounds_of(const node &each, const std::vector<Bnd_Box> &earlier)
{
    Bnd_Box box;
    for (const painted_body &painted : each.bodies)
        for (const ew_double3 &point : painted.source->mesh.points)
            box.Update(point.x, point.y, point.z);
    for (const child &placed : each.children) {
        const Bnd_Box &inner = earlier[placed.node];
        for (int corner = 0; corner < 8 && !inner.IsVoid(); corner++) {
            gp_XYZ point;
            for (int axis = 1; axis <= 3; axis++)
                point.SetCoord(
                    axis,
                    (corner >> (axis - 1) & 1 ? inner.CornerMax() : inner.CornerMin()).Coord(axis));
            placed.placement.Transforms(point);
            box.Add(gp_Pnt(point));
        }
    }
    return box;
}

ew_double3 in_units(const gp_Pnt &point, double mm_per_unit)
{
    return {point.X() / mm_per_unit, point.Y() / mm_per_unit, point.Z() / mm_per_unit};
}

ew_status hand_over(document &all, double mm_per_unit)
{
    std::vector<Bnd_Box> bounds;
    bounds.reserve(all.nodes.size());
    for (const node &each : all.nodes)
        bounds.push_back(bounds_of(each, bounds));
    if (bounds.back().IsVoid())
        bounds.back().Add(gp_Pnt());
    for (body &each : all.bodies)
        for (ew_double3 &point : each.mesh.points)
            point = in_units({point.x, point.y, point.z}, mm_per_unit);
    std::vector<std::vector<ew_occt_body>> bodies(all.nodes.size());
    std::vector<std::vector<ew_occt_child>> children(all.nodes.size());
    std::vector<ew_occt_node> nodes;
    for (size_t n = 0; n < all.nodes.size(); n++) {
        for (const painted_body &painted : all.nodes[n].bodies)
            bodies[n].push_back(view_of(painted));
        for (const child &placed : all.nodes[n].children)
            children[n].push_back(view_of(placed, mm_per_unit));
        nodes.push_back({all.nodes[n].name.c_str(), bodies[n].data(), children[n].data(),
                         bodies[n].size(), children[n].size()});
    }
    ew_occt_scene scene = {
        nodes.data(), nodes.size(), in_units(bounds.back().CornerMin(), mm_per_unit),
        in_units(bounds.back().CornerMax(), mm_per_unit), all.mm_per_unit / 1000};
    return all.request.take_scene(all.request.context, &scene);
}

/* Returns whether there is a scene to hand over. */
bool read_and_mesh(document &all)
{
    set_up_process(all.request.threads);
    OCC_CATCH_SIGNALS(all.request.is_iges ? read_iges : read_step)(all);
    if (all.request.wants_only_files)
        return false;
    tessellate(all, all.request.tolerance * (all.mm_per_unit ? all.mm_per_unit : 1));
    auto is_drawn = [](const body &each) { return !each.mesh.points.empty(); };
    if (!all.first_loss.empty() && std::none_of(all.bodies.begin(), all.bodies.end(), is_drawn))
        throw failure{EW_BAD_INPUT, "has nothing that can be drawn: " + all.first_loss};
    return true;
}

ew_status fail(ew_error *error, const failure &cause)
{
    snprintf(error->text, sizeof error->text, "%s", cause.text.c_str());
    return cause.status;
}

} // namespace
} // namespace brep

EW_MODULE_EXPORT ew_status ew_occt_read(const ew_occt_request *request, ew_error *error)
{
    using namespace brep;
    try {
        document all = {*request};
        return read_and_mesh(all) ? hand_over(all, all.mm_per_unit ? all.mm_per_unit : 1) : EW_OK;
    } catch (const failure &cause) {
        return fail(error, cause);
    } catch (const std::bad_alloc &) {
        return EW_NO_MEMORY;
    } catch (const Standard_OutOfMemory &) {
        return EW_NO_MEMORY;
    } catch (...) {
        return fail(error, {EW_BAD_INPUT, "is damaged: Open CASCADE could not get through it"});
    }
}
