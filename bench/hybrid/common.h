// What the hybrid benchmarks share. Each is built twice: with -DPURE as a pure SIMT kernel, and without in the three
// hybrid styles. It prints "name milliseconds checksum" for each, and the checksums agree but for rounding.
#pragma once
#include "acl/acl.h"
#ifndef PURE
#include "kernel_operator.h"
#endif
#include "simt_api/asc_simt.h"

#include "../harness.h"

constexpr uint32_t kCores = 64, kThreads = 512, kTile = 4096, kShare = 16 * kTile, kCount = kCores * kShare;
constexpr uint32_t kTileBytes = kTile * sizeof(float), kLanes = 64;

#ifndef PURE
using namespace AscendC;

// Takes a core's share of x through the UB a tile at a time. Of each, Step makes kResults elements.
template <class Step, class Result, uint32_t kResults> __global__ __vector__ void tiles(__gm__ float* x, __gm__ Result* z) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> xs;
    TQue<TPosition::VECOUT, 1> zs;
    TBuf<TPosition::VECCALC> scratch;
    pipe.InitBuffer(xs, 2, kTileBytes);
    pipe.InitBuffer(zs, 2, kTileBytes);
    pipe.InitBuffer(scratch, kTileBytes);
    GlobalTensor<float> gx;
    GlobalTensor<Result> gz;
    gx.SetGlobalBuffer(x + GetBlockIdx() * kShare);
    gz.SetGlobalBuffer(z + GetBlockIdx() * (kShare / kTile) * kResults);

    for (uint32_t tile = 0; tile < kShare / kTile; ++tile) {
        LocalTensor<float> in = xs.AllocTensor<float>();
        DataCopy(in, gx[tile * kTile], kTile);
        xs.EnQue(in);

        in = xs.DeQue<float>();
        LocalTensor<Result> out = zs.AllocTensor<Result>();
        Step::run(out, in, scratch.Get<float>());
        zs.EnQue(out);
        xs.FreeTensor(in);

        out = zs.DeQue<Result>();
        DataCopy(gz[tile * kResults], out, kResults);
        zs.FreeTensor(out);
    }
}

template <auto Function> struct InRegisters {
    template <class Result> static __aicore__ void run(LocalTensor<Result> out, LocalTensor<float> in, LocalTensor<float>) {
        asc_vf_call<Function>((__ubuf__ Result*)out.GetPhyAddr(), (__ubuf__ float*)in.GetPhyAddr());
    }
};
#endif

template <class T> T* upload(const std::vector<T>& host) {
    void* device = nullptr;
    const size_t bytes = host.size() * sizeof(T);
    if (aclrtMalloc(&device, bytes, ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS) std::exit(1);
    aclrtMemcpy(device, bytes, host.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    return static_cast<T*>(device);
}

// The launch takes two inputs of kCount floats, and room for its results.
template <class Result = float, class Launch> void measure(const char* name, uint32_t results, Launch launch) {
    std::vector<Result> result(results);
    float *x = upload(noise(kCount, 1)), *y = upload(noise(kCount, 2));
    Result* z = upload(result);
    const double ms = best_ms(15, [&] {
        launch(x, y, z);
        if (aclrtSynchronizeDevice() != ACL_SUCCESS) std::exit(1);
    });
    aclrtMemcpy(result.data(), results * sizeof(Result), z, results * sizeof(Result), ACL_MEMCPY_DEVICE_TO_HOST);
    report(name, ms, std::vector<float>(result.begin(), result.end()));
    for (void* buffer : {(void*)x, (void*)y, (void*)z}) aclrtFree(buffer);
}

void measure_all();

int main() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    measure_all();
    aclrtResetDevice(0);
    aclFinalize();
}
