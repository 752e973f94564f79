// The lanes of a warp store STRIDE words apart, so they meet in gcd(STRIDE, 32) to a bank.
#ifndef STRIDE
#define STRIDE 1
#endif

__global__ void reverse(int* x)
{
    __shared__ int held[32 * STRIDE];
    held[threadIdx.x * STRIDE] = threadIdx.x;
    __syncthreads();
    x[threadIdx.x] = held[(31 - threadIdx.x) * STRIDE];
}

int main()
{
    int* x = nullptr;
    int first = 0;
    cudaMalloc(&x, 32 * sizeof(int));
    reverse<<<1, 32>>>(x);
    cudaMemcpy(&first, x, sizeof first, cudaMemcpyDeviceToHost);
    return first != 31;
}
