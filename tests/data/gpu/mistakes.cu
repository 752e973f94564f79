// One kernel for each of compute-sanitizer's tools. The program's argument names those to launch.
#include <cstring>

__global__ void strays(const float* from, float* to)
{
    to[threadIdx.x + 1] = from[threadIdx.x]; // out-of-bounds
}

__global__ void misaligns(const char* from, float* to)
{
    to[threadIdx.x] = *reinterpret_cast<const float*>(from + 2); // misaligned
}

__global__ void overruns(float* to, int step)
{
    __shared__ float stage[64];
    stage[threadIdx.x * step] = 1; // shared
    __syncthreads();
    to[threadIdx.x] = stage[threadIdx.x];
}

__global__ void races(const float* from, float* to)
{
    __shared__ float stage[64];
    stage[threadIdx.x] = from[threadIdx.x];   // race
    to[threadIdx.x] = stage[63 - threadIdx.x]; // race
}

__global__ void guesses(const float* from, float* to)
{
    to[threadIdx.x] = 2 * from[threadIdx.x]; // uninitialized
}

__global__ void splits(float* to)
{
    if (threadIdx.x < 17)
        __syncwarp(0xFFFF); // hang
    to[threadIdx.x] = 1;
}

__global__ void asserts(float* to)
{
    if (to[threadIdx.x] == 0)
        __trap(); // trap
}

int main(int count, char** words)
{
    float *written, *fresh, *to;
    for (float** each : {&written, &fresh, &to})
        cudaMalloc(each, 256);
    cudaMemset(written, 0, 256);
    const char* wanted = count > 1 ? words[1] : "";
    if (strstr(wanted, "races"))
        races<<<2, 64>>>(written, to);
    if (strstr(wanted, "guesses"))
        guesses<<<1, 64>>>(fresh, to);
    if (strstr(wanted, "splits"))
        splits<<<1, 32>>>(to);
    if (strstr(wanted, "strays"))
        strays<<<1, 64>>>(written, to);
    if (strstr(wanted, "misaligns"))
        misaligns<<<1, 64>>>(reinterpret_cast<char*>(written), to);
    if (strstr(wanted, "overruns"))
        overruns<<<1, 64>>>(to, 1 << 12);
    if (strstr(wanted, "asserts"))
        asserts<<<1, 64>>>(written);
}
