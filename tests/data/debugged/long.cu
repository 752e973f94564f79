// Its kernel lasts for 15 seconds by the GPU's clock, and has a limit on its turns as well.
#include <cstdio>

__global__ void spin(volatile int* started, long long* turns)
{
    unsigned long long begun, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(begun));
    *started = 1;
    long long count = 0;
    do {
        asm volatile("nanosleep.u32 10000;");
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    } while (++count < 100000000 && now - begun < 15000000000ULL);
    *turns = count;
}

int main()
{
    int* started = nullptr;
    long long* turns = nullptr;
    if (cudaMallocHost(&started, sizeof(int)) != cudaSuccess || cudaMalloc(&turns, sizeof(long long)) != cudaSuccess)
        return 2;
    *started = 0;
    spin<<<1, 32>>>(started, turns);
    while (*static_cast<volatile int*>(started) == 0 && cudaStreamQuery(nullptr) == cudaErrorNotReady) {
    }
    std::puts("the kernel runs");
    std::fflush(stdout);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 1;
    std::puts("the kernel has ended");
}
