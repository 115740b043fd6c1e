/* Gives a conditional line that lacks control points a corner of each of its two faces, which a
 * hash of their rounded ends finds. Until then, such a line has EW_NONE for its third point only.
 * One with no two faces is dropped, and the crease angle decides on its edge. */
#include "read/ldraw/plan.h"

/* Coarser than the rounding in files, and such that round numbers do not fall between two cells. */
#define GRID_LDU 0.0173f

static bool is_bare(const ew_soup_line *line)
{
    return line->point[2] == EW_NONE && line->point[3] != EW_NONE;
}

static ew_digest key_of(ew_vec3 a, ew_vec3 b)
{
    int64_t ends[2][3] = {
        {llroundf(a.x / GRID_LDU), llroundf(a.y / GRID_LDU), llroundf(a.z / GRID_LDU)},
        {llroundf(b.x / GRID_LDU), llroundf(b.y / GRID_LDU), llroundf(b.z / GRID_LDU)}};
    int first = memcmp(ends[0], ends[1], sizeof *ends) > 0;
    return ew_digest_chain(ew_digest_of(ends[first], sizeof *ends), ends[!first], sizeof *ends);
}

typedef struct {
    uint32_t corners[2], count;
} edge_faces;

static void offer_corners(const ew_map *edges, const ew_soup *soup, const uint32_t *face)
{
    int count = face[3] == EW_NONE ? 3 : 4;
    for (int k = 0; k < count; k++) {
        edge_faces *edge =
            ew_map_get(edges, key_of(soup->points[face[k]], soup->points[face[(k + 1) % count]]));
        if (edge && edge->count < 2)
            edge->corners[edge->count++] = face[(k + 2) % count];
    }
}

ew_status ew_supply_control_points(ew_soup *soup, ew_soup_line *lines, ew_arena *scratch)
{
    ew_map edges = {0};
    edge_faces *found; /* for each line; of those on one edge, only the last is filled */
    EW_NEW_ZEROED(found, scratch, soup->line_count);
    for (size_t i = 0; i < soup->line_count; i++) {
        const uint32_t *ends = lines[i].point;
        if (is_bare(&lines[i]))
            EW_TRY(ew_map_set(&edges, scratch, key_of(soup->points[ends[0]], soup->points[ends[1]]),
                              &found[i]));
    }
    for (size_t f = 0; f < soup->face_count; f++)
        offer_corners(&edges, soup, soup->faces[f].point);
    size_t kept = 0;
    for (size_t i = 0; i < soup->line_count; i++) {
        if (found[i].count == 2)
            memcpy(lines[i].point + 2, found[i].corners, sizeof found[i].corners);
        if (!is_bare(&lines[i]))
            lines[kept++] = lines[i];
    }
    soup->line_count = kept;
    return EW_OK;
}
