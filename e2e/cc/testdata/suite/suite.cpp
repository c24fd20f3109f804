// A test program that knows nothing of simtbox.
#include <dlfcn.h>

#include <csignal>
#include <cstdlib>

extern "C" __attribute__((weak)) void perform(char what, int value);

static void run(char what, int value = 0) {
    (perform ? perform : reinterpret_cast<decltype(&perform)>(dlsym(dlopen("./libkernels.so", RTLD_NOW), "perform")))(what, value);
}

// This outlives GoogleTest.
static struct Last {
    ~Last() { run('f'); }
} last;

#include <gtest/gtest.h>

TEST(Kernels, Fit) { run('f'); }
TEST(Kernels, ReadUnsetMemory) { run('b'); }
TEST(Kernels, Leak) { run('l'); }
TEST(Kernels, DivideWithoutWaiting) { run('d', 0); }
TEST(Kernels, Wait) { run('w'); }

struct Offsets : testing::TestWithParam<int> {};
TEST_P(Offsets, OfAKernelThatFillsABuffer) { run('f', GetParam()); }
INSTANTIATE_TEST_SUITE_P(Small, Offsets, testing::Values(0, 1, 2), [](const auto& info) { return "by" + std::to_string(info.param); });

TEST(Crash, Aborts) {
    EXPECT_EXIT((run('f'), abort()), testing::KilledBySignal(SIGABRT), "");
}

// GoogleTest holds its lock while it tells of a result.
struct Listener : testing::EmptyTestEventListener {
    void OnTestPartResult(const testing::TestPartResult&) override { run('f'); }
};

TEST(Kernels, Succeed) {
    testing::UnitTest::GetInstance()->listeners().Append(new Listener);
    SUCCEED();
}

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
