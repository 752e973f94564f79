// The sum and the sum of squares of an array: first within each wavefront, then within each block.
// Build and run: hipcc reduce.hip -o reduce && ./reduce

#include <cstdio>
#include <hip/hip_runtime.h>

constexpr int kThreads = 256;
constexpr int kMostWaves = 8; // with the narrowest wavefronts

struct Moments {
    float sum;
    float squares;
};

__device__ Moments waveTotal(Moments own)
{
    for (int offset = warpSize / 2; offset > 0; offset /= 2) {
        own.sum += __shfl_down(own.sum, offset);
        own.squares += __shfl_down(own.squares, offset);
    }
    return own;
}

__global__ void reduce(const float* __restrict__ values, int count, Moments* total)
{
    __shared__ Moments partial[kMostWaves];
    const int lane = threadIdx.x % warpSize;
    const int wave = threadIdx.x / warpSize;

    Moments own{0, 0};
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        own.sum += values[i];
        own.squares += values[i] * values[i];
    }
    own = waveTotal(own);
    if (lane == 0)
        partial[wave] = own;
    __syncthreads();

    if (wave == 0) {
        own = waveTotal(lane < kThreads / warpSize ? partial[lane] : Moments{0, 0});
        if (lane == 0) {
            atomicAdd(&total->sum, own.sum);
            atomicAdd(&total->squares, own.squares);
        }
    }
}

int main()
{
    constexpr int count = 1 << 20;
    static float input[count];
    for (int i = 0; i < count; ++i)
        input[i] = i % 4;

    float* values = nullptr;
    Moments* total = nullptr;
    Moments result{0, 0};
    (void)hipMalloc(&values, sizeof input);
    (void)hipMalloc(&total, sizeof result);
    (void)hipMemcpy(values, input, sizeof input, hipMemcpyHostToDevice);
    (void)hipMemset(total, 0, sizeof result);
    hipLaunchKernelGGL(reduce, dim3(64), dim3(kThreads), 0, 0, values, count, total);
    (void)hipMemcpy(&result, total, sizeof result, hipMemcpyDeviceToHost);

    const hipError_t status = hipGetLastError();
    std::printf("sum %.0f, squares %.0f: %s\n", result.sum, result.squares, hipGetErrorString(status));
    return result.sum == count / 4 * 6 && result.squares == count / 4 * 14 ? 0 : 1;
}
