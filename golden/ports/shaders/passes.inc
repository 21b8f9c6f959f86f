#include "ripples.inc"
#include "surface.inc"
#include "trails.inc"
#include "waterfall.inc"
