// The kernels of Rows/ in CUDA C++, statement for statement, for nvcc at its default arithmetic.
#pragma once

constexpr int MAX_STEPS = 1000, TILE = 32;
constexpr double RATE = 0.02, VOLATILITY = 0.3;

struct Body {
    float x, y, z, mass;
};

__device__ static int index_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ static int index_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

__global__ static void saxpy(float k, const float *x, float *y) {
    int i = index_x();
    y[i] = k * x[i] + y[i];
}

__global__ static void escape(int size, float pitch, int *output) {
    int row = index_y(), column = index_x(), steps = 0;
    float real = -2.0f + column * pitch, imaginary = -1.5f + row * pitch, x = 0, y = 0;
    while (steps < MAX_STEPS && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + real;
        y = 2.0f * x * y + imaginary;
        x = next;
        steps++;
    }
    output[row * size + column] = steps;
}

__global__ static void attract(int count, const Body *bodies, float3 *accelerations) {
    int i = index_x();
    Body self = bodies[i];
    float3 sum = {0, 0, 0};
    for (int j = 0; j < count; j++) {
        Body other = bodies[j];
        float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
        float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
        float pull = other.mass * inverse * inverse * inverse;
        sum.x += dx * pull;
        sum.y += dy * pull;
        sum.z += dz * pull;
    }
    accelerations[i] = sum;
}

__global__ static void naive_product(int n, const float *a, const float *b, float *c) {
    int row = index_y(), column = index_x();
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

__global__ static void tiled_product(int n, const float *a, const float *b, float *c) {
    __shared__ float left[TILE * TILE], right[TILE * TILE];
    int x = threadIdx.x, y = threadIdx.y, row = index_y(), column = index_x();
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y * TILE + x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        right[y * TILE + x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += left[y * TILE + k] * right[k * TILE + x];
        __syncthreads();
    }
    if (row < n && column < n) c[row * n + column] = sum;
}

__device__ static int clamp_to(int position, int size) { return min(max(position, 0), size - 1); }

__global__ static void convolve(int size, const float *image, const float *weights, float *result) {
    int y = index_y(), x = index_x();
    float sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += weights[(dy + 2) * 5 + dx + 2] * image[clamp_to(y + dy, size) * size + clamp_to(x + dx, size)];
    result[y * size + x] = sum;
}

__device__ static float cumulative_normal(float x) {
    float t = 1 / (1 + 0.2316419f * fabsf(x));
    float series = t * (0.31938153f + t * (-0.35656378f + t * (1.7814779f + t * (-1.821256f + t * 1.3302745f))));
    float tail = 0.3989423f * expf(-0.5f * x * x) * series;
    return x > 0 ? 1 - tail : tail;
}

__global__ static void price(const float *spots, const float *strikes, const float *terms, float *prices) {
    int i = index_x();
    float spot = spots[i], strike = strikes[i], years = terms[i];
    float spread = (float)VOLATILITY * sqrtf(years);
    float d1 = (logf(spot / strike) + (float)(RATE + 0.5 * VOLATILITY * VOLATILITY) * years) / spread;
    prices[i] = spot * cumulative_normal(d1) - strike * expf((float)-RATE * years) * cumulative_normal(d1 - spread);
}
