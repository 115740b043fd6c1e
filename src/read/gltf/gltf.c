#include "read/source.h"

ew_status ew_read_gltf(ew_source *source)
{
    return ew_read_through_assimp(source);
}
