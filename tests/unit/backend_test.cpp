#include <gmock/gmock.h>

#include "backend_fixture.h"
#include "job/plan.h"
#include "render/render.h"

namespace ibdetect {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

TEST_F(Backends, CudaInWheelsIsFoundWithItsSiblings) {
  const std::string nvidia = "/venv/lib/python3.11/site-packages/nvidia";
  machine.variables["VIRTUAL_ENV"] = "/venv";
  add_cuda(nvidia + "/cuda_runtime");
  machine.files[nvidia + "/nccl/include/nccl.h"] =
      "#define NCCL_MAJOR 2\n#define NCCL_MINOR 21\n#define NCCL_PATCH 5\n";
  machine.files[nvidia + "/nccl/lib/libnccl.so.2"] = empty_library;
  const Backend cuda = backend(Check::cuda);
  EXPECT_EQ(cuda.version, "12.4");
  EXPECT_EQ(cuda.parts.at("nccl").version, "2.21.5");
  EXPECT_EQ(cuda.parts.at("nccl").library, nvidia + "/nccl/lib/libnccl.so.2");
  EXPECT_THAT(cuda.architectures, ElementsAre("50", "60", "70", "80", "90"));
  EXPECT_THAT(codes(Check::cuda), Contains("architectures-assumed"));
  EXPECT_THAT(flags("gloo"), Contains("-DUSE_CUDA=OFF")) << "there is no nvcc";
}

TEST_F(Backends, CudaIsFoundInDebiansLayout) {
  add_cuda("/usr");
  machine.variables["CUDA_HOME"] = "/usr/lib/cuda";
  EXPECT_EQ(backend(Check::cuda).root, "/usr");
}

TEST_F(Backends, AGivenRootThatIsBrokenFailsAndLeavesInfinibandAlone) {
  add_full_cuda();
  add_cuda("/opt/half");
  machine.remove("/opt/half/lib");
  machine.variables["CUDA_HOME"] = "/opt/half";
  const Report report = machine.report_with(Check::cuda);
  EXPECT_EQ(report.status(Check::cuda), Status::fail);
  EXPECT_THAT(finding_of(report, "toolkit-broken").message, HasSubstr("libcudart.so"));
  EXPECT_TRUE(report.enabled);
  EXPECT_EQ(report.outcome, Status::pass);
}

TEST_F(Backends, WhatAFailedCopyLeavesIsNoRuntimeLibrary) {
  add_full_cuda();
  add_rocm();
  add_poplar();
  machine.variables["POPLAR_SDK_ENABLED"] = poplar;
  const auto expect_found = [&](const std::string& content, bool found) {
    for (const auto& [check, library] :
         {std::pair{Check::cuda, std::string("/usr/local/cuda-12.4/lib/libcudart.so")},
          {Check::rocm, "/opt/rocm-6.1.0/lib/libamdhip64.so"},
          {Check::ipu, poplar + "/lib/libpoplar.so"}}) {
      machine.files[library] = content;
      const Report report = machine.report_with(check);
      EXPECT_EQ(report.backends.at(check).found, found) << library << ": " << content;
      EXPECT_EQ(std::ranges::contains(codes_of(report), "toolkit-broken"), !found)
          << library << ": " << content;
    }
  };
  for (const char* content : {"", "\177ELF", "libcudart.so.12.4.127", "version https://git-lfs"}) {
    expect_found(content, false);
  }
  expect_found(std::string(64, '\0'), false);
  expect_found("/* GNU ld script */", true);
  expect_found("\nINPUT(libcudart.so.12)", true);
}

TEST_F(Backends, ArchitecturesAreTheUsersElseTheVisibleGpus) {
  add_full_cuda();
  add_gpus({"8.0", "9.0"});
  EXPECT_THAT(backend(Check::cuda).architectures, ElementsAre("80", "90"));
  machine.variables["CUDA_VISIBLE_DEVICES"] = "GPU-a1";
  EXPECT_THAT(backend(Check::cuda).architectures, ElementsAre("90"));
  machine.variables["CUDA_VISIBLE_DEVICES"] = "0,7,1";
  EXPECT_EQ(backend(Check::cuda).devices.size(), 1U);
  EXPECT_THAT(backend(Check::cuda).architectures, ElementsAre("80", "90"))
      << "CUDA orders by speed";
  machine.variables["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID";
  EXPECT_THAT(backend(Check::cuda).architectures, ElementsAre("80"));
  machine.variables["CUDA_VISIBLE_DEVICES"] = "";
  EXPECT_THAT(backend(Check::cuda).devices, IsEmpty());
  machine.variables["TORCH_CUDA_ARCH_LIST"] = "7.0 8.6+PTX";
  EXPECT_THAT(backend(Check::cuda).architectures, ElementsAre("70", "86"));
  machine.variables["CUDAARCHS"] = "80-real;120";
  EXPECT_THAT(backend(Check::cuda).architectures, ElementsAre("80-real", "120"));
  EXPECT_THAT(codes(Check::cuda), Contains("architecture-unsupported"));
}

TEST_F(Backends, CudasMismatchesEachHaveAFinding) {
  add_full_cuda();
  add_gpus({"12.0", "3.5"}, "470.82.01");
  machine.runs["cuda-trial"] = {Ending::exited, 1, "", "ptxas fatal   : Unsupported .version\n"};
  machine.files["/opt/stubs/libcuda.so"] = "";
  machine.variables["LD_LIBRARY_PATH"] = "/opt/stubs";
  EXPECT_THAT(backend(Check::cuda).architectures, ElementsAre("90"));
  EXPECT_THAT(codes(Check::cuda), IsSupersetOf({"gpu-too-new", "gpu-left-out", "gpu-driver-old",
                                                "cuda-trial-failed", "cuda-stub-on-path"}));
}

TEST_F(Backends, RocmReadsVersionsAndTheKfdTopology) {
  add_rocm();
  EXPECT_EQ(backend(Check::rocm).version, "6.1.40091");
  EXPECT_THAT(finding_of(machine.report_with(Check::rocm), "toolkit-part-missing").message,
              HasSubstr("no hipcc, no hipblas"));
  machine.files["/opt/rocm-6.1.0/.info/version"] = "6.1.0-82\n";
  machine.files["/opt/rocm-6.1.0/include/hipblas/hipblas-version.h"] =
      "#define hipblasVersionMajor 2\n#define hipblaseVersionMinor 1\n#define hipblasVersionPatch "
      "0\n";
  const std::string nodes = "/sys/class/kfd/kfd/topology/nodes/";
  machine.files[nodes + "0/properties"] = "simd_count 0\ngfx_target_version 0\n";
  machine.files[nodes + "1/properties"] =
      "simd_count 416\ngfx_target_version 90010\nlocation_id 49408\ndomain 0\n";
  machine.files[nodes + "2/properties"] = "simd_count 192\ngfx_target_version 110000\n";
  const Backend rocm = backend(Check::rocm);
  EXPECT_EQ(rocm.version, "6.1.0");
  EXPECT_EQ(rocm.parts.at("hipblas").version, "2.1.0");
  EXPECT_THAT(rocm.architectures, ElementsAre("gfx90a", "gfx1100"));
  EXPECT_EQ(rocm.devices.at(0).pci_address, "0000:c1:00.0");
  EXPECT_THAT(codes(Check::rocm), Contains("kfd-access"));
  machine.files["/dev/kfd"] = "";
  EXPECT_THAT(codes(Check::rocm), Not(Contains("kfd-access")));
  machine.variables["ROCR_VISIBLE_DEVICES"] = "1";
  EXPECT_THAT(backend(Check::rocm).architectures, ElementsAre("gfx1100"));
}

TEST_F(Backends, AnUnpackedPoplarSdkNamesItsScriptsAndItsPytorch) {
  add_poplar();
  EXPECT_EQ(backend(Check::ipu).version, "3.3.0");
  EXPECT_EQ(backend(Check::ipu).pytorch_needed, "2.0.1");
  EXPECT_EQ(finding_of(machine.report_with(Check::ipu), "ipu-sdk-not-enabled").fix,
            "source " + poplar + "/enable.sh && source " + popart + "/enable.sh");
  machine.variables["POPLAR_SDK_ENABLED"] = poplar;
  EXPECT_THAT(codes(Check::ipu), Not(Contains("ipu-sdk-not-enabled")));
  machine.variables["PYTHONPATH"] = "/py";
  machine.files["/py/torch-2.1.0+cpu.dist-info/METADATA"] = "";
  EXPECT_EQ(finding_of(machine.report_with(Check::ipu), "ipu-version-mismatch").fix,
            "pip install torch==2.0.1");
}

TEST_F(Backends, TheEmulatorIsChosenOnlyWithNoIpuAtAll) {
  add_poplar();
  Options options;
  options.with = {Check::ipu};
  const auto exports = [&] { return render_env(plan_job(machine.examine(options))); };
  EXPECT_THAT(exports(), HasSubstr("export POPTORCH_IPU_MODEL='1'"));
  EXPECT_THAT(codes(Check::ipu), Contains("ipu-emulated"));
  machine.variables["IPUOF_VIPU_API_HOST"] = "192.0.2.9";
  EXPECT_THAT(exports(), Not(HasSubstr("POPTORCH")));
  EXPECT_THAT(codes(Check::ipu), Contains("ipu-fabric-no-roce"));
  machine.add_pci_device("pci0000:00/0000:1a:00.0", "0x1d95", "0x120000");
  EXPECT_EQ(backend(Check::ipu).ipu_access, "local");
}

TEST_F(Backends, EachGpuGetsItsNearestUsablePort) {
  add_gpus({"9.0", "9.0", "9.0", "9.0"});
  const std::string bridge = "pci0000:00/0000:00:01.0/0000:01:00.0/";
  machine.add_pci_device(bridge + "0000:02:01.0/0000:0b:00.0", "0x10de", "0x030200");
  machine.add_pci_device(bridge + "0000:02:03.0/0000:03:00.0/0000:04:00.0/0000:1b:00.0", "0x10de",
                         "0x030200");
  machine.add_pci_device("pci0000:20/0000:20:01.0/0000:2b:00.0", "0x10de", "0x030200", "1");
  machine.add_pci_device("pci0000:30/0000:30:01.0/0000:3b:00.0", "0x10de", "0x030200", "2");
  const Strings adapters = {"pci0000:28/0000:28:01.0/0000:29:00.0",
                            bridge + "0000:02:02.0/0000:0c:00.0",
                            "pci0000:30/0000:30:02.0/0000:3c:00.0"};
  for (std::size_t i = 0; i < adapters.size(); ++i) {
    machine.add_pci_device(adapters[i], "0x15b3", "0x020700", std::to_string((4 - i) % 3));
    machine.links["/sys/class/infiniband/m" + std::to_string(i) + "/device"] =
        "/sys/devices/" + adapters[i];
  }
  machine.set_devinfo(device_text("m0") + ib_port(1) + device_text("m1") + ib_port(1) +
                      device_text("m2") + ib_port(1, "PORT_DOWN (1)"));
  Strings routes;
  for (const GpuRoute& route : machine.report_with(Check::gpudirect).gpudirect) {
    routes.push_back(route.port.value_or(Selection{}).device + " " + route.distance);
  }
  EXPECT_THAT(routes, ElementsAre("m1 PIX", "m1 PXB", "m0 PHB", "m0 SYS"));
  EXPECT_THAT(codes(Check::gpudirect), Contains("peer-memory-missing"));
  machine.files["/proc/modules"] = "ib_core 1 2 nvidia_peermem, Live\n";
  EXPECT_FALSE(machine.report_with(Check::gpudirect).passed(Check::gpudirect));
  machine.files["/proc/modules"] += "nvidia_peermem 16384 0 - Live\n";
  EXPECT_TRUE(machine.report_with(Check::gpudirect).passed(Check::gpudirect));
}

TEST_F(Backends, AGpuOfUnknownCapabilityIsNotLeftOutInSilence) {
  add_full_cuda();
  add_gpus({"8.0", "[N/A]"});
  EXPECT_THAT(backend(Check::cuda).architectures, ElementsAre("70", "80", "90"));
  EXPECT_THAT(codes(Check::cuda), Contains("architectures-assumed"));
}

TEST_F(Backends, TheNvccOnPathBeatsARuntimeInConda) {
  add_full_cuda();
  add_cuda("/conda");
  machine.variables["CONDA_PREFIX"] = "/conda";
  EXPECT_EQ(backend(Check::cuda).root, "/conda");
  machine.variables["PATH"] += ":/usr/local/cuda-12.4/bin";
  EXPECT_EQ(backend(Check::cuda).root, "/usr/local/cuda-12.4");
}

TEST_F(Backends, WhatIsSimplyAbsentIsNamed) {
  for (const Check check : {Check::cuda, Check::rocm, Check::ipu})
    EXPECT_THAT(codes(check), Contains("toolkit-missing"));
  EXPECT_THAT(codes(Check::gpudirect), Contains("no-gpu"));
}

TEST_F(Backends, AJetsonsGpuIsSeen) {
  add_full_cuda();
  machine.add_program("/usr/local/cuda-12.4/bin/nvcc", "compute_80\ncompute_87\ncompute_90\n");
  machine.add_program("/usr/bin/nvidia-smi",
                      "54d0709b-1f2e-5d3c-8a4b-0123456789ab, [N/A], 540.4.0, 8.7, Orin (nvgpu)\n");
  machine.variables["CUDA_VISIBLE_DEVICES"] = "GPU-54d0";
  const Backend cuda = backend(Check::cuda);
  ASSERT_EQ(cuda.devices.size(), 1U);
  EXPECT_EQ(cuda.devices[0].name, "Orin (nvgpu)");
  EXPECT_EQ(cuda.devices[0].pci_address, "");
  EXPECT_THAT(cuda.architectures, ElementsAre("87"));
}

TEST_F(Backends, AGpuThatNvidiaSmiCannotReachIsReportedAndStillBuiltFor) {
  add_full_cuda();
  for (const int status : {0, 15}) {
    machine.add_program(
        "/usr/bin/nvidia-smi",
        "GPU-a0ff, 00000000:0B:00.0, 550.54.15, 9.0, NVIDIA X\n"
        "Unable to determine the device handle for GPU0000:1B:00.0: Unknown Error\n",
        "", status);
    const Report report = machine.report_with(Check::cuda);
    EXPECT_THAT(finding_of(report, "gpu-query-failed").message, HasSubstr("GPU0000:1B:00.0"));
    EXPECT_EQ(report.backends.at(Check::cuda).devices.size(), 1U);
    EXPECT_THAT(report.backends.at(Check::cuda).architectures, ElementsAre("70", "80", "90"));
  }
  machine.add_program("/usr/bin/nvidia-smi", "No devices were found\n", "", 6);
  EXPECT_THAT(codes(Check::cuda), Not(Contains("gpu-query-failed")));
}

TEST_F(Backends, TheHpcSdksWrapperLeadsToItsToolkitAndItsNccl) {
  const std::string sdk = "/opt/nvidia/hpc_sdk/Linux_x86_64/24.9";
  add_full_cuda();
  add_full_cuda(sdk + "/cuda/11.8", 11080);
  add_full_cuda(sdk + "/cuda/12.6", 12060);
  add_library(sdk + "/comm_libs/nccl", "nccl", "nccl.h");
  add_library(sdk + "/math_libs/12.6", "cublas", "cublas_api.h");
  machine.add_program(sdk + "/compilers/bin/nvcc", "");
  machine.variables["PATH"] += ":" + sdk + "/compilers/bin";
  const Backend cuda = backend(Check::cuda);
  EXPECT_EQ(cuda.root, sdk + "/cuda/12.6");
  EXPECT_EQ(cuda.parts.at("nccl").library, sdk + "/comm_libs/nccl/lib/libnccl.so");
  EXPECT_EQ(cuda.parts.at("cublas").include_dir, sdk + "/math_libs/12.6/include");

  machine.add_program(sdk + "/compilers/bin/nvcc", "", "#$ TOP=" + sdk + "/cuda/11.8/bin/..\n");
  machine.links[sdk + "/cuda/11.8/bin/.."] = sdk + "/cuda/11.8";
  EXPECT_EQ(backend(Check::cuda).version, "11.8") << "the wrapper's own word comes first";
}

TEST_F(Backends, TheNvccThatTheUserNamesDecidesTheToolkit) {
  add_full_cuda("/a");
  add_full_cuda("/b");
  machine.add_program("/usr/bin/clang++", "");
  machine.variables["CUDA_HOME"] = "/a";
  for (const char* variable : {"CUDACXX", "CMAKE_CUDA_COMPILER", "CUDA_NVCC_EXECUTABLE"}) {
    machine.variables[variable] = "/b/bin/nvcc";
    EXPECT_EQ(backend(Check::cuda).root, "/b") << variable;
    machine.variables[variable] = "clang++";
    EXPECT_EQ(backend(Check::cuda).root, "/a") << variable;
    machine.variables.erase(variable);
  }
}

TEST_F(Backends, CublasComesFromTheToolkitAndCudnnFromAnywhere) {
  add_full_cuda();
  add_library("/conda", "cublas", "cublas_api.h");
  add_library("/conda", "cudnn", "cudnn.h");
  machine.variables["CUDA_HOME"] = "/usr/local/cuda-12.4";
  machine.variables["CONDA_PREFIX"] = "/conda";
  EXPECT_EQ(backend(Check::cuda).parts.count("cublas"), 0U);
  EXPECT_EQ(backend(Check::cuda).parts.at("cudnn").library, "/conda/lib/libcudnn.so");
  add_library("/mine", "cudnn", "cudnn.h");
  machine.variables["CUDNN_INCLUDE_DIR"] = "/mine/include";
  for (const char* library : {"/mine/lib", "/mine/lib/libcudnn.so"}) {
    machine.variables["CUDNN_LIBRARY"] = library;
    EXPECT_EQ(backend(Check::cuda).parts.at("cudnn").include_dir, "/mine/include");
    EXPECT_EQ(backend(Check::cuda).parts.at("cudnn").library, "/mine/lib/libcudnn.so");
  }
}

TEST_F(Backends, PytorchsNamesForArchitecturesAreUnderstood) {
  add_full_cuda();
  machine.variables["TORCH_CUDA_ARCH_LIST"] = "Ampere;Hopper+PTX;8.6(8.0)";
  EXPECT_THAT(backend(Check::cuda).architectures, ElementsAre("80", "86", "90"));
  EXPECT_THAT(codes(Check::cuda), Not(Contains("architecture-unsupported")));
}

TEST_F(Backends, RocmBuildsForTheArchitectureThatTheUserMakesItSee) {
  add_rocm();
  add_amd_gpu(110003);
  machine.variables["HSA_OVERRIDE_GFX_VERSION"] = "11.0.0";
  EXPECT_THAT(backend(Check::rocm).architectures, ElementsAre("gfx1100"));
  machine.variables["HSA_OVERRIDE_GFX_VERSION"] = "nonsense";
  EXPECT_THAT(backend(Check::rocm).architectures, ElementsAre("gfx1103"));
  machine.variables["HSA_OVERRIDE_GFX_VERSION_1"] = "9.0.10";
  EXPECT_THAT(backend(Check::rocm).architectures, ElementsAre("gfx90a"));
}

TEST_F(Backends, RocmIsFoundAsItsNewerPackagesLayItOut) {
  add_rocm("/opt/rocm/core-7.9");
  add_rocm("/opt/rocm/core-7.14");
  EXPECT_EQ(backend(Check::rocm).root, "/opt/rocm/core-7.14");
  machine.links["/opt/rocm/core"] = "/opt/rocm/core-7.9";
  EXPECT_EQ(backend(Check::rocm).root, "/opt/rocm/core");
  machine.variables["ROCM_PATH"] = "/opt/rocm";
  EXPECT_EQ(backend(Check::rocm).root, "/opt/rocm/core");
}

TEST_F(Backends, RocmsWheelsAreFoundAndNeverUnpackedByUs) {
  const std::string packages = "/venv/lib/python3.13/site-packages";
  add_rocm("/elsewhere");
  machine.add_program("/usr/bin/rocm-sdk", "/elsewhere\n");
  EXPECT_EQ(backend(Check::rocm).root, "/elsewhere");
  machine.variables["VIRTUAL_ENV"] = "/venv";
  machine.files[packages + "/rocm_sdk_devel/_devel.tar"] = "";
  EXPECT_FALSE(backend(Check::rocm).found);
  EXPECT_THAT(finding_of(machine.report_with(Check::rocm), "toolkit-broken").message,
              HasSubstr("rocm-sdk init"));
  machine.remove(packages + "/rocm_sdk_devel");
  add_rocm(packages + "/_rocm_sdk_devel");
  add_rocm();
  EXPECT_EQ(backend(Check::rocm).root, packages + "/_rocm_sdk_devel");
}

TEST_F(Backends, PoplarIsFoundInAFolderOfSdks) {
  const std::string root = "/opt/poplar/poplar_sdk-ubuntu_20_04-3.3.0/poplar-ubuntu_20_04-3.3.0";
  add_library(root, "poplar", "poplar/Graph.hpp");
  machine.files[root + "/include/poplar/Engine.hpp"] = "";
  EXPECT_EQ(backend(Check::ipu).root, root);
}

TEST_F(Backends, GpudirectIsGloosAndNamesWhatOthersCanUse) {
  add_amd_gpu(90010);
  machine.files["/sys/kernel/mm/memory_peers/amdkfd/version"] = "1.0\n";
  Report report = machine.report_with(Check::gpudirect);
  EXPECT_EQ(report.status(Check::gpudirect), Status::fail);
  EXPECT_THAT(finding_of(report, "gpudirect-nvidia-only").message, HasSubstr("RCCL can use"));
  EXPECT_EQ(report.gpudirect.size(), 1U) << "the nearest port is still worth knowing";
  add_gpus({"9.0"});
  report = machine.report_with(Check::gpudirect);
  EXPECT_THAT(finding_of(report, "peer-memory-missing").message, HasSubstr("dma-buf"));
  machine.files["/proc/modules"] = "nv_peer_mem 16384 0 - Live\n";
  EXPECT_THAT(machine.report_with(Check::gpudirect).checks.at(Check::gpudirect).summary,
              HasSubstr("Gloo can use"));
}

}  // namespace
}  // namespace ibdetect
