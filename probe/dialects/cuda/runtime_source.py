"""The part of CUDA's runtime that a program gets on the simulator. simulation.py does the work behind its hooks."""

SOURCE = r"""
#include <cuda_runtime_api.h>
#include <cstring>
#include <map>

struct Hooks {
    void* (*allocate)(size_t bytes);
    int (*release)(void* start);
    int (*launch)(const char* kernel, const unsigned* sizes, size_t shared, void** arguments);
    void* (*variable)(const char* name);
    size_t (*property)(const char* name);
};
extern "C" { Hooks tilescopeHooks; }

namespace {
struct Configuration { dim3 grid, block; size_t shared; };
thread_local Configuration pushed;
thread_local cudaError_t lastError;
std::map<const void*, const char*>& names() { static std::map<const void*, const char*> all; return all; }
cudaError_t noted(int error) { return error ? lastError = cudaError_t(error) : cudaSuccess; }
char* variable(const void* symbol) { return static_cast<char*>(tilescopeHooks.variable(names()[symbol])); }
size_t property(const char* name) { return tilescopeHooks.property(name); }
}

extern "C" {
void** __cudaRegisterFatBinary(void*) { static void* handle; return &handle; }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }
void __cudaRegisterFunction(void**, const char* stub, char*, const char* name, ...) { names()[stub] = name; }
void __cudaRegisterVar(void**, char* symbol, char*, const char* name, ...) { names()[symbol] = name; }
unsigned __cudaPushCallConfiguration(dim3 g, dim3 b, size_t shared, void*) { pushed = {g, b, shared}; return 0; }
int __cudaPopCallConfiguration(dim3* g, dim3* b, size_t* shared, void*)
{ *g = pushed.grid; *b = pushed.block; *shared = pushed.shared; return 0; }
int __cudaGetKernel(const void** kernel, const void* stub) { *kernel = stub; return 0; }
cudaError_t cudaLaunchKernel(const void* stub, dim3 g, dim3 b, void** arguments, size_t shared, cudaStream_t)
{
    const unsigned sizes[] = {g.x, g.y, g.z, b.x, b.y, b.z};
    return noted(tilescopeHooks.launch(names()[stub], sizes, shared, arguments));
}
int __cudaLaunchKernel(const void* stub, dim3 g, dim3 b, void** arguments, size_t shared, cudaStream_t stream)
{ return cudaLaunchKernel(stub, g, b, arguments, shared, stream); }
cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 g, dim3 b, void** list, size_t shared, cudaStream_t s)
{ return cudaLaunchKernel(stub, g, b, list, shared, s); }

cudaError_t cudaMalloc(void** at, size_t n) { return noted((*at = tilescopeHooks.allocate(n)) ? 0 : 2); }
cudaError_t cudaMallocManaged(void** at, size_t n, unsigned) { return cudaMalloc(at, n); }
cudaError_t cudaMallocHost(void** at, size_t n) { return cudaMalloc(at, n); }
cudaError_t cudaHostAlloc(void** at, size_t n, unsigned) { return cudaMalloc(at, n); }
cudaError_t cudaFree(void* at) { return noted(at ? tilescopeHooks.release(at) : 0); }
cudaError_t cudaFreeHost(void* at) { return cudaFree(at); }
cudaError_t cudaMemcpy(void* to, const void* from, size_t n, cudaMemcpyKind) { memmove(to, from, n); return noted(0); }
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t n, cudaMemcpyKind kind, cudaStream_t)
{ return cudaMemcpy(to, from, n, kind); }
cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t n, size_t offset, cudaMemcpyKind kind)
{ return cudaMemcpy(variable(symbol) + offset, from, n, kind); }
cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t n, size_t offset, cudaMemcpyKind kind)
{ return cudaMemcpy(to, variable(symbol) + offset, n, kind); }
cudaError_t cudaMemset(void* to, int value, size_t n) { memset(to, value, n); return noted(0); }
cudaError_t cudaMemsetAsync(void* to, int value, size_t n, cudaStream_t) { return cudaMemset(to, value, n); }

cudaError_t cudaPeekAtLastError() { return lastError; }
cudaError_t cudaGetLastError() { const cudaError_t error = lastError; lastError = cudaSuccess; return error; }
const char* cudaGetErrorString(cudaError_t error) { return error ? "the simulator refused the call" : "no error"; }
const char* cudaGetErrorName(cudaError_t error) { return error ? "cudaErrorUnknown" : "cudaSuccess"; }
cudaError_t cudaGetDevice(int* device) { *device = 0; return noted(0); }
cudaError_t cudaGetDeviceCount(int* count) { *count = 1; return noted(0); }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* gpu, int)
{
    *gpu = {};
    strcpy(gpu->name, "Tilescope's simulator");
    gpu->major = property("major");
    gpu->minor = property("minor");
    gpu->warpSize = property("warp_size");
    gpu->totalGlobalMem = property("total_memory");
    gpu->multiProcessorCount = property("multi_processor_count");
    gpu->maxThreadsPerBlock = property("max_threads_per_block");
    gpu->maxThreadsPerMultiProcessor = property("max_threads_per_multi_processor");
    gpu->sharedMemPerBlock = property("shared_memory_per_block");
    gpu->sharedMemPerBlockOptin = property("shared_memory_per_block_optin");
    return noted(0);
}
cudaError_t cudaEventElapsedTime(float* time, cudaEvent_t, cudaEvent_t) { *time = property("time"); return noted(0); }

#define IDLE(call) cudaError_t call { return cudaSuccess; }
IDLE(cudaSetDevice(int)) IDLE(cudaDeviceReset()) IDLE(cudaDeviceSynchronize())
IDLE(cudaFuncSetAttribute(const void*, cudaFuncAttribute, int))
IDLE(cudaStreamCreate(cudaStream_t*)) IDLE(cudaStreamDestroy(cudaStream_t)) IDLE(cudaStreamSynchronize(cudaStream_t))
IDLE(cudaEventCreate(cudaEvent_t*)) IDLE(cudaEventDestroy(cudaEvent_t)) IDLE(cudaEventSynchronize(cudaEvent_t))
IDLE(cudaEventRecord(cudaEvent_t, cudaStream_t))
}
"""
