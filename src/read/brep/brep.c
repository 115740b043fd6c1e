#include "read/brep/brep.h"

ew_status ew_brep_prepare(const ew_source *source)
{
    return EW_SOURCE_FAIL(source, EW_UNAVAILABLE, "this build has no Open CASCADE");
}

ew_status ew_read_step(ew_source *source)
{
    return ew_brep_prepare(source);
}

ew_status ew_read_iges(ew_source *source)
{
    return ew_brep_prepare(source);
}
