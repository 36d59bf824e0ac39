#include <cstdio>

#ifdef HAVE_KERNEL
const char* run_kernel();
#endif

int main() {
  std::printf("InfiniBand: %d\nCUDA: %d\nROCm: %d\nIPU: %d\n", IBDETECT_HAVE_IBVERBS,
              IBDETECT_HAVE_CUDA, IBDETECT_HAVE_ROCM, IBDETECT_HAVE_IPU);
#ifdef HAVE_KERNEL
  std::printf("kernel: %s\n", run_kernel());
#endif
}
