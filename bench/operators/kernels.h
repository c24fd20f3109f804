// More kernels in the manner of operator libraries, with extents that are no multiples of a group's width.
#ifdef __OPENCL_VERSION__
typedef long int64_t;
typedef ulong uint64_t;
typedef uint uint32_t;
#endif

#define EACH(i, count) \
    for (int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x; i < (count); i += (int64_t)gridDim.x * blockDim.x)

// Each thread takes one contiguous share of the elements.
#define SHARE(begin, end, count)                                             \
    int64_t threads = (int64_t)gridDim.x * blockDim.x;                       \
    int64_t thread = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;         \
    int64_t share = ((count) + threads - 1) / threads, begin = thread * share; \
    int64_t end = begin + share < (count) ? begin + share : (count)

__global__ void axpy_share(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    SHARE(begin, end, n);
    for (int64_t i = begin; i < end; i++) out[i] = 1.5f * a[i] + b[i];
}

__global__ void norm_share(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    SHARE(begin, end, n);
    float sum = 0.0f;
    for (int64_t i = begin; i < end; i++) sum += a[i] * a[i];
    out[thread] = sqrtf(sum);
}

__global__ void softmax_rows(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int64_t cols = n / 4;
    EACH(row, 4 * n) {
        __gm__ const float* x = a + row * cols;
        __gm__ float* y = out + row * cols;
        float most = x[0], sum = 0.0f;
        for (int64_t j = 1; j < cols; j++) most = fmaxf(most, x[j]);
        for (int64_t j = 0; j < cols; j++) {
            y[j] = expf(x[j] - most);
            sum += y[j];
        }
        for (int64_t j = 0; j < cols; j++) y[j] /= sum;
    }
}

__global__ void norm_rows(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    EACH(row, n) {
        float mean = 0.0f, spread = 0.0f;
        for (int64_t j = 0; j < n; j++) mean += a[row * n + j];
        mean /= n;
        for (int64_t j = 0; j < n; j++) spread += (a[row * n + j] - mean) * (a[row * n + j] - mean);
        float scale = 1.0f / sqrtf(spread / n + 1e-5f);
        for (int64_t j = 0; j < n; j++) out[row * n + j] = (a[row * n + j] - mean) * scale * b[j] + b[n + j];
    }
}

__global__ void argmax_rows(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int64_t cols = n / 8;
    EACH(row, 8 * n) {
        int64_t best = 0;
        float most = a[row * cols];
        for (int64_t j = 1; j < cols; j++) {
            if (a[row * cols + j] > most) {
                most = a[row * cols + j];
                best = j;
            }
        }
        out[row] = (float)best;
    }
}

__global__ void cumsum_rows(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    EACH(row, n) {
        float sum = 0.0f;
        for (int64_t j = 0; j < n; j++) {
            sum += a[row * n + j];
            out[row * n + j] = sum;
        }
    }
}

// A lower triangular matrix times a vector.
__global__ void trmv(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    uint32_t size = n;
    for (uint32_t row = blockIdx.x * blockDim.x + threadIdx.x; row < size; row += gridDim.x * blockDim.x) {
        float sum = 0.0f;
        for (uint32_t col = 0; col <= row; col++) sum += a[(uint64_t)row * size + col] * b[col];
        out[row] = sum;
    }
}

// A symmetric update of rank one, on the upper triangle.
__global__ void syr(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    EACH(row, n) {
        for (int64_t col = row; col < n; col++) out[row * n + col] = a[row * n + col] + 0.5f * b[row] * b[col];
    }
}

__global__ void sum_middle(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int64_t outer = n / 10, middle = 40, inner = n / 4;
    EACH(i, outer * inner) {
        int64_t o = i / inner, j = i % inner;
        float sum = 0.0f;
        for (int64_t k = 0; k < middle; k++) sum += a[(o * middle + k) * inner + j];
        out[i] = sum;
    }
}

__global__ void pad_reflect(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int64_t padded = n / 8, side = padded - 6;
    EACH(i, 64 * padded * padded) {
        int64_t x = i % padded - 3, y = i / padded % padded - 3, plane = i / (padded * padded);
        if (x < 0) x = -x;
        if (x >= side) x = 2 * (side - 1) - x;
        if (y < 0) y = -y;
        if (y >= side) y = 2 * (side - 1) - y;
        out[i] = a[(plane * side + y) * side + x];
    }
}

__global__ void concat(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int64_t left = n / 3, right = n - left;
    EACH(i, (int64_t)n * n) {
        int64_t row = i / n, col = i - row * n;
        if (col < left) out[i] = a[row * left + col];
        else out[i] = b[row * right + col - left];
    }
}

__global__ void max_pool(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int64_t side = n / 16, pooled = (side + 1) / 2;
    EACH(i, 256 * pooled * pooled) {
        int64_t x = i % pooled, y = i / pooled % pooled, plane = i / pooled / pooled;
        float most = -1e30f;
        for (int64_t dy = 0; dy < 3; dy++) {
            int64_t v = 2 * y - 1 + dy;
            if (v < 0 || v >= side) continue;
            for (int64_t dx = 0; dx < 3; dx++) {
                int64_t u = 2 * x - 1 + dx;
                if (u >= 0 && u < side) most = fmaxf(most, a[(plane * side + v) * side + u]);
            }
        }
        out[i] = most;
    }
}

__global__ void bilinear(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int64_t side = 2 * n / 5;
    float scale = (float)(side - 1) / (float)(n - 1);
    EACH(i, (int64_t)n * n) {
        int64_t y = i / n, x = i % n;
        float v = y * scale, u = x * scale;
        int64_t top = (int64_t)v, left = (int64_t)u;
        int64_t bottom = top + 1 < side ? top + 1 : top, right = left + 1 < side ? left + 1 : left;
        float fv = v - top, fu = u - left;
        out[i] = (1.0f - fv) * ((1.0f - fu) * a[top * side + left] + fu * a[top * side + right]) +
                 fv * ((1.0f - fu) * a[bottom * side + left] + fu * a[bottom * side + right]);
    }
}

// From channels first to channels last, by a loop over the axes.
__global__ void permute(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int64_t side = n / 20, shape[4] = {16, side, side, 25}, strides[4] = {25 * side * side, side, 1, side * side};
    EACH(i, 400 * side * side) {
        int64_t rest = i, from = 0;
        for (int axis = 3; axis >= 0; axis--) {
            from += rest % shape[axis] * strides[axis];
            rest /= shape[axis];
        }
        out[i] = a[from];
    }
}

__global__ void take_along(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    EACH(i, (int64_t)n * n) {
        int64_t row = i / n, index = (int64_t)(b[i] * (float)(2 * n - 1)) - n;
        if (index < 0) index += n;
        out[i] = a[row * n + index];
    }
}

// Divides as Simt::UintDiv does, with a magic number and a shift.
__global__ void tile_magic(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    uint32_t width = n, count = width * width, shift = 0;
    while ((1u << shift) < width) shift++;
    uint32_t magic = (uint32_t)((((uint64_t)1 << shift) - width << 32) / width + 1);
    for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        uint32_t row = ((uint32_t)((uint64_t)i * magic >> 32) + i) >> shift, col = i - row * width;
        out[i] = a[row / 4 * width + col] * b[row];
    }
}

// Philox gives each thread four random words at a time.
__global__ void dropout(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    EACH(i, n / 4) {
        uint32_t c[4] = {(uint32_t)i, (uint32_t)(i >> 32), 0, 0}, k0 = n, k1 = 7;
        for (int round = 0; round < 10; round++) {
            uint64_t p = (uint64_t)0xD2511F53u * c[0], q = (uint64_t)0xCD9E8D57u * c[2];
            c[0] = (uint32_t)(q >> 32) ^ c[1] ^ k0;
            c[2] = (uint32_t)(p >> 32) ^ c[3] ^ k1;
            c[1] = (uint32_t)q;
            c[3] = (uint32_t)p;
            k0 += 0x9E3779B9u;
            k1 += 0xBB67AE85u;
        }
        for (int j = 0; j < 4; j++) out[4 * i + j] = c[j] > 0x40000000u ? a[4 * i + j] / 0.75f : 0.0f;
    }
}

__global__ void leaky_relu(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float v = a[i] - 0.5f;
    if (v > 0.0f) out[i] = v;
    else out[i] = 0.1f * v;
}
