#include <gmock/gmock.h>

#include "fake_machine.h"
#include "render/render.h"

namespace ibdetect {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

class Backends : public testing::Test {
 public:
  Backends() { machine.set_devinfo(device_text("mlx5_0") + ib_port(1)); }

  void add_cuda(const std::string& root) {
    machine.files[root + "/include/cuda.h"] =
        "#define CUDA_VERSION_X 1\n#  define CUDA_VERSION 12040\r\n";
    machine.files[root + "/include/cuda_runtime.h"] = "";
    machine.files[root + "/lib/libcudart.so.12"] = empty_library;
  }
  void add_full_cuda() {
    add_cuda("/usr/local/cuda-12.4");
    machine.files["/usr/local/cuda-12.4/include/crt/host_config.h"] = "#if __GNUC__ > 13\n";
    machine.add_program("/usr/local/cuda-12.4/bin/nvcc",
                        "compute_70\ncompute_80\ncompute_86\ncompute_90\n");
  }
  void add_gpus(const Strings& capabilities, const std::string& driver = "550.54.15") {
    std::string out;
    for (std::size_t i = 0; i < capabilities.size(); ++i) {
      const std::string digit = std::to_string(i);
      out += "GPU-a" + digit + "ff, 00000000:" + digit + "B:00.0, " + driver + ", " +
             capabilities[i] + ", NVIDIA X\n";
    }
    machine.add_program("/usr/bin/nvidia-smi", out);
  }
  void add_rocm() {
    machine.files["/opt/rocm-6.1.0/include/hip/hip_version.h"] =
        "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 1\n#define HIP_VERSION_PATCH "
        "40091\n";
    machine.files["/opt/rocm-6.1.0/include/hip/hip_runtime.h"] = "";
    machine.files["/opt/rocm-6.1.0/lib/libamdhip64.so"] = empty_library;
  }
  void add_poplar() {
    for (const char* file :
         {"include/poplar/Graph.hpp", "include/poplar/Engine.hpp", "enable.sh"}) {
      machine.files[poplar + "/" + file] = "";
    }
    machine.files[poplar + "/lib/libpoplar.so"] = empty_library;
    machine.files[popart + "/include/popart/version.hpp"] =
        "#define POPART_VERSION_MAJOR 3\n#define POPART_VERSION_MINOR 3\n#define "
        "POPART_VERSION_PATCH 0\n";
    machine.files[popart + "/lib/libpopart.so"] = empty_library;
    machine.files["/opt/poplar_sdk/poptorch-3.3.0+113432_ubuntu_20_04-cp38-cp38-linux_x86_64.whl"] =
        "";
  }
  Backend backend(Check check) { return machine.report_with(check).backends.at(check); }
  Strings codes(Check check) { return codes_of(machine.report_with(check)); }
  Strings flags(const std::string& project) {
    Options options;
    options.with = {Check::cuda, Check::rocm, Check::ipu};
    return split(render_flags(plan_build(find_project(project), machine.examine(options))), "\n");
  }

  FakeMachine machine;
  const std::string poplar = "/opt/poplar_sdk/poplar-ubuntu_20_04-3.3.0+7857-b67b";
  const std::string popart = "/opt/poplar_sdk/popart-ubuntu_20_04-3.3.0+7857-b67b";
};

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
         {std::pair{Check::cuda, std::string("/usr/local/cuda-12.4/lib/libcudart.so.12")},
          {Check::rocm, "/opt/rocm-6.1.0/lib/libamdhip64.so"},
          {Check::ipu, poplar + "/lib/libpoplar.so"}}) {
      machine.files[library] = content;
      const Report report = machine.report_with(check);
      EXPECT_EQ(report.backends.at(check).found, found) << library << ": " << content;
      EXPECT_EQ(has(codes_of(report), "toolkit-broken"), !found) << library << ": " << content;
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
  machine.add_program("/usr/bin/gcc", "", "gcc version 14.2.0 (Debian)\n");
  machine.files["/opt/stubs/libcuda.so"] = "";
  machine.variables["LD_LIBRARY_PATH"] = "/opt/stubs";
  EXPECT_THAT(backend(Check::cuda).architectures, ElementsAre("90"));
  EXPECT_THAT(codes(Check::cuda), IsSupersetOf({"gpu-too-new", "gpu-too-old", "gpu-driver-old",
                                                "host-compiler-too-new", "cuda-stub-on-path"}));
}

TEST_F(Backends, RocmReadsVersionsAndTheKfdTopology) {
  add_rocm();
  EXPECT_EQ(backend(Check::rocm).version, "6.1.40091");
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

TEST_F(Backends, EachProjectGetsItsOwnSpelling) {
  add_full_cuda();
  add_gpus({"8.0", "9.0"});
  add_poplar();
  EXPECT_THAT(flags("gloo"),
              IsSupersetOf({"-DUSE_IBVERBS=ON", "-DIBVERBS_LIBRARIES=/usr/lib/libibverbs.so",
                            "-DCMAKE_CUDA_ARCHITECTURES=80;90", "-DUSE_NCCL=OFF"}));
  EXPECT_THAT(flags("pytorch"),
              IsSupersetOf({"USE_GLOO_IBVERBS=1", "TORCH_CUDA_ARCH_LIST=8.0;9.0", "USE_ROCM=0"}));
  EXPECT_THAT(flags("flexflow"), IsSupersetOf({"-DFF_GASNET_CONDUIT=ibv", "-DFF_GPU_BACKEND=cuda",
                                               "-DFF_CUDA_ARCH=80,90"}));
  EXPECT_THAT(flags("poptorch"), ElementsAre("-DPOPLAR_DIR=" + poplar, "-DPOPART_DIR=" + popart));
  machine.variables["CPATH"] = "/mine";
  EXPECT_THAT(flags("bess-kge"),
              Contains("CPATH=" + popart + "/include:" + poplar + "/include:/mine"));
  machine.set_devinfo("", "No IB devices found", 255);
  EXPECT_THAT(flags("flexflow"), Contains("-DFF_LEGION_NETWORKS="));
  EXPECT_THAT(flags("flexflow"), Not(Contains(HasSubstr("CONDUIT"))));
}

TEST_F(Backends, CudaWinsOverRocmUnlessTheUserSaysOtherwise) {
  add_full_cuda();
  add_rocm();
  EXPECT_THAT(flags("paddle"), IsSupersetOf({"-DWITH_GPU=ON", "-DWITH_ROCM=OFF"}));
  machine.variables["WITH_ROCM"] = "on";
  EXPECT_THAT(flags("paddle"), IsSupersetOf({"-DWITH_GPU=OFF", "-DWITH_ROCM=ON"}));
  machine.variables["USE_CUDA"] = "0";
  EXPECT_THAT(flags("pytorch"), IsSupersetOf({"USE_CUDA=0", "USE_ROCM=1"}));
  machine.variables["FF_GPU_BACKEND"] = "hip_rocm";
  EXPECT_THAT(flags("flexflow"), Contains("-DFF_GPU_BACKEND=hip_rocm"));
  EXPECT_THAT(flags("flexflow"), Not(Contains(HasSubstr("CUDA"))));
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

}  // namespace
}  // namespace ibdetect
