#include <cuda_runtime.h>

__global__ void square(int* value) { *value *= *value; }

// Building needs no GPU, so there may be none when this runs.
const char* run_kernel() {
  int* value = nullptr;
  cudaError_t status = cudaMallocManaged(&value, sizeof *value);
  if (status != cudaSuccess) return cudaGetErrorString(status);
  *value = 7;
  square<<<1, 1>>>(value);
  status = cudaDeviceSynchronize();
  const bool right = status == cudaSuccess && *value == 49;
  cudaFree(value);
  if (status != cudaSuccess) return cudaGetErrorString(status);
  return right ? "ran" : "gave a wrong result";
}
