// Its first argument chooses what its kernel does.

#include <cassert>
#include <cstdio>
#include <cstdlib>

__constant__ int step;

__global__ void act(int* values, char choice)
{
    const int own = blockIdx.x * blockDim.x + threadIdx.x;
    if (choice == 'p' && own == 33)
        printf("%s %d %.1f\n", "thread", own + step, own * 0.5);
    if (choice == 'o' || choice == 'e')
        values[choice == 'o' ? own + 1 : 128] = 1; // past the end
    if (choice == 's')
        values[own + 2] = 2; // tilescope: ignore[RN001]
    assert(choice != 'a' || own < 40);
    while (choice == 'e')
        atomicAdd(values, 1);
}

int main(int, char** arguments)
{
    const int hundred = 100;
    int* values = nullptr;
    cudaMalloc(&values, 128 * sizeof(int));
    cudaMemcpyToSymbol(step, &hundred, sizeof hundred);
    for (int launch = 0; launch < 3; ++launch)
        act<<<arguments[1][0] == 'e' ? 4096 : 4, 32>>>(values, arguments[1][0]);
    return cudaGetLastError() != cudaSuccess || arguments[1][0] == 'f' ? 7 : 0;
}
