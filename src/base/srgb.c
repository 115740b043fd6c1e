#include "base/srgb.h"

#include <pthread.h>

static float table[256];

static void fill_table(void)
{
    for (int level = 0; level < 256; level++) {
        double encoded = level / 255.0;
        table[level] =
            (float)(encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4));
    }
}

const float *ew_srgb_table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    return table;
}
