// The switches that each project gets. docs/backends.md says which were tried on the real project.
#include "switches_fixture.h"

namespace ibdetect {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

TEST_F(Switches, EachProjectGetsItsOwnSpelling) {
  add_gpus({"8.0", "9.0"});
  add_poplar();
  machine.variables["POPLAR_SDK_ENABLED"] = poplar;
  EXPECT_EQ(takers(Check::cuda), all_cuda);
  EXPECT_THAT(flags("gloo"),
              IsSupersetOf({"-DUSE_IBVERBS=ON", "-DIBVERBS_LIBRARIES=/usr/lib/libibverbs.so",
                            "-DCMAKE_CUDA_ARCHITECTURES=80;90", "-DUSE_NCCL=ON"}));
  EXPECT_THAT(flags("pytorch"),
              IsSupersetOf({"USE_GLOO_IBVERBS=1", "TORCH_CUDA_ARCH_LIST=8.0;9.0", "USE_ROCM=0"}));
  EXPECT_THAT(flags("paddle"),
              AllOf(Contains("-DCUDA_ARCH_BIN=80;90"), Not(Contains(HasSubstr("PTX"))),
                    Not(Contains(testing::StartsWith("-DCUDA_TOOLKIT_ROOT_DIR_INTERNAL")))));
  EXPECT_THAT(flags("flexflow"), IsSupersetOf({"-DFF_GASNET_CONDUIT=ibv", "-DFF_GPU_BACKEND=cuda",
                                               "-DFF_CUDA_ARCH=80,90"}));
  EXPECT_THAT(flags("flexflow-train"),
              IsSupersetOf({"-DCUDAToolkit_ROOT=/usr/local/cuda", "-DNCCL_ROOT=/usr/local/cuda",
                            "-DCMAKE_CUDA_ARCHITECTURES=80;90"}));
  EXPECT_THAT(flags("poptorch"), ElementsAre("-DPOPLAR_DIR=" + poplar, "-DPOPART_DIR=" + popart));
  machine.variables["CPATH"] = "/mine";
  EXPECT_THAT(flags("bess-kge"),
              Contains("CPATH=" + popart + "/include:" + poplar + "/include:/mine"));
  machine.set_devinfo("", "No IB devices found", 255);
  EXPECT_THAT(flags("flexflow"), Contains("-DFF_LEGION_NETWORKS="));
  EXPECT_THAT(flags("flexflow"), Not(Contains(HasSubstr("CONDUIT"))));
}

TEST_F(Switches, CudaWinsOverRocmUnlessTheUserSaysOtherwise) {
  add_whole_rocm();
  EXPECT_THAT(flags("paddle"), IsSupersetOf({"-DWITH_GPU=ON", "-DWITH_ROCM=OFF"}));
  machine.variables["WITH_ROCM"] = "on";
  EXPECT_THAT(flags("paddle"), IsSupersetOf({"-DWITH_GPU=OFF", "-DWITH_ROCM=ON"}));
  machine.variables["USE_CUDA"] = "0";
  EXPECT_THAT(flags("pytorch"), IsSupersetOf({"USE_CUDA=0", "USE_ROCM=1"}));
  machine.variables["FF_GPU_BACKEND"] = "hip_rocm";
  EXPECT_THAT(flags("flexflow"), Contains("-DFF_GPU_BACKEND=hip_rocm"));
  EXPECT_THAT(flags("flexflow"), Not(Contains(HasSubstr("CUDA"))));
}

TEST_F(Switches, TheBackendFollowsTheGpusThatAreThere) {
  add_whole_rocm();
  add_amd_gpu(90010);
  EXPECT_EQ(takers(Check::cuda), "");
  EXPECT_EQ(takers(Check::rocm), all_rocm);
  EXPECT_THAT(codes(Check::cuda), Contains("gpu-other-vendor")) << "also where ROCm is not asked";
  EXPECT_THAT(flags("gloo"),
              IsSupersetOf({"-DCMAKE_HIP_COMPILER=/opt/rocm-6.1.0/llvm/bin/clang++",
                            "-DCMAKE_HIP_ARCHITECTURES=gfx90a", "-DGLOO_ROCM_ARCH=gfx90a"}));
  EXPECT_THAT(flags("pytorch"), Contains("HIP_CLANG_PATH=/opt/rocm-6.1.0/llvm/bin"));
  machine.variables["CUDAARCHS"] = "90";
  EXPECT_EQ(takers(Check::cuda), all_cuda) << "a list of one's own is for other machines";

  machine.remove("/sys/class/kfd");
  machine.remove(cuda);
  add_gpus({"9.0"});
  EXPECT_EQ(takers(Check::rocm), "");
}

TEST_F(Switches, AMissingPartStopsExactlyTheProjectsThatNeedIt) {
  const auto whole = machine.files;
  for (const auto& [part, left] :
       std::map<std::string, std::string>{{"cudnn", "gloo pytorch"},
                                          {"cublas", "gloo"},
                                          {"nccl", "gloo pytorch paddle flexflow"},
                                          {"curand", "gloo flexflow-train"},
                                          {"cusolver", "gloo flexflow flexflow-train"},
                                          {"nvrtc", "gloo flexflow flexflow-train"},
                                          {"cufile", all_cuda}}) {
    machine.files = whole;
    machine.remove(cuda + "/lib/lib" + part);
    EXPECT_EQ(takers(Check::cuda), left) << part;
  }
  machine.files = whole;
  machine.remove(cuda + "/lib/libcufile");
  machine.remove(cuda + "/lib/libcudnn");
  EXPECT_THAT(flags("pytorch"), IsSupersetOf({"USE_CUDA=1", "USE_CUDNN=0", "USE_CUFILE=0"}));
  EXPECT_THAT(flags("paddle"), IsSupersetOf({"-DWITH_GPU=OFF", "-DWITH_NCCL=OFF"}));
  EXPECT_THAT(messages("paddle"),
              AllOf(HasSubstr("cuda is off: paddle will not build without cudnn"),
                    HasSubstr("Fix: Install")));
}

TEST_F(Switches, APoplarSdkThatIsNotEnabledIsHandedOverWholeOrLeftOff) {
  add_poplar();
  machine.variables["PATH"] = "/usr/bin";
  machine.variables["CMAKE_PREFIX_PATH"] = "/mine";
  EXPECT_EQ(takers(Check::ipu), "bess-kge");
  EXPECT_THAT(messages("paddle"), HasSubstr("ipu is off: the Poplar SDK is unpacked but not "
                                            "enabled in this shell. Fix: source " +
                                            poplar));
  EXPECT_THAT(flags("bess-kge"),
              IsSupersetOf({"PATH=" + poplar + "/bin:/usr/bin", "POPLAR_SDK_ENABLED=" + poplar,
                            "CMAKE_PREFIX_PATH=" + popart + ":" + poplar + ":/mine"}));
  machine.variables["WITH_IPU"] = "ON";
  EXPECT_EQ(takers(Check::ipu), "paddle bess-kge");
  machine.add_program(poplar + "/bin/popc", "");
  machine.variables["PATH"] += ":" + poplar + "/bin";
  EXPECT_EQ(takers(Check::ipu), "paddle poptorch bess-kge") << "as a module file enables it";
}

TEST_F(Switches, TheIpuProjectsNeedThePopartOfPoplarsRelease) {
  add_poplar();
  machine.variables["POPLAR_SDK_ENABLED"] = poplar;
  EXPECT_EQ(takers(Check::ipu), "paddle poptorch bess-kge");
  machine.files[popart + "/include/popart/version.hpp"] =
      "#define POPART_VERSION_MAJOR 3\n#define POPART_VERSION_MINOR 2\n";
  EXPECT_EQ(takers(Check::ipu), "");
  EXPECT_THAT(messages("paddle"), HasSubstr("ipu is off: popart 3.2 does not match Poplar 3.3"));
  machine.remove(popart);
  EXPECT_EQ(takers(Check::ipu), "");
}

TEST_F(Switches, EachProjectHasItsOwnOldestRelease) {
  machine.files[cuda + "/include/cudnn.h"] = "#define CUDNN_MAJOR 8\n#define CUDNN_MINOR 0\n";
  EXPECT_THAT(flags("pytorch"), IsSupersetOf({"USE_CUDA=1", "USE_CUDNN=0"}));
  EXPECT_THAT(messages("pytorch"), HasSubstr("cudnn is off: pytorch needs cudnn 8.1"));
  add_cuda(cuda, 12100);
  EXPECT_EQ(takers(Check::cuda), all_cuda) << "12.10 is later than 12.6";
  add_cuda(cuda, 11060);
  EXPECT_EQ(takers(Check::cuda), "gloo paddle flexflow");
  EXPECT_THAT(messages("pytorch"), HasSubstr("needs CUDA 12.6 or later, and this is 11.6"));
}

TEST_F(Switches, TheUsersOwnSwitchWinsOverAnObstacle) {
  add_cuda(cuda, 12040);
  machine.variables["USE_CUDA"] = "1";
  EXPECT_THAT(flags("pytorch"), IsSupersetOf({"USE_CUDA=1", "CUDA_PATH=/usr/local/cuda"}));
  EXPECT_THAT(plan("pytorch").warnings, ElementsAre(HasSubstr("cuda is on as you asked, but")));
  machine.variables["USE_CUDA"] = "0";
  EXPECT_EQ(messages("pytorch"), "");
}

TEST_F(Switches, AVersionedNameServesOnlyABuildThatIsGivenTheFile) {
  drop_link("cudnn");
  drop_link("nccl");
  EXPECT_EQ(takers(Check::cuda), "gloo pytorch flexflow flexflow-train");
  EXPECT_THAT(flags("pytorch"), Contains("USE_CUDNN=0"));
  EXPECT_THAT(messages("pytorch"),
              HasSubstr("ln -s libcudnn.so.9 /usr/local/cuda/lib/libcudnn.so"));
  EXPECT_THAT(flags("flexflow"), Contains("-DCUDNN_LIBRARY=/usr/local/cuda/lib/libcudnn.so.9"));
  EXPECT_THAT(flags("flexflow-train"),
              Contains("-DNCCL_LIBRARIES=/usr/local/cuda/lib/libnccl.so.9"));
  drop_link("cudart");
  EXPECT_EQ(takers(Check::cuda), "");
}

TEST_F(Switches, ARequiredBackendThatIsOffFailsThePlan) {
  Options options;
  options.require = {Check::cuda};
  const auto succeeds = [&](const char* project) {
    return plan_build(find_project(project), machine.examine(options)).succeeds;
  };
  machine.remove(cuda + "/lib/libcublas");
  EXPECT_TRUE(succeeds("gloo"));
  EXPECT_FALSE(succeeds("pytorch"));
  EXPECT_FALSE(succeeds("poptorch"));
}

}  // namespace
}  // namespace ibdetect
