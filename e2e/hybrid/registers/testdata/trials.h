// The kernel that runs the trials of trials_test.go.
#include "c_api/asc_simd.h"
#include "kernel_operator.h"

using namespace AscendC;
using namespace AscendC::MicroAPI;

constexpr uint32_t kInputBytes = 1664, kOutputBytes = 1088, kGuardBytes = 32, kCountAt = 1632;

// Stores all of a register, some registers' lengths into the output.
template <class V> __simd_callee__ inline void keep(__ubuf__ uint8_t* out, const V& value, uint32_t place = 0) {
    StoreAlign((__ubuf__ typename V::ActualT*)(out + 256 * place), value, CreateMask<uint8_t>());
}

// The same for a mask, by masks' lengths.
__simd_callee__ inline void keep(__ubuf__ uint8_t* out, const MaskReg& mask, uint32_t place = 0) { StoreAlign(out + 32 * place, mask); }

template <class V> __simd_callee__ inline V loaded(__ubuf__ uint8_t* from) {
    V value;
    LoadAlign(value, (__ubuf__ typename V::ActualT*)from);
    return value;
}

__simt_vf__ inline void copy_words(const uint32_t* from, uint32_t* to, uint32_t count) {
    for (uint32_t i = threadIdx.x; i < count; i += blockDim.x) to[i] = from[i];
}

__simt_vf__ inline void copy_but(const uint8_t* from, uint8_t* to, const uint8_t* skipped) {
    for (uint32_t i = threadIdx.x; i < kInputBytes; i += blockDim.x)
        if (!skipped[i]) to[i] = from[i];
}

__aicore__ void start(uint32_t trial, __ubuf__ uint8_t* in, __ubuf__ uint8_t* out, uint32_t n);

__global__ __vector__ void try_all(__gm__ uint32_t* inputs, __gm__ uint8_t* unwritten, __gm__ uint32_t* outputs, uint32_t rounds) {
    __ubuf__ uint32_t in[kInputBytes / 4], out[kOutputBytes / 4];
    inputs += block_idx * (kInputBytes / 4);
    outputs += block_idx * (kOutputBytes / 4);
    asc_vf_call<copy_but>(dim3(32), (uint8_t*)inputs, (uint8_t*)in, unwritten + block_idx * kInputBytes);
    asc_vf_call<copy_words>(dim3(32), outputs, out, kOutputBytes / 4);

    const uint32_t control = block_idx % rounds % 4;
    SetCtrlSpr<59, 59>(control == 1);
    SetCtrlSpr<60, 60>(control != 2);
    SetCtrlSpr<48, 48>(control != 3);
    start(block_idx / rounds, (__ubuf__ uint8_t*)in, (__ubuf__ uint8_t*)out + kGuardBytes, inputs[kCountAt / 4]);
    // A function that has not yet run keeps the settings of its call.
    SetCtrlSpr<59, 60>(control);
    asc_vf_call<copy_words>(dim3(32), out, outputs, kOutputBytes / 4);
}
