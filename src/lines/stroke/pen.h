#include "lines/stroke/stroker.h"
