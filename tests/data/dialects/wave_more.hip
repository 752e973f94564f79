// Other spellings of the mistakes in wavefront.hip, and code that only looks like them. Model-labelled.
#include <hip/hip_runtime.h>

#define DEVICE __device__ __forceinline__
#define ALL_LANES 0xffffffffu
#define HALF(n) ((n) / 2)
#if 0
#define WAVEFRONT_SIZE 32
#elif defined(__gfx1100__)
#define WAVEFRONT_SIZE 32
#else
#define WAVEFRONT_SIZE 64
#endif
static constexpr unsigned kWarpSize = 1u << 5; // expect: HIP001
enum { kBits = 5, kRows = 32 };

template<typename T>
DEVICE T upwards(T v) {
  #pragma unroll
  for (int d = 1; d < 32; d *= 2) // expect: HIP001
    v += __shfl_xor(v, d);
  return v;
}

DEVICE float unrolled(float v) {
  v += __shfl_down(v, 16); // expect: HIP001
  v += __shfl_down(v, 8);
  v += __shfl_down(v, 4);
  v += __shfl_down(v, 2);
  return v + __shfl_down(v, 1);
}

DEVICE float by_while(float v) {
  int step = kRows >> 1; // expect: HIP001
  while (step) {
    v += __shfl_down(v, step, warpSize);
    step >>= 1;
  }
  return v;
}

DEVICE int first(int v) { return __shfl_sync(ALL_LANES, v, 0); } // expect: HIP002
DEVICE int last(int v) { return __shfl(v, 63, 32); } // expect: HIP002
DEVICE uint32_t voters(bool p) { return __ballot(p); } // expect: HIP003
DEVICE int lane_id() { return threadIdx.x & 31; } // expect: HIP004

__global__ void __launch_bounds__(256) counts(const int* in, int* out) {
  __shared__ __align__(16) int totals[4];
  const int tid = threadIdx.x;
  const int warp_id = tid >> kBits; // expect: HIP004
  auto all = __ballot(in[tid] > 0);
  out[0] = __ffs(all); // expect: HIP003
  out[1] = static_cast<unsigned>(__ballot(in[tid] < 0)); // expect: HIP003
  int sum = upwards(in[tid]);
  if (tid % 32 == 0) totals[warp_id] = sum; // expect: HIP004
}

DEVICE int rank(bool p, int lane) { return __popcll(__ballot(p) & ((1u << lane) - 1)); } // expect: HIP003
DEVICE int total(bool p) { return __builtin_popcount(__ballot(p)); } // expect: HIP003
DEVICE void active(unsigned* out) {
  unsigned mask;
  mask = __activemask(); // expect: HIP003
  *out = mask;
}

DEVICE float joined_by_lane(float v, int lane) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor(v, d);
  return v + __shfl(v, lane ^ 32);
}

DEVICE float joined(float v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor(v, d);
  return v + __shfl_xor(v, 32);
}

DEVICE float portable(float v) {
  for (int d = WAVEFRONT_SIZE / 2; d > 0; d /= 2) v += __shfl_xor(v, d);
  return v;
}

template<int Width>
DEVICE float chosen(float v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor(v, d, Width);
  return v;
}

DEVICE float exchange(float v) { return v + __shfl_xor(v, 16); }

__global__ void halves(const int* in, unsigned* out, float* tile) {
  const unsigned long long votes = __ballot(in[threadIdx.x]);
  const unsigned low = (unsigned)votes, high = votes >> 32;
  out[0] = __popc(low) + __popc(high) + (__ballot(in[0]) != 0);
  const int column = threadIdx.x % 32, row = threadIdx.x / 32;
  tile[row * 33 + column] = portable(1.0f);
  for (int bit = 16; bit > 0; bit >>= 1) out[1] |= out[1] >> bit;
}
