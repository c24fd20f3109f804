// Kernels that were picked because native code has the advantage: its vectors are wide, its
// stores can be masked, and its scalar accesses need no bounds check.
#ifdef __OPENCL_VERSION__
typedef long int64_t;
typedef uint uint32_t;
typedef uchar uint8_t;
typedef char int8_t;
#endif

#define INDEX ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define EACH(i, count) for (int64_t i = INDEX; i < (count); i += (int64_t)gridDim.x * blockDim.x)

__global__ void int8_gemm(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    __gm__ const int8_t *x = (__gm__ const int8_t*)a, *y = (__gm__ const int8_t*)b;
    EACH(i, (int64_t)n * n) {
        int64_t row = i / n, col = i % n;
        int sum = 0;
        for (int64_t k = 0; k < n; k++) sum += x[row * n + k] * y[col * n + k];
        out[i] = (float)sum;
    }
}

__global__ void hamming(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    __gm__ const uint32_t *x = (__gm__ const uint32_t*)a, *y = (__gm__ const uint32_t*)b;
    int i = INDEX, distance = 0;
    for (int k = 0; k < 32; k++) {
        uint32_t bits = x[i / n * 32 + k] ^ y[i % n * 32 + k];
        bits -= bits >> 1 & 0x55555555;
        bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
        distance += ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
    }
    out[i] = (float)distance;
}

__global__ void byte_sums(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    __gm__ const uint8_t* bytes = (__gm__ const uint8_t*)a;
    EACH(row, n) {
        int sum = 0;
        for (int col = 0; col < 4000; col++) sum += bytes[row * 4000 + col];
        out[row] = (float)sum;
    }
}

__global__ void int_maxima(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    EACH(row, n) {
        __gm__ const int* values = (__gm__ const int*)a + row * 1000;
        int most = values[0];
        for (int64_t col = 1; col < 1000; col++) most = values[col] > most ? values[col] : most;
        out[row] = (float)(most & 255);
    }
}

__global__ void any_above(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    EACH(row, n) {
        int found = 0;
        for (int64_t col = 0; col < 1000; col++)
            if (a[row * 1000 + col] > 0.9995f) found = 1;
        out[row] = (float)found;
    }
}

__global__ void own_bins(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    EACH(row, n) {
        int bins[32] = {0};
        for (int col = 0; col < 500; col++) bins[(int)(a[row * 500 + col] * 32.0f)]++;
        for (int k = 0; k < 32; k++) out[row * 32 + k] = (float)bins[k];
    }
}

// The 16th least element of each row.
__global__ void heap_select(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    EACH(row, n) {
        float heap[16];
        for (int k = 0; k < 16; k++) heap[k] = 2.0f;
        for (int col = 0; col < 512; col++) {
            float value = a[row * 512 + col];
            if (value >= heap[0]) continue;
            int at = 0;
            for (int child = 1; child < 16; child = 2 * at + 1) {
                if (child + 1 < 16 && heap[child + 1] > heap[child]) child++;
                if (heap[child] <= value) break;
                heap[at] = heap[child];
                at = child;
            }
            heap[at] = value;
        }
        out[row] = heap[0];
    }
}

__global__ void primes(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int number = 2 * INDEX + 3, divisor = 3;
    while (divisor * divisor <= number && number % divisor != 0) divisor += 2;
    out[INDEX] = (float)(divisor * divisor > number);
}

__global__ void rank_sort(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int i = INDEX, rank = 0;
    float own = a[i];
    for (int j = 0; j < n; j++) rank += a[j] < own || (a[j] == own && j < i);
    out[rank] = own;
}

__global__ void red_black(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y, at = y * n + x;
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1 || (x + y) % 2) return;
    out[at] = 0.25f * (a[at - 1] + a[at + 1] + a[at - n] + a[at + n]);
}

__global__ void few_columns(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    EACH(col, 8)
        for (int64_t row = 0; row < n; row++) out[row * 8 + col] = 2.0f * a[row * 8 + col];
}
