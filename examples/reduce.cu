// The sum and the sum of squares of an array: first within each warp, then within each block.
// Build and run: nvcc -arch=native reduce.cu -o reduce && ./reduce

#include <cstdio>
#include <cuda_runtime.h>

constexpr int kThreads = 256;
constexpr int kLanes = 32;

struct Moments {
    float sum;
    float squares;
};

__device__ Moments warpTotal(Moments own)
{
    for (int offset = kLanes / 2; offset > 0; offset /= 2) {
        own.sum += __shfl_down_sync(0xffffffff, own.sum, offset);
        own.squares += __shfl_down_sync(0xffffffff, own.squares, offset);
    }
    return own;
}

__global__ void reduce(const float* __restrict__ values, int count, Moments* total)
{
    __shared__ Moments partial[kThreads / kLanes];
    const int lane = threadIdx.x % kLanes;
    const int warp = threadIdx.x / kLanes;

    Moments own{0, 0};
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        own.sum += values[i];
        own.squares += values[i] * values[i];
    }
    own = warpTotal(own);
    if (lane == 0)
        partial[warp] = own;
    __syncthreads();

    if (warp == 0) {
        own = warpTotal(lane < kThreads / kLanes ? partial[lane] : Moments{0, 0});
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
    cudaMalloc(&values, sizeof input);
    cudaMalloc(&total, sizeof result);
    cudaMemcpy(values, input, sizeof input, cudaMemcpyHostToDevice);
    cudaMemset(total, 0, sizeof result);
    reduce<<<64, kThreads>>>(values, count, total);
    cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);

    const cudaError_t status = cudaGetLastError();
    std::printf("sum %.0f, squares %.0f: %s\n", result.sum, result.squares, cudaGetErrorString(status));
    return result.sum == count / 4 * 6 && result.squares == count / 4 * 14 ? 0 : 1;
}
