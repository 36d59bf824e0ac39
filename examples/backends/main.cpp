#include <iostream>

#ifdef HAVE_KERNEL
const char* run_kernel();
#endif

int main() {
  std::cout << "InfiniBand: " << IBDETECT_HAVE_IBVERBS << "\nCUDA: " << IBDETECT_HAVE_CUDA
            << "\nROCm: " << IBDETECT_HAVE_ROCM << "\nIPU: " << IBDETECT_HAVE_IPU << '\n';
#ifdef HAVE_KERNEL
  std::cout << "kernel: " << run_kernel() << '\n';
#endif
}
