// Layers in the manner of operator libraries: 64-bit indices, one resident grid, coordinates recovered
// by division, and threads that own rows or chunks. Sizes and attributes follow (a, b, out, n).
#ifdef __OPENCL_VERSION__
typedef long int64_t;
#define fabsf fabs
#define fminf fmin
#define powf pow
#endif

#define THREAD ((int64_t)blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS ((int64_t)gridDim.x * blockDim.x)
#define GRID_STRIDE(i, count) for (int64_t i = THREAD; i < (count); i += THREADS)

// Rotary position embedding of [n tokens, heads, width]. b has a row of cosines and sines for each position.
__global__ void rotary(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n,
                       int64_t sequence, int64_t heads, int64_t width)
{
    int64_t pairs = width / 2;
    GRID_STRIDE(i, n * heads * pairs) {
        int64_t pair = i % pairs, row = i / pairs;
        int64_t position = row / heads % sequence;
        float c = b[position * width + pair], s = b[position * width + pairs + pair];
        int64_t at = row * width + pair;
        float first = a[at], second = a[at + pairs];
        out[at] = first * c - second * s;
        out[at + pairs] = second * c + first * s;
    }
}

// Each of n rows holds gates and then values, `hidden` of each.
__global__ void swiglu(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n, int64_t hidden)
{
    GRID_STRIDE(i, n * hidden) {
        int64_t row = i / hidden, col = i % hidden;
        float gate = a[row * 2 * hidden + col], value = a[row * 2 * hidden + hidden + col];
        out[i] = gate / (1.0f + expf(-gate)) * value;
    }
}

// Unfolds [n channels, height, width] to [n, window, window, out_height, out_width].
__global__ void im2col(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n,
                       int64_t height, int64_t width, int64_t window, int64_t stride, int64_t padding)
{
    int64_t out_height = (height + 2 * padding - window) / stride + 1;
    int64_t out_width = (width + 2 * padding - window) / stride + 1;
    GRID_STRIDE(i, n * out_height * out_width) {
        int64_t ox = i % out_width, oy = i / out_width % out_height, channel = i / (out_width * out_height);
        for (int64_t ky = 0; ky < window; ky++) {
            for (int64_t kx = 0; kx < window; kx++) {
                int64_t y = oy * stride - padding + ky, x = ox * stride - padding + kx;
                int64_t row = (channel * window + ky) * window + kx;
                bool inside = y >= 0 && y < height && x >= 0 && x < width;
                out[(row * out_height + oy) * out_width + ox] = inside ? a[(channel * height + y) * width + x] : 0.0f;
            }
        }
    }
}

// A depthwise convolution over the past of n = batch x channels sequences. b holds the taps and then the biases.
__global__ void causal_conv(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n,
                            int64_t channels, int64_t steps, int64_t taps, int64_t dilation)
{
    GRID_STRIDE(i, n * steps) {
        int64_t row = i / steps, step = i - row * steps, channel = row % channels;
        float sum = b[channels * taps + channel];
        for (int64_t k = 0; k < taps; k++) {
            int64_t source = step - (taps - 1 - k) * dilation;
            if (source >= 0) sum += b[channel * taps + k] * a[row * steps + source];
        }
        out[i] = sum;
    }
}

// Shifts [n, height, width, channels] cyclically along its two middle axes.
__global__ void roll(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n,
                     int64_t height, int64_t width, int64_t channels, int64_t shift_y, int64_t shift_x)
{
    GRID_STRIDE(i, n * height * width * channels) {
        int64_t channel = i % channels, rest = i / channels;
        int64_t x = rest % width;
        rest /= width;
        int64_t y = rest % height, image = rest / height;
        int64_t from_y = (y - shift_y + height) % height, from_x = (x - shift_x + width) % width;
        out[i] = a[((image * height + from_y) * width + from_x) * channels + channel];
    }
}

#define MAX_K 16

// The k greatest values of each of n rows, in falling order, and then their columns.
__global__ void top_k(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n, int64_t columns, int64_t k)
{
    GRID_STRIDE(row, n) {
        float values[MAX_K];
        int64_t places[MAX_K];
        for (int64_t j = 0; j < k; j++) {
            values[j] = -1e30f;
            places[j] = -1;
        }
        for (int64_t col = 0; col < columns; col++) {
            float value = a[row * columns + col];
            if (value <= values[k - 1]) continue;
            int64_t j = k - 1;
            for (; j > 0 && values[j - 1] < value; j--) {
                values[j] = values[j - 1];
                places[j] = places[j - 1];
            }
            values[j] = value;
            places[j] = col;
        }
        for (int64_t j = 0; j < k; j++) {
            out[row * k + j] = values[j];
            out[(n + row) * k + j] = (float)places[j];
        }
    }
}

// a and out hold n weights and then their two moments; b holds the gradients. A block owns a chunk.
__global__ void adam_step(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n, int64_t step)
{
    const float rate = 1e-2f, beta1 = 0.9f, beta2 = 0.999f, epsilon = 1e-8f;
    float correction1 = 1.0f - powf(beta1, (float)step), correction2 = 1.0f - powf(beta2, (float)step);
    int64_t count = n, chunk = (count + gridDim.x - 1) / gridDim.x;
    int64_t begin = blockIdx.x * chunk, end = begin + chunk < count ? begin + chunk : count;
    for (int64_t i = begin + threadIdx.x; i < end; i += blockDim.x) {
        float gradient = b[i];
        float mean = beta1 * a[count + i] + (1.0f - beta1) * gradient;
        float square = beta2 * a[2 * count + i] + (1.0f - beta2) * gradient * gradient;
        out[i] = a[i] - rate * (mean / correction1) / (sqrtf(square / correction2) + epsilon);
        out[count + i] = mean;
        out[2 * count + i] = square;
    }
}

// Labels [n, inner] become [n, classes, inner].
__global__ void one_hot(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n,
                        int64_t classes, int64_t inner)
{
    GRID_STRIDE(i, n * classes * inner) {
        int64_t outer = i / (classes * inner), category = i / inner % classes;
        int64_t label = (int64_t)(a[outer * inner + i % inner] * (float)classes);
        out[i] = label == category ? 1.0f : 0.0f;
    }
}

// Local response normalisation of [n, channels, pixels] across `window` channels.
__global__ void response_norm(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n,
                              int64_t channels, int64_t pixels, int64_t window)
{
    const float bias = 2.0f, alpha = 0.1f, beta = 0.75f;
    GRID_STRIDE(i, n * channels * pixels) {
        int64_t channel = i / pixels % channels;
        int64_t first = channel - window / 2, last = channel + (window - 1) / 2;
        if (first < 0) first = 0;
        if (last >= channels) last = channels - 1;
        float squares = 0.0f;
        for (int64_t c = first; c <= last; c++) {
            float value = a[i + (c - channel) * pixels];
            squares += value * value;
        }
        out[i] = a[i] * powf(bias + alpha * squares / (float)window, -beta);
    }
}

// The distance of each of n rows of a to each of `others` rows of b, in the norm p: 1, 2, or else the maximum.
__global__ void cdist(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n,
                      int64_t others, int64_t width, int64_t p)
{
    GRID_STRIDE(i, n * others) {
        __gm__ const float* x = a + i / others * width;
        __gm__ const float* y = b + i % others * width;
        float total = 0.0f;
        for (int64_t k = 0; k < width; k++) {
            float gap = fabsf(x[k] - y[k]);
            if (p == 1) total += gap;
            else if (p == 2) total += gap * gap;
            else total = fmaxf(total, gap);
        }
        out[i] = p == 2 ? sqrtf(total) : total;
    }
}

// The overlap of each of n boxes (x, y, width, height) of a with each of `others` of b, as a share of
// their union or of the first.
__global__ void box_iou(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n,
                        int64_t others, int64_t over_first)
{
    GRID_STRIDE(i, n * others) {
        __gm__ const float* p = a + i / others * 4;
        __gm__ const float* q = b + i % others * 4;
        float width = fmaxf(fminf(p[0] + p[2], q[0] + q[2]) - fmaxf(p[0], q[0]), 0.0f);
        float height = fmaxf(fminf(p[1] + p[3], q[1] + q[3]) - fmaxf(p[1], q[1]), 0.0f);
        float common = width * height, whole = p[2] * p[3];
        if (!over_first) whole += q[2] * q[3] - common;
        out[i] = common / fmaxf(whole, 1e-6f);
    }
}

// Each block's part of the loss over n predictions, as a sum or a mean. A thread owns a chunk.
__global__ void huber_loss(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n, int64_t take_mean)
{
    const float delta = 0.25f;
    __ubuf__ float parts[256];
    int64_t count = n, chunk = (count + THREADS - 1) / THREADS;
    int64_t begin = THREAD * chunk, end = begin + chunk < count ? begin + chunk : count;
    float sum = 0.0f;
    for (int64_t i = begin; i < end; i++) {
        float error = fabsf(a[i] - b[i]);
        sum += error < delta ? 0.5f * error * error : delta * (error - 0.5f * delta);
    }
    parts[threadIdx.x] = sum;
    asc_syncthreads();
    for (unsigned int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (threadIdx.x < stride) parts[threadIdx.x] += parts[threadIdx.x + stride];
        asc_syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = take_mean ? parts[0] / (float)count : parts[0];
}
