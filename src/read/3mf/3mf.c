#include "read/source.h"

ew_status ew_read_3mf(ew_source *source)
{
    return ew_read_through_assimp(source);
}
