// CUDA kernels whose counters are recorded, with and without waste.

__global__ void histogram(const int* values, int* counts)
{
    __shared__ int own[64];
    if (threadIdx.x < 64)
        own[threadIdx.x] = 0;
    __syncthreads();
    const int value = values[blockIdx.x * 256 + threadIdx.x];
    atomicAdd(&own[(value + threadIdx.x * threadIdx.x) % 64], 1);
    __syncthreads();
    if (threadIdx.x < 64)
        atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

struct Body {
    float x, y, z, mass;
};

__global__ void bodies(const Body* all, float* pulls)
{
    __shared__ Body near[128];
    near[threadIdx.x] = all[blockIdx.x * 128 + threadIdx.x];
    __syncthreads();
    float pull = 0;
    for (int step = 0; step < 16; ++step) {
        const Body& other = near[(threadIdx.x + step) % 128];
        pull += other.x * other.y + other.z;
    }
    pulls[blockIdx.x * 128 + threadIdx.x] = pull;
}

__global__ void tiledProduct(const float* a, const float* b, float* c, int n)
{
    __shared__ float left[32][32], right[32][32];
    const int row = blockIdx.y * 32 + threadIdx.y, column = blockIdx.x * 32 + threadIdx.x;
    float total = 0;
    for (int first = 0; first < n; first += 32) {
        left[threadIdx.y][threadIdx.x] = a[row * n + first + threadIdx.x];
        right[threadIdx.y][threadIdx.x] = b[(first + threadIdx.y) * n + column];
        __syncthreads();
        for (int k = 0; k < 32; ++k)
            total += left[threadIdx.y][k] * right[k][threadIdx.x];
        __syncthreads();
    }
    c[row * n + column] = total;
}

__global__ void unevenLoop(const float* values, float* sums)
{
    float sum = 0;
#pragma unroll 1
    for (int at = 0; at <= threadIdx.x % 4; ++at)
        sum += values[threadIdx.x * 4 + at];
    sums[threadIdx.x] = sum;
}

template<typename T>
T* zeros(int count)
{
    T* start = nullptr;
    cudaMalloc(&start, count * sizeof(T));
    cudaMemset(start, 0, count * sizeof(T));
    return start;
}

int main()
{
    histogram<<<8, 256>>>(zeros<int>(2048), zeros<int>(64));
    bodies<<<4, 128>>>(zeros<Body>(512), zeros<float>(512));
    tiledProduct<<<dim3(2, 2), dim3(32, 32)>>>(zeros<float>(4096), zeros<float>(4096), zeros<float>(4096), 64);
    unevenLoop<<<1, 64>>>(zeros<float>(256), zeros<float>(64));
    return cudaDeviceSynchronize();
}
