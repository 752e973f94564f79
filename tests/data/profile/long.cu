// Each block adds to its own counter. The first launch is short, and the second would keep the simulator for hours.

#include <cstdio>

__global__ void spin(float* counters, int turns)
{
    float sum = counters[blockIdx.x];
#pragma unroll 1
    for (int turn = 0; turn < turns; ++turn)
        sum += 1;
    if (threadIdx.x == 0)
        counters[blockIdx.x] = sum;
}

int main(int count, char**)
{
    constexpr int blocks = 1 << 20;
    static float counters[blocks];
    float* there = nullptr;
    cudaMalloc(&there, sizeof counters);
    cudaMemset(there, 0, sizeof counters);
    for (int repeat = 0; repeat < 2; ++repeat)
        spin<<<100, 32>>>(there, 3);
    if (count > 1)
        spin<<<blocks, 32>>>(there, 100000);
    cudaMemcpy(counters, there, sizeof counters, cudaMemcpyDeviceToHost);
    float sum = 0;
    for (int block = 0; block < 100; ++block)
        sum += counters[block];
    std::printf("%g\n", sum);
}
