#pragma once

#include "acl/acl.h"

enum rowsStatus { ROWS_SUCCESS, ROWS_INVALID_VALUE };

// Each takes a matrix of `rows` rows that are `pitch` floats apart, of which the first `columns` count.
extern "C" {
// The factor may lie on either side.
rowsStatus rowsScale(aclrtStream stream, float* matrix, aclDataType type, int rows, int columns, int pitch, const float* factor);
rowsStatus rowsSum(aclrtStream stream, const float* matrix, int rows, int columns, int pitch, float* sums);
}
