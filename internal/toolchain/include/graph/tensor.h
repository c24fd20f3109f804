// Of the graph engine, only the shapes that tiling functions are given.
#include "../simtbox/hybrid/shapes.h"
