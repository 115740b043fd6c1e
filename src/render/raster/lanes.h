#include "base/f32x8.h"
