// Kernels as they come in GPU courses and applications. Plain C; every kernel takes (a, b, out, n).
#ifdef __OPENCL_VERSION__
#define cosf cos
#define sinf sin
#define fminf fmin
#endif

#define PI 3.14159265f
#define TILE 16

// The size of the gradient, from a tile with a border of one pixel. The image's edge repeats.
__global__ void sobel_edges(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    __ubuf__ float tile[TILE + 2][TILE + 2];
    int tx = threadIdx.x, ty = threadIdx.y;
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    for (int row = ty; row < TILE + 2; row += TILE) {
        for (int col = tx; col < TILE + 2; col += TILE) {
            int y = top + row - 1, x = left + col - 1;
            y = y < 0 ? 0 : y >= n ? n - 1 : y;
            x = x < 0 ? 0 : x >= n ? n - 1 : x;
            tile[row][col] = a[y * n + x];
        }
    }
    asc_syncthreads();
    if (left + tx >= n || top + ty >= n) return;
    float across = tile[ty][tx + 2] + 2.0f * tile[ty + 1][tx + 2] + tile[ty + 2][tx + 2]
                 - tile[ty][tx] - 2.0f * tile[ty + 1][tx] - tile[ty + 2][tx];
    float down = tile[ty + 2][tx] + 2.0f * tile[ty + 2][tx + 1] + tile[ty + 2][tx + 2]
               - tile[ty][tx] - 2.0f * tile[ty][tx + 1] - tile[ty][tx + 2];
    out[(top + ty) * n + left + tx] = sqrtf(across * across + down * down);
}

// Smooths over 5 x 5 pixels, with less weight for those that are far away or differ in brightness.
__global__ void bilateral(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    const float space_sigma = 1.5f, range_sigma = 0.2f;
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) return;
    float centre = a[y * n + x], sum = 0.0f, weights = 0.0f;
    for (int dy = -2; dy <= 2; dy++) {
        for (int dx = -2; dx <= 2; dx++) {
            int row = y + dy, col = x + dx;
            if (row >= 0 && row < n && col >= 0 && col < n) {
                float value = a[row * n + col], step = value - centre;
                float weight = expf(-(dx * dx + dy * dy) / (2.0f * space_sigma * space_sigma)
                                    - step * step / (2.0f * range_sigma * range_sigma));
                sum += weight * value;
                weights += weight;
            }
        }
    }
    out[y * n + x] = sum / weights;
}

#define FFT_BITS 9
#define FFT_SIZE (1 << FFT_BITS)

// The power spectrum of each frame of the signal a + ib, by radix 2, a thread for each butterfly.
__global__ void fft_power(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    __ubuf__ float re[FFT_SIZE];
    __ubuf__ float im[FFT_SIZE];
    int tid = threadIdx.x, frame = blockIdx.x * FFT_SIZE;
    for (int i = tid; i < FFT_SIZE; i += blockDim.x) {
        int reversed = 0;
        for (int bit = 0; bit < FFT_BITS; bit++) reversed = (reversed << 1) | ((i >> bit) & 1);
        re[reversed] = a[frame + i] - 0.5f;
        im[reversed] = b[frame + i] - 0.5f;
    }
    asc_syncthreads();
    for (int span = 1; span < FFT_SIZE; span *= 2) {
        int k = tid & (span - 1);
        int even = 2 * (tid - k) + k, odd = even + span;
        float angle = -PI * k / span;
        float c = cosf(angle), s = sinf(angle);
        float turned_re = c * re[odd] - s * im[odd], turned_im = c * im[odd] + s * re[odd];
        re[odd] = re[even] - turned_re;
        im[odd] = im[even] - turned_im;
        re[even] += turned_re;
        im[even] += turned_im;
        asc_syncthreads();
    }
    for (int i = tid; i < FFT_SIZE; i += blockDim.x) out[frame + i] = re[i] * re[i] + im[i] * im[i];
}

// One generation on a torus. A cell lives where a is below 0.35.
__global__ void game_of_life(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) return;
    int neighbours = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            if (dx == 0 && dy == 0) continue;
            if (a[(y + dy + n) % n * n + (x + dx + n) % n] < 0.35f) neighbours++;
        }
    }
    bool alive = a[y * n + x] < 0.35f;
    out[y * n + x] = neighbours == 3 || (alive && neighbours == 2) ? 1.0f : 0.0f;
}

// A lattice Boltzmann step with nine directions, a plane for each. Cells whose b is below 0.05 are walls.
__global__ void lattice_flow(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    const int ex[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
    const int ey[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    const int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
    const float weight[9] = {4.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};
    const float omega = 1.2f;
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) return;
    int cell = y * n + x, plane = n * n;
    float f[9], density = 0.0f, ux = 0.0f, uy = 0.0f;
    for (int d = 0; d < 9; d++) {
        int from_x = x - ex[d], from_y = y - ey[d];
        if (from_x < 0) from_x += n;
        if (from_x >= n) from_x -= n;
        if (from_y < 0) from_y += n;
        if (from_y >= n) from_y -= n;
        f[d] = a[d * plane + from_y * n + from_x];
        density += f[d];
        ux += ex[d] * f[d];
        uy += ey[d] * f[d];
    }
    if (b[cell] < 0.05f) {
        for (int d = 0; d < 9; d++) out[d * plane + cell] = f[opposite[d]];
        return;
    }
    ux /= density;
    uy /= density;
    for (int d = 0; d < 9; d++) {
        float along = ex[d] * ux + ey[d] * uy;
        float settled = weight[d] * density * (1.0f + 3.0f * along + 4.5f * along * along - 1.5f * (ux * ux + uy * uy));
        out[d * plane + cell] = f[d] + omega * (settled - f[d]);
    }
}

#define SPHERES 24

// Casts a ray from the origin through each pixel, and shades the nearest sphere that it meets.
__global__ void ray_spheres(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) return;
    float dx = (x + 0.5f) / n - 0.5f, dy = (y + 0.5f) / n - 0.5f;
    float dz = 1.0f / sqrtf(dx * dx + dy * dy + 1.0f);
    dx *= dz;
    dy *= dz;
    float nearest = 1e30f, shade = 0.1f;
    for (int s = 0; s < SPHERES; s++) {
        float cx = 6.0f * a[3 * s] - 3.0f, cy = 6.0f * a[3 * s + 1] - 3.0f, cz = 5.0f + 4.0f * a[3 * s + 2];
        float radius = 0.3f + 0.5f * b[s];
        float along = cx * dx + cy * dy + cz * dz;
        float discriminant = along * along - (cx * cx + cy * cy + cz * cz) + radius * radius;
        if (discriminant < 0.0f) continue;
        float t = along - sqrtf(discriminant);
        if (t > 0.0f && t < nearest) {
            nearest = t;
            float facing = (0.48f * (t * dx - cx) + 0.6f * (t * dy - cy) - 0.64f * (t * dz - cz)) / radius;
            shade = 0.1f + 0.9f * fmaxf(facing, 0.0f);
        }
    }
    out[y * n + x] = shade;
}

#define MAX_EDGES 16

// A round of Bellman-Ford. a holds the distances (above 0.7: not reached) and then the edges' lengths;
// b holds the degrees and then the vertices that the edges come from.
__global__ void relax_edges(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int vertex = blockIdx.x * blockDim.x + threadIdx.x;
    if (vertex >= n) return;
    int first = n + vertex * MAX_EDGES, degree = 1 + (int)(b[vertex] * MAX_EDGES);
    float best = a[vertex];
    for (int edge = first; edge < first + degree; edge++) {
        float distance = a[(int)(b[edge] * n)];
        if (distance <= 0.7f) best = fminf(best, distance + a[edge]);
    }
    out[vertex] = best;
}

#define SAMPLES 2000

// The squared correlation of a row of a with the same row of b, a block for each pair.
__global__ void pearson(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    __ubuf__ float sums[5][128];
    int tid = threadIdx.x, row = blockIdx.x * SAMPLES;
    float sx = 0.0f, sy = 0.0f, sxx = 0.0f, syy = 0.0f, sxy = 0.0f;
    for (int i = tid; i < SAMPLES; i += blockDim.x) {
        float x = a[row + i], y = b[row + i];
        sx += x;
        sy += y;
        sxx += x * x;
        syy += y * y;
        sxy += x * y;
    }
    sums[0][tid] = sx;
    sums[1][tid] = sy;
    sums[2][tid] = sxx;
    sums[3][tid] = syy;
    sums[4][tid] = sxy;
    asc_syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride >>= 1) {
        if (tid < stride)
            for (int k = 0; k < 5; k++) sums[k][tid] += sums[k][tid + stride];
        asc_syncthreads();
    }
    if (tid == 0) {
        float covariance = SAMPLES * sums[4][0] - sums[0][0] * sums[1][0];
        float spread_x = SAMPLES * sums[2][0] - sums[0][0] * sums[0][0];
        float spread_y = SAMPLES * sums[3][0] - sums[1][0] * sums[1][0];
        out[blockIdx.x] = covariance * covariance / (spread_x * spread_y);
    }
}

#define LEVELS 255
#define RATE 0.04f

// The price of an American put, a block for each option and a thread for each node of a level.
__global__ void binomial_tree(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    __ubuf__ float values[LEVELS + 1];
    int node = threadIdx.x, option = blockIdx.x;
    float spot = 80.0f + 40.0f * a[3 * option], strike = 90.0f + 40.0f * a[3 * option + 1];
    float dt = (0.5f + a[3 * option + 2]) / LEVELS;
    float move = (0.15f + 0.3f * b[option]) * sqrtf(dt);
    float up = expf(move), down = 1.0f / up, growth = expf(RATE * dt);
    float rise = (growth - down) / (up - down);
    float price = spot * expf(move * (2 * node - LEVELS));
    values[node] = fmaxf(strike - price, 0.0f);
    asc_syncthreads();
    for (int level = LEVELS - 1; level >= 0; level--) {
        float value = 0.0f;
        if (node <= level) {
            price *= up;
            float held = (rise * values[node + 1] + (1.0f - rise) * values[node]) / growth;
            value = fmaxf(held, strike - price);
        }
        asc_syncthreads();
        if (node <= level) values[node] = value;
        asc_syncthreads();
    }
    if (node == 0) out[option] = values[0];
}

#define WEEKS 52

// The discounted payoff of a call on the mean price, a random path for each thread.
__global__ void asian_option(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    const float volatility = 0.25f, strike = 100.0f, dt = 1.0f / WEEKS;
    int path = blockIdx.x * blockDim.x + threadIdx.x;
    if (path >= n) return;
    unsigned int state = (unsigned int)(a[path] * 16777216.0f) * 2654435761u + path;
    float price = 100.0f, total = 0.0f;
    for (int week = 0; week < WEEKS; week++) {
        state = state * 1664525u + 1013904223u;
        float u = ((state >> 8) + 1) / 16777216.0f;
        state = state * 1664525u + 1013904223u;
        float v = (state >> 8) / 16777216.0f;
        float normal = sqrtf(-2.0f * logf(u)) * cosf(2.0f * PI * v);
        price *= expf((RATE - 0.5f * volatility * volatility) * dt + volatility * sqrtf(dt) * normal);
        total += price;
    }
    out[path] = expf(-RATE) * fmaxf(total / WEEKS - strike, 0.0f);
}

#define PATTERN 8

// Counts, for each block, the places where the text a has the pattern b with at most one wrong letter of four.
__global__ void find_pattern(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    __ubuf__ int pattern[PATTERN];
    __ubuf__ int found[1];
    int tid = threadIdx.x, start = blockIdx.x * blockDim.x + tid;
    if (tid < PATTERN) pattern[tid] = (int)(b[tid] * 4.0f);
    if (tid == 0) found[0] = 0;
    asc_syncthreads();
    if (start + PATTERN <= n) {
        int wrong = 0;
        for (int k = 0; k < PATTERN && wrong <= 1; k++)
            if ((int)(a[start + k] * 4.0f) != pattern[k]) wrong++;
        if (wrong <= 1) asc_atomic_add(&found[0], 1);
    }
    asc_syncthreads();
    if (tid == 0) out[blockIdx.x] = (float)found[0];
}

#define FEATURES 16
#define TREES 16
#define NODES 255

// The mean prediction of trees stored as heaps in b. A node is a feature and a threshold; one on the
// last level, or whose feature is out of range, is a leaf, and its threshold is the prediction.
__global__ void random_forest(__gm__ const float* a, __gm__ const float* b, __gm__ float* out, int n)
{
    int sample = blockIdx.x * blockDim.x + threadIdx.x;
    if (sample >= n) return;
    float sum = 0.0f;
    for (int t = 0; t < TREES; t++) {
        __gm__ const float* tree = b + t * NODES * 2;
        int node = 0;
        while (node < NODES / 2) {
            int feature = (int)(tree[2 * node] * (FEATURES + 1));
            if (feature >= FEATURES) break;
            node = a[sample * FEATURES + feature] < tree[2 * node + 1] ? 2 * node + 1 : 2 * node + 2;
        }
        sum += tree[2 * node + 1];
    }
    out[sample] = sum / TREES;
}
