// Tests in the manner of the vendor's CPU library. Those of Wrong have findings.
#include <gtest/gtest.h>

#include <fstream>

#ifdef __CCE_KT_TEST__
#include "tikicpulib.h"
#endif
#include "acl/acl.h"
#include "gather.cpp"

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling);

template <class T> struct Gm {
    uint8_t* bytes;
    explicit Gm(size_t count) : bytes((uint8_t*)AscendC::GmAlloc(count * sizeof(T))) {}
    ~Gm() { AscendC::GmFree(bytes); }
    T& operator[](size_t i) { return reinterpret_cast<T*>(bytes)[i]; }
};

struct Right : testing::Test {
    Gm<ScaleTiling> tiling{1};
    Gm<uint64_t> workspace{2 << 20};
    void SetUp() override { AscendC::SetKernelMode(KernelMode::AIV_MODE); }
};
using Wrong = Right;

TEST_F(Right, KeysChooseTheBranchOfADeclaredKernel) {
    Gm<float> x(64), y(64);
    ASSERT_EQ(system("python3 -c \"import array; array.array('f', range(64)).tofile(open('x.bin', 'wb'))\""), 0);
    std::ifstream("x.bin").read((char*)x.bytes, 256);
    tiling[0] = {16, 3};
    ICPU_SET_TILING_KEY(1);
    ICPU_RUN_KF(scale, 4, x.bytes, y.bytes, workspace.bytes, tiling.bytes);
    EXPECT_EQ(y[63], 189);
    y[5] = 100;
    ICPU_SET_TILING_KEY(10000000002);
    ICPU_RUN_KF(scale, 4, y.bytes, x.bytes, nullptr, tiling.bytes);
    EXPECT_EQ(x[63], -567);
    EXPECT_EQ(x[5], -300);
}

static void gather_by_1000(GM_ADDR sources, GM_ADDR y, GM_ADDR tiling) { gather<int, 1000>(sources, y, tiling); }

TEST_F(Right, EachWayToNameAnInstance) {
    Gm<int> first(1), second(1), y(2);
    Gm<int*> sources(2);
    first[0] = 1, second[0] = 2, sources[0] = &second[0], sources[1] = &first[0], tiling[0].each = 2;
    auto instance = gather<int, 1>;
    auto lambda = [](GM_ADDR sources, GM_ADDR y, GM_ADDR tiling) { ::gather<int, 10>(sources, y, tiling); };
    std::function<void(GM_ADDR, GM_ADDR, GM_ADDR)> held = gather<int, 100>;
    ICPU_RUN_KF(instance, 1, sources.bytes, y.bytes, tiling.bytes);
    ICPU_RUN_KF(lambda, 1, sources.bytes, y.bytes, tiling.bytes);
    ICPU_RUN_KF(held, 1, sources.bytes, y.bytes, tiling.bytes);
    ICPU_RUN_KF(gather_by_1000, 1, sources.bytes, y.bytes, tiling.bytes);
    ICPU_RUN_KF((gather<int, 10000>), 1, sources.bytes, y.bytes, tiling.bytes);
    EXPECT_EQ(y[0], 22222);
    EXPECT_EQ(y[1], 11111);
}

TEST_F(Right, SettingsReachEveryBlock) {
    ICPU_SET_TILING_KEY(77);
    AscendC::SetSysWorkspace(workspace.bytes);
    ICPU_RUN_KF([](GM_ADDR workspace) { tell(workspace); }, 3, workspace.bytes);
    EXPECT_EQ(workspace[16], 77u);
    EXPECT_EQ(workspace[17], 1u);
    EXPECT_EQ(workspace[24], 0u);
}

TEST_F(Right, ChildDies) {
    EXPECT_DEATH((workspace[0] = 5, abort()), "");
    EXPECT_EQ(workspace[0], 0u);
    ICPU_SET_TILING_KEY(6);
    ICPU_RUN_KF(tell, 1, workspace.bytes);
    EXPECT_EQ(workspace[0], 6u);
}

TEST_F(Wrong, KernelOverruns) {
    Gm<float> x(16), y(15);
    tiling[0] = {16, 1};
    ICPU_SET_TILING_KEY(1);
    ICPU_RUN_KF(scale, 1, x.bytes, y.bytes, workspace.bytes, tiling.bytes);
}

TEST_F(Wrong, HostOverruns) {
    tiling[1].each = 1;
}

TEST_F(Wrong, CubeCores) {
    AscendC::SetKernelMode(KernelMode::MIX_MODE);
    ICPU_RUN_KF(tell, 1, workspace.bytes);
}

TEST_F(Wrong, NoKey) {
    aclrtSetDevice(0);
    tell<<<1>>>(workspace.bytes);
}

TEST_F(Wrong, CopyOfTheRuntime) {
    aclrtSetDevice(0);
    aclrtMemset(workspace.bytes, 8, 1, 8);
}

TEST_F(Wrong, HostUsesFreedMemory) {
    auto* gone = (volatile int*)AscendC::GmAlloc(4);
    AscendC::GmFree((void*)gone);
    *gone = 1;
}
