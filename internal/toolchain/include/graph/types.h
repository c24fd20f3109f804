// Of the graph engine, only the element types that tiling functions are given.
#include "../simtbox/hybrid/shapes.h"
