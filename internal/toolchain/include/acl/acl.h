// The host's interface to the device.
#pragma once

#include "acl_rt.h"
