/* The contours of chosen views, kept as extra sections of a model. */
#ifndef EW_LINES_CONTOUR_STORED_H
#define EW_LINES_CONTOUR_STORED_H

#include "lines/contour/finder.h"

/* The index of the stored view that answers a query, or SIZE_MAX. */
size_t ew_stored_view_find(const ew_model *model, const ew_contour_query *query);

/* A view's checked chains, in order of instance and for reading only. The finder must have begun
 * that view's query. */
ew_status ew_stored_chains(ew_chains *chains, const ew_contour_finder *finder, size_t index,
                           ew_error *error);

#endif
