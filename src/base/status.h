/* One status type, and one way to pass it up. */
#ifndef EW_BASE_STATUS_H
#define EW_BASE_STATUS_H

#include "edgewise.h"

#define EW_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define EW_COUNT(array) (sizeof(array) / sizeof *(array))

#define EW_TRY(call)                                                                               \
    do {                                                                                           \
        ew_status tried_ = (call);                                                                 \
        if (tried_ != EW_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

/* Fills the error. The file may be NULL, and the line 0. */
void ew_describe(ew_error *error, const char *file, size_t line, const char *format, ...)
    EW_PRINTF(4);

/* These are macros so that static analysis sees the status that comes back. */
#define EW_FAIL(error, status, ...) (ew_describe(error, NULL, 0, __VA_ARGS__), (status))
#define EW_FAIL_AT(error, status, file, line, ...)                                                 \
    (ew_describe(error, file, line, __VA_ARGS__), (status))
#define EW_FAIL_ERRNO(error, file, action) (ew_describe_errno(error, file, action), EW_IO_ERROR)

/* Refuses options that were never initialised, or that are those of a later version. The error may
 * be NULL. */
ew_status ew_check_reserved(const ew_reserved *reserved, ew_error *error);

/* Says "cannot ACTION: " and what errno means. */
void ew_describe_errno(ew_error *error, const char *file, const char *action);

#endif
