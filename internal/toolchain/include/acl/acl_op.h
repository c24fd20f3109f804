// Programs include this for the base types. simtbox has no models and no built-in operators.
#pragma once

#include "acl_rt.h"
