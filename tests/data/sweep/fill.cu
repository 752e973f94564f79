// Right only if a block's threads divide the count.

#ifndef THREADS // a sweep gives it
#define THREADS 32
#endif

__global__ void fill(int* values)
{
    __shared__ int staged[THREADS];
    staged[threadIdx.x] = 1;
    __syncthreads();
    values[blockIdx.x * THREADS + threadIdx.x] = staged[THREADS - 1 - threadIdx.x];
}

int main()
{
    int here[96] = {}, *there = nullptr, sum = 0;
    cudaMalloc(&there, sizeof here);
    cudaMemset(there, 0, sizeof here);
    fill<<<96 / THREADS, THREADS>>>(there);
    cudaMemcpy(here, there, sizeof here, cudaMemcpyDeviceToHost);
    for (const int value : here)
        sum += value;
    return sum != 96;
}
