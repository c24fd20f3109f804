// An operator for cube cores, which must not keep the others from being built and tested.
#include "kernel_operator.h"
#include "tensor_api/tensor.h"

__global__ __cube__ void product_kernel(GM_ADDR a) { AscendC::Te::Mmad(AscendC::Te::MakeTensor(a)); }

void launch_product(uint8_t* a, void* stream) { product_kernel<<<1, nullptr, stream>>>(a); }
