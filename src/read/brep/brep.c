#include "read/source.h"

ew_status ew_read_step(ew_source *source)
{
    return ew_read_through_assimp(source);
}

ew_status ew_read_iges(ew_source *source)
{
    return ew_read_through_assimp(source);
}
