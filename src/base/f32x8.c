/* The table for stream compaction, built by doubling. */
#include "base/f32x8.h"

/* Each level puts its lane in front of the higher ones, or leaves it out. */
#define LANE_0(order) (order), (order) << 4
#define LANE_1(order) LANE_0(order), LANE_0((order) << 4 | 1)
#define LANE_2(order) LANE_1(order), LANE_1((order) << 4 | 2)
#define LANE_3(order) LANE_2(order), LANE_2((order) << 4 | 3)
#define LANE_4(order) LANE_3(order), LANE_3((order) << 4 | 4)
#define LANE_5(order) LANE_4(order), LANE_4((order) << 4 | 5)
#define LANE_6(order) LANE_5(order), LANE_5((order) << 4 | 6)

const uint32_t ew_lane_orders[] = {LANE_6(0u), LANE_6(7u)};
