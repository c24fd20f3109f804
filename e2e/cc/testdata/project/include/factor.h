#pragma once

#define FACTOR 3

__aicore__ float times_factor(float value);
