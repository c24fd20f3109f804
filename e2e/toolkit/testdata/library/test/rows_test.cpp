#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "rows.h"

// Each suite starts and ends the runtime.
class OnDevice : public testing::Test {
protected:
    static void SetUpTestSuite() {
        ASSERT_EQ(aclInit(nullptr), ACL_SUCCESS);
        ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
        ASSERT_EQ(aclrtCreateStream(&stream), ACL_SUCCESS);
    }
    static void TearDownTestSuite() {
        aclrtDestroyStream(stream);
        aclrtResetDevice(0);
        aclFinalize();
    }
    void TearDown() override {
        for (void* buffer : buffers) aclrtFree(buffer);
    }

    float* upload(const std::vector<float>& values) {
        const size_t size = values.size() * sizeof(float);
        aclrtMalloc(&buffers.emplace_back(), size, ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(buffers.back(), size, values.data(), size, ACL_MEMCPY_HOST_TO_DEVICE);
        return static_cast<float*>(buffers.back());
    }
    static std::vector<float> download(const float* device, size_t count) {
        std::vector<float> values(count);
        EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
        aclrtMemcpy(values.data(), count * sizeof(float), device, count * sizeof(float), ACL_MEMCPY_DEVICE_TO_HOST);
        return values;
    }

    static inline aclrtStream stream;
    std::vector<void*> buffers;
};

using Scale = OnDevice;

TEST_F(Scale, TakesTheFactorFromEitherSide) {
    float *matrix = upload({1, 2, 9, 3, 4, 9}), two = 2;
    EXPECT_EQ(rowsScale(stream, matrix, ACL_FLOAT, 2, 2, 3, &two), ROWS_SUCCESS);
    EXPECT_EQ(rowsScale(stream, matrix, ACL_FLOAT, 2, 2, 3, upload({5})), ROWS_SUCCESS);
    EXPECT_EQ(download(matrix, 6), (std::vector<float>{10, 20, 9, 30, 40, 9}));
}

TEST_F(Scale, RefusesOtherTypes) { EXPECT_EQ(rowsScale(stream, nullptr, ACL_INT64, 1, 1, 1, nullptr), ROWS_INVALID_VALUE); }

// Only check can see that this one is wrong.
TEST_F(Scale, DISABLED_RowTooMany) {
    float *matrix = upload({1, 2}), two = 2;
    rowsScale(stream, matrix, ACL_FLOAT, 2, 2, 2, &two);
    EXPECT_EQ(download(matrix, 2), (std::vector<float>{2, 4}));
}

class Sum : public OnDevice, public testing::WithParamInterface<std::tuple<int, int>> {};

TEST_P(Sum, OfEachRow) {
    const auto [rows, columns] = GetParam();
    const int pitch = columns + 3;
    std::vector<float> values(rows * pitch), sums(rows);
    for (size_t i = 0; i < values.size(); ++i) values[i] = i % 13;
    float* result = upload(sums);
    ASSERT_EQ(rowsSum(stream, upload(values), rows, columns, pitch, result), ROWS_SUCCESS);
    for (int row = 0; row < rows; ++row) sums[row] = std::accumulate(&values[row * pitch], &values[row * pitch + columns], 0.0f);
    EXPECT_EQ(download(result, rows), sums);
}

INSTANTIATE_TEST_SUITE_P(Shapes, Sum, testing::Combine(testing::Values(1, 200), testing::Values(1, 70, 1000)));
