// The CUDA C twins of NBody, Mandelbrot and BlackScholes, on the same data and timed in the same way.
//
// Usage: cuda_peer WORKLOAD SIZE LAUNCHES WARM_UP_ROUNDS ROUNDS SAMPLES
// Prints the GPU's name; the bits of SAMPLES elements of each output after one launch, a line for each output; and the
// seconds per launch of each round.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <vector>

constexpr int GROUP = 256;
constexpr int UNAVAILABLE = 3;

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(1);
    }
}

// RandomFloats.at, scaled and shifted.
__global__ void fill(float *out, int length, unsigned long long seed, float scale, float shift) {
    int i = blockIdx.x * GROUP + threadIdx.x;
    if (i < length) {
        unsigned long long bits = ((seed << 32) + i) * 0x9E3779B97F4A7C15ull;
        bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ull;
        bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBull;
        out[i] = ((float) (bits >> 40) / 2097152.0f - 4.0f) * scale + shift;
    }
}

__global__ void nBody(const float4 *__restrict__ bodies, float4 *__restrict__ velocities, float4 *__restrict__ next,
                      int count) {
    int i = blockIdx.x * GROUP + threadIdx.x;
    if (i >= count) {
        return;
    }
    float4 own = bodies[i];
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < count; j++) {
        float4 other = bodies[j];
        float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        float square = dx * dx + dy * dy + dz * dz + 0.01f;
        float pull = other.w / (square * sqrtf(square));
        ax += dx * pull;
        ay += dy * pull;
        az += dz * pull;
    }
    float4 v = velocities[i];
    v = make_float4(v.x + ax * 0.001f, v.y + ay * 0.001f, v.z + az * 0.001f, v.w);
    velocities[i] = v;
    next[i] = make_float4(own.x + v.x * 0.001f, own.y + v.y * 0.001f, own.z + v.z * 0.001f, own.w);
}

__global__ void mandelbrot(float *__restrict__ counts, int side, float step, int limit) {
    int column = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
    if (column >= side || row >= side) {
        return;
    }
    float cx = column * step - 2.0f, cy = row * step - 1.25f, x = 0, y = 0;
    int count = 0;
    while (count < limit && x * x + y * y <= 4.0f) {
        float nextX = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = nextX;
        count++;
    }
    counts[row * side + column] = count;
}

__device__ float normal(float d) {
    return 0.5f + 0.5f * erff(d * 0.70710677f);
}

__global__ void blackScholes(const float *__restrict__ prices, const float *__restrict__ strikes,
                             const float *__restrict__ years, float *__restrict__ calls, float *__restrict__ puts,
                             int count, float rate, float volatility) {
    int i = blockIdx.x * GROUP + threadIdx.x;
    if (i >= count) {
        return;
    }
    float price = prices[i], strike = strikes[i], time = years[i];
    float spread = volatility * sqrtf(time);
    float d1 = (logf(price / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
    float n1 = normal(d1), n2 = normal(d1 - spread);
    float discounted = strike * expf(-rate * time);
    calls[i] = price * n1 - discounted * n2;
    puts[i] = discounted * (1.0f - n2) - price * (1.0f - n1);
}

static int groups(int items, int size = GROUP) {
    return (items + size - 1) / size;
}

static float *floats(int length) {
    float *array;
    check(cudaMalloc(&array, sizeof(float) * length));
    check(cudaMemset(array, 0, sizeof(float) * length));
    return array;
}

static float *randomFloats(int length, int seed, float scale, float shift) {
    float *array = floats(length);
    fill<<<groups(length), GROUP>>>(array, length, seed, scale, shift);
    return array;
}

static void finish() {
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

struct Workload {
    std::function<void()> launch;
    std::vector<float *> outputs;
    int outputLength;
};

static Workload prepare(const char *name, int size) {
    if (!strcmp(name, "nbody")) {
        float *bodies = randomFloats(4 * size, 1, 1, 5), *velocities = randomFloats(4 * size, 2, 1, 0);
        float *next = floats(4 * size);
        return {[=] { nBody<<<groups(size), GROUP>>>((float4 *) bodies, (float4 *) velocities, (float4 *) next, size); },
                {velocities, next}, 4 * size};
    }
    if (!strcmp(name, "mandelbrot")) {
        float *counts = floats(size * size);
        dim3 grid(groups(size, 32), groups(size, 8)), group(32, 8);
        return {[=] { mandelbrot<<<grid, group>>>(counts, size, 2.5f / size, 1000); }, {counts}, size * size};
    }
    if (!strcmp(name, "black-scholes")) {
        float *prices = randomFloats(size, 1, 3, 17), *strikes = randomFloats(size, 2, 12, 50);
        float *years = randomFloats(size, 3, 1.2f, 5), *calls = floats(size), *puts = floats(size);
        return {[=] { blackScholes<<<groups(size), GROUP>>>(prices, strikes, years, calls, puts, size, 0.02f, 0.3f); },
                {calls, puts}, size};
    }
    fprintf(stderr, "There is no workload %s\n", name);
    exit(2);
}

// Samples.indexOf.
static void printSamples(const float *output, int length, int samples) {
    std::vector<int> bits(length);
    check(cudaMemcpy(bits.data(), output, sizeof(float) * length, cudaMemcpyDeviceToHost));
    for (int k = 0; k < samples; k++) {
        printf(k ? " %d" : "%d", bits[length - 1 - k * 2654435761ll % length]);
    }
    printf("\n");
}

int main(int argc, char **argv) {
    if (argc != 7) {
        return 2;
    }
    int launches = atoi(argv[3]), warmUpRounds = atoi(argv[4]), rounds = atoi(argv[5]);
    cudaDeviceProp gpu;
    cudaError_t status = cudaGetDeviceProperties(&gpu, 0);
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        return UNAVAILABLE;
    }
    printf("%s\n", gpu.name);

    Workload workload = prepare(argv[1], atoi(argv[2]));
    workload.launch();
    finish();
    for (float *output : workload.outputs) {
        printSamples(output, workload.outputLength, atoi(argv[6]));
    }

    for (int round = -warmUpRounds; round < rounds; round++) {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < launches; i++) {
            workload.launch();
        }
        finish();
        std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
        if (round >= 0) {
            printf(round ? " %.9g" : "%.9g", took.count() / launches);
        }
    }
    printf("\n");
}
