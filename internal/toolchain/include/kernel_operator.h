// The library of hybrid kernels.
#pragma once
#pragma clang system_header

#include "simtbox/hybrid/language.h"

#include "simtbox/hybrid/tensors.h"

#include "simtbox/hybrid/vectors.h"

#include "simtbox/hybrid/registers.h"

#include "simtbox/hybrid/older_simt.h"
