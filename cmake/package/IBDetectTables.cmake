# Written by tests/unit/package_tables_test.cpp under IBDETECT_TEST_REFRESH=1. Do not edit.
set(settings IBDETECT_MODE IBDETECT_VERBS_ROOT IBDETECT_VERBS_MIN_VERSION IBDETECT_VERBS_SYMBOLS
  IBDETECT_DEVINFO IBDETECT_TIMEOUT IBDETECT_COMPILER IBDETECT_SYSROOT IBDETECT_TARGET)
set(IBDETECT_MODE.help [=[When InfiniBand is enabled: auto needs the library and a device; on, only the library]=])
set(IBDETECT_MODE.choices auto on off)
set(IBDETECT_VERBS_ROOT.help [=[The only prefix to search for libibverbs]=])
set(IBDETECT_VERBS_MIN_VERSION.help [=[The oldest rdma-core release that will do]=])
set(IBDETECT_VERBS_SYMBOLS.help [=[Further names that libibverbs and its headers must provide]=])
set(IBDETECT_DEVINFO.help [=[The ibv_devinfo to run]=])
set(IBDETECT_TIMEOUT.help [=[The deadline for each tool that is run (default 20)]=])
set(IBDETECT_COMPILER.help [=[The compiler for the link test (default: the project's)]=])
set(IBDETECT_SYSROOT.help [=[The root of the files that the linker sees]=])
set(IBDETECT_TARGET.help [=[Take devices and GPUs from these snapshots or folders]=])
set(variables IBDETECT_MODE IBDETECT_VERBS_ROOT IBDETECT_VERBS_MIN_VERSION IBDETECT_VERBS_SYMBOLS
  IBDETECT_DEVINFO IBDETECT_TIMEOUT IBDETECT_COMPILER IBDETECT_SYSROOT IBDETECT_TARGET
  CMAKE_SOURCE_DIR CMAKE_CROSSCOMPILING CMAKE_SYSROOT_LINK CMAKE_SYSROOT CMAKE_PREFIX_PATH
  CMAKE_FIND_ROOT_PATH CMAKE_LIBRARY_PATH CMAKE_INCLUDE_PATH CMAKE_LIBRARY_ARCHITECTURE
  CMAKE_IGNORE_PATH CMAKE_SYSTEM_IGNORE_PATH CMAKE_IGNORE_PREFIX_PATH
  CMAKE_SYSTEM_IGNORE_PREFIX_PATH Gloo_DIR Gloo_ROOT CMAKE_CUDA_COMPILER_TOOLKIT_ROOT
  CUDAToolkit_ROOT CMAKE_CUDA_COMPILER CMAKE_CUDA_HOST_COMPILER CMAKE_CUDA_ARCHITECTURES
  CMAKE_HIP_COMPILER_ROCM_ROOT hip_ROOT ROCM_PATH CMAKE_HIP_ARCHITECTURES POPLAR_DIR
  POPLAR_SDK_DIR CONDA_PREFIX CMAKE_CUDA_FLAGS USE_IBVERBS IBVERBS_INCLUDE_DIRS IBVERBS_LIBRARIES
  USE_CUDA GLOO_USE_CUDA_TOOLKIT USE_NCCL NCCL_INCLUDE_DIR NCCL_LIBRARY USE_ROCM
  CMAKE_HIP_COMPILER GLOO_ROCM_ARCH USE_RCCL RCCL_INCLUDE_DIR RCCL_LIB_PATH)
set(gloo_switches USE_IBVERBS IBVERBS_INCLUDE_DIRS IBVERBS_LIBRARIES USE_CUDA GLOO_USE_CUDA_TOOLKIT
  CUDAToolkit_ROOT CMAKE_CUDA_COMPILER CMAKE_CUDA_ARCHITECTURES USE_NCCL NCCL_INCLUDE_DIR
  NCCL_LIBRARY USE_ROCM hip_ROOT CMAKE_HIP_COMPILER CMAKE_HIP_COMPILER_ROCM_ROOT
  CMAKE_HIP_ARCHITECTURES GLOO_ROCM_ARCH USE_RCCL RCCL_INCLUDE_DIR RCCL_LIB_PATH)
set(port.parts backends jobs)
set(traffic.parts backends jobs)
set(gloo.parts backends)
set(cuda.parts backends)
set(rocm.parts backends)
set(ipu.parts backends jobs)
set(gpudirect.parts backends jobs)
set(pytorch.parts backends jobs)
set(rdmacm.parts companions)
set(mlx5.parts companions)
set(efa.parts companions)
set(transport_mark <transport>)
set(mode_sources IBDETECT_MODE ENV:IBDETECT_MODE USE_IBVERBS ENV:USE_GLOO_IBVERBS)
set(mode.on "^(1|on|yes|true)$")
set(mode.off "^(0|off|no|false)$")
