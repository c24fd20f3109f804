#pragma once

#include <cstddef>

// Multiplies the values on the device, with one thread more than there are values if overrun is set.
extern "C" int scale(float* values, size_t count, bool overrun);
