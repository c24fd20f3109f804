// Ordinary kernels, each as the work for one item i of n, in rows of w. Each has two wordings with
// the same result, and is written for any type I of index. spellings.asc adds the frame around it.
#pragma once

#define KERNEL(name, items_per_element)                                                                  \
    struct name {                                                                                        \
        static constexpr const char* title = #name;                                                      \
        static constexpr double share = items_per_element;                                               \
        template <bool Reworded, class I>                                                                \
        static __aicore__ void item(const float* a, const float* b, float* out, I i, I n, I w);          \
    };                                                                                                   \
    static const bool name##_listed = list<name>();                                                      \
    template <bool Reworded, class I>                                                                    \
    __aicore__ void name::item(const float* a, const float* b, float* out, I i, I n, I w)

KERNEL(add, 1) {
    if constexpr (Reworded) a += i, b += i, out += i, *out = *a + *b;
    else out[i] = a[i] + b[i];
}

KERNEL(leaky_relu, 1) {
    float v = a[i] - 0.5f;
    if constexpr (Reworded) out[i] = v > 0 ? v : 0.1f * v;
    else if (v > 0) out[i] = v;
    else out[i] = 0.1f * v;
}

KERNEL(clip, 1) {
    if constexpr (Reworded) out[i] = fminf(fmaxf(a[i], 0.25f), 0.75f);
    else if (a[i] < 0.25f) out[i] = 0.25f;
    else if (a[i] > 0.75f) out[i] = 0.75f;
    else out[i] = a[i];
}

KERNEL(where, 1) {
    if constexpr (Reworded) {
        float x = a[i], y = b[i];
        out[i] = x < 0.5f ? y : x;
    } else {
        out[i] = a[i] < 0.5f ? b[i] : a[i];
    }
}

KERNEL(masked_fill, 1) {
    if constexpr (Reworded) out[i] = a[i] < 0.5f ? 1.0f : out[i];
    else if (a[i] < 0.5f) out[i] = 1.0f;
}

KERNEL(polynomial, 1) {
    const float x = a[i], c[4] = {0.5f, -1.25f, 2.0f, 0.75f};
    float y = c[0];
    if constexpr (Reworded) y = ((y * x + c[1]) * x + c[2]) * x + c[3];
    else for (I k = 1; k < 4; k++) y = y * x + c[k];
    out[i] = y;
}

KERNEL(softplus, 1) {
    float x = a[i] * 30;
    if constexpr (Reworded) out[i] = x > 20 ? x : logf(1 + expf(x));
    else if (x > 20) out[i] = x;
    else out[i] = logf(1 + expf(x));
}

KERNEL(add_bias, 1) {
    if constexpr (Reworded) out[i] = a[i] + b[i - i / w * w];
    else out[i] = a[i] + b[i % w];
}

KERNEL(scale_rows, 1) {
    if constexpr (Reworded) *(out + i) = *(a + i) * *(b + i / w);
    else out[i] = a[i] * b[i / w];
}

KERNEL(transpose, 1) {
    I row = i / w, column = i % w;
    if constexpr (Reworded) out[i] = (a + column * (n / w))[row];
    else out[i] = a[column * (n / w) + row];
}

KERNEL(reverse, 1) {
    if constexpr (Reworded) out[i] = *(a + n - 1 - i);
    else out[i] = a[n - 1 - i];
}

KERNEL(stencil, 1) {
    if constexpr (Reworded) {
        out[i] = (i > 0 ? a[i - 1] : 0) + a[i] + (i + 1 < n ? a[i + 1] : 0);
    } else {
        float sum = a[i];
        if (i > 0) sum = a[i - 1] + sum;
        if (i + 1 < n) sum += a[i + 1];
        out[i] = sum;
    }
}

KERNEL(laplace, 1) {
    I x = i % w;
    if constexpr (Reworded) {
        if (x == 0 || x == w - 1 || i < w || i >= n - w) return;
        const float* p = a + i;
        out[i] = *(p - 1) + p[1] + *(p - w) + p[w] - 4 * *p;
    } else if (x > 0 && x < w - 1 && i >= w && i < n - w) {
        out[i] = a[i - 1] + a[i + 1] + a[i - w] + a[i + w] - 4 * a[i];
    }
}

KERNEL(filter, 0.5) {
    float sum = 0;
    if constexpr (Reworded) for (const float *p = a + i, *tap = b; tap != b + w / 100; p++, tap++) sum += *p * *tap;
    else for (I k = 0; k < w / 100; k++) sum += a[i + k] * b[k];
    out[i] = sum;
}

KERNEL(column_sums, 0.125) {
    float sum = 0;
    if constexpr (Reworded) for (const float* p = a + i; p < a + n * (w / 125); p += n) sum += *p;
    else for (I k = 0; k < w / 125; k++) sum += a[k * n + i];
    out[i] = sum;
}

KERNEL(row_maxima, 0.03125) {
    const I length = w / 32;
    float most = 0;
    if constexpr (Reworded) for (const float* p = a + i * length; p < a + (i + 1) * length; p++) most = *p > most ? *p : most;
    else for (I k = 0; k < length; k++) if (a[i * length + k] > most) most = a[i * length + k];
    out[i] = most;
}

KERNEL(complex_product, 0.5) {
    if constexpr (Reworded) {
        float2 x = ((const float2*)a)[i], y = ((const float2*)b)[i];
        ((float2*)out)[i] = {x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x};
    } else {
        float xr = a[2 * i], xi = a[2 * i + 1], yr = b[2 * i], yi = b[2 * i + 1];
        out[2 * i] = xr * yr - xi * yi;
        out[2 * i + 1] = xr * yi + xi * yr;
    }
}

KERNEL(lookup, 1) {
    I at = (int)(a[i] * 2000);
    if constexpr (Reworded) out[i] = b[at < w ? at : w - 1];
    else if (at < w) out[i] = b[at];
    else out[i] = b[w - 1];
}

KERNEL(bisect, 0.125) {
    I low = 0, high = w;
    while (low < high) {
        I middle = (low + high) / 2;
        bool below = b[middle] < a[i];
        if constexpr (Reworded) low = below ? middle + 1 : low, high = below ? high : middle;
        else if (below) low = middle + 1;
        else high = middle;
    }
    out[i] = low;
}

KERNEL(escape_time, 0.125) {
    float c = a[i] * 2.5f - 2.125f, z = 0;
    int round = 0;
    if constexpr (Reworded) while (round < w / 32 && z * z <= 4) z = z * z + c, round++;
    else for (; round < w / 32; round++) { if (z * z > 4) break; z = z * z + c; }
    out[i] = round;
}

KERNEL(quantise, 1) {
    int level = (int)rintf(a[i] * 400 - 200);
    if constexpr (Reworded) level = level < -128 ? -128 : level > 127 ? 127 : level;
    else level = min(max(level, -128), 127);
    ((int8_t*)out)[i] = level;
}

KERNEL(half_axpy, 1) {
    const half x = a[i], y = b[i], scale = 0.75f;
    if constexpr (Reworded) ((half*)out)[i] = __hadd(__hmul(scale, x), y);
    else ((half*)out)[i] = scale * x + y;
}

KERNEL(histogram, 0.25) {
    int bin = (int)(a[i] * 300);
    if constexpr (Reworded) asc_atomic_add((int*)out + 64 * (bin < 256 ? bin : 255), 1);
    else if (bin < 256) asc_atomic_add(&((int*)out)[64 * bin], 1);
    else asc_atomic_add(&((int*)out)[64 * 255], 1);
}

// In the rest, threads work together. Every block is full, so all come to each barrier.

KERNEL(warp_sums, 1) {
    float sum = a[i];
    if constexpr (Reworded) for (int step = 16; step > 0; step /= 2) sum += asc_shfl_xor(sum, step, 32);
    else for (int step = 16; step > 0; step >>= 1) sum += asc_shfl_down(sum, step, 32);
    if (threadIdx.x % 32 == 0) out[i / 32] = sum;
}

KERNEL(swap_neighbours, 1) {
    __ubuf__ float tile[2048];
    tile[threadIdx.x] = a[i];
    asc_syncthreads();
    if constexpr (Reworded) out[i] = *(tile + (threadIdx.x ^ 16));
    else out[i] = tile[threadIdx.x % 32 < 16 ? threadIdx.x + 16 : threadIdx.x - 16];
    asc_syncthreads();
}

KERNEL(block_count, 1) {
    __ubuf__ int counts[2048];
    const I t = threadIdx.x;
    counts[t] = a[i] < 0.5f;
    for (I half = blockDim.x / 2; half > 0; half /= 2) {
        asc_syncthreads();
        if constexpr (Reworded) { if (t >= half) continue; (counts + t)[0] += (counts + t)[half]; }
        else if (t < half) counts[t] += counts[t + half];
    }
    if (t == 0) asc_atomic_add((int*)out + i / 2048 * 16, counts[0]);
    asc_syncthreads();
}
