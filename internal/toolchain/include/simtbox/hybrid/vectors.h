// The operations on tensors that the vector pipe runs.
#pragma once
