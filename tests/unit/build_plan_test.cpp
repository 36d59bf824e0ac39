// The switches that each project gets. docs/backends.md says which were tried on the real project.
#include "backend_fixture.h"
#include "checks/cuda/cuda.h"
#include "checks/rocm/rocm.h"

namespace ibdetect {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

/// It starts with a CUDA 12.6 that every project takes.
class Switches : public Backends {
 public:
  Switches() { add_whole_cuda(cuda); }

  void add_whole_cuda(const std::string& root) {
    add_full_cuda(root, 12060);
    set_nvcc(root, "compute_50 compute_60 compute_70 compute_80 compute_86 compute_90");
    for (const std::string name : {"cufft", "cufile", "curand", "cusparse", "nccl", "nvrtc"})
      add_library(root, name, name + ".h");
    add_library(root, "cusolver", "cusolverDn.h");
    add_library(root, "cublas", "cublas_api.h");
    add_library(root, "cudnn", "cudnn.h", "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 1\n");
    machine.files[root + "/lib64/stubs/libcuda.so"] = empty_library;
  }
  void set_nvcc(const std::string& root, const std::string& output) {
    machine.add_program(root + "/bin/nvcc", output);
  }
  void add_whole_rocm() {
    add_rocm();
    machine.add_program(rocm_root + "/bin/hipcc", "");
    machine.add_program(rocm_root + "/llvm/bin/clang++", "",
                        "\tgfx906\n\tgfx908\n\tgfx90a\n\tgfx942\n");
    machine.files[rocm_root + "/lib/cmake/hip-lang/hip-lang-config.cmake"] = "";
    add_library(rocm_root, "hipblas", "hipblas/hipblas-version.h");
    add_library(rocm_root, "MIOpen", "miopen/version.h");
    add_library(rocm_root, "rccl", "rccl/rccl.h");
    for (const Feature package : feature::rocm_packages)
      machine.files[rocm_root + "/lib/cmake/" + std::string(package.part) + "/config.cmake"] = "";
  }
  /// Leaves only libNAME.so.9, as a wheel does.
  void drop_link(const std::string& name) {
    machine.remove(cuda + "/lib/lib" + name + ".so");
    machine.files[cuda + "/lib/lib" + name + ".so.9"] = empty_library;
  }

  /// The projects that get the backend.
  std::string takers(Check backend) {
    Strings names;
    for (const Project& project : known_projects()) {
      if (std::ranges::contains(plan(project.name).features_on, Feature{backend}))
        names.emplace_back(project.name);
    }
    return join(names, " ");
  }
  std::string messages(const std::string& project) {
    BuildPlan made = plan(project);
    made.remarks.append_range(made.warnings);
    return join(made.remarks, "\n");
  }

  static std::string gcc_steps(int release) {
    const std::string number = std::to_string(release);
    return "gcc version " + number + ".1.0\n collect2 -o <scratch> -L/usr/lib/gcc/x/../" + number +
           " -L/usr/lib\n";
  }

  const Process too_new = {
      Ending::exited, 1, "",
      "/cuda/crt/host_config.h:137:2: error: #error -- unsupported GNU version! gcc versions later "
      "than 13 are not supported! The nvcc flag\n"};
  const std::string cuda = "/usr/local/cuda";
  const std::string all_cuda = "gloo pytorch paddle flexflow flexflow-train";
  const std::string all_rocm = "gloo pytorch paddle flexflow";
};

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
                    Not(Contains(HasSubstr("INTERNAL")))));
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
                                          {"nvrtc", "gloo paddle flexflow flexflow-train"},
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

TEST_F(Switches, RocmNeedsItsCompilerAndEachProjectsPackages) {
  machine.remove(cuda);
  add_rocm();
  EXPECT_EQ(takers(Check::rocm), "");
  EXPECT_THAT(messages("gloo"), HasSubstr("rocm is off: gloo will not build without hipcc"));
  add_whole_rocm();
  EXPECT_EQ(takers(Check::rocm), all_rocm);
  machine.remove(rocm_root + "/lib/cmake/hipblaslt");
  EXPECT_EQ(takers(Check::rocm), "gloo paddle flexflow");

  machine.remove(rocm_root + "/lib/cmake/hip-lang");
  EXPECT_EQ(takers(Check::rocm), "paddle");
  machine.files[rocm_root + "/lib/x86_64-linux-gnu/cmake/hip-lang/hip-lang-config.cmake"] = "";
  machine.add_program("/usr/bin/cmake", "cmake version 3.25.1\n");
  EXPECT_THAT(messages("gloo"), HasSubstr("use CMake 3.27"));
  machine.add_program("/usr/bin/cmake", "cmake version 3.27.9\n");
  EXPECT_THAT(flags("gloo"), Contains("-DUSE_ROCM=ON"));
}

TEST_F(Switches, RocmIsOffWhereTheClangThatCmakeCallsCannotCompileHip) {
  machine.remove(cuda);
  add_whole_rocm();
  machine.remove(rocm_root + "/llvm");
  machine.add_program(rocm_root + "/bin/hipconfig", "/usr/bin");
  machine.add_program("/usr/bin/clang++", "", "clang: error: cannot find HIP runtime\n", 1);
  EXPECT_EQ(takers(Check::rocm), "paddle") << "it calls hipcc";
  EXPECT_THAT(messages("gloo"),
              HasSubstr("/usr/bin/clang++ cannot build a HIP kernel: clang: error: cannot find"));
  machine.add_program("/usr/bin/clang++-15", "");
  machine.variables["HIPCXX"] = "clang++-15";
  EXPECT_THAT(flags("gloo"),
              IsSupersetOf({"-DUSE_ROCM=ON", "-DCMAKE_HIP_COMPILER=/usr/bin/clang++-15"}));
}

TEST_F(Switches, RocmIsOffWhereCmakeCannotLoadHipsPackages) {
  machine.remove(cuda);
  add_whole_rocm();
  machine.add_program("/usr/bin/cmake", "");
  EXPECT_THAT(flags("gloo"), Not(Contains(HasSubstr("POLICY"))));
  machine.runs["hip-packages"] = {Ending::exited, 1, "",
                                  "CMake Error at hip-config.cmake:9 (find_package):\n"
                                  "  Could not find a package\n  provided by \"amd_comgr\"\n\n"
                                  "  Or, add -DCMAKE_POLICY_VERSION_MINIMUM=3.5 to try\n"};
  EXPECT_EQ(takers(Check::rocm), "paddle");
  EXPECT_THAT(messages("gloo"),
              HasSubstr(": Could not find a package provided by \"amd_comgr\" Or"));
  machine.runs["hip-packages CMAKE_POLICY_VERSION_MINIMUM WITH_CXX"] = {Ending::exited, 0};
  EXPECT_THAT(flags("gloo"), Contains("-DCMAKE_POLICY_VERSION_MINIMUM=3.5"));
  machine.runs["hip-packages"] = {};
  EXPECT_EQ(takers(Check::rocm), all_rocm) << "an earlier snapshot keeps its answer";
}

TEST_F(Switches, PaddleIsJudgedByHipcc) {
  machine.remove(cuda);
  add_whole_rocm();
  machine.add_program(rocm_root + "/bin/hipcc", "", "Can't locate File/Which.pm\n", 2);
  EXPECT_EQ(takers(Check::rocm), "gloo pytorch flexflow");
  EXPECT_THAT(messages("paddle"), HasSubstr("hipcc cannot build a HIP kernel: Can't locate"));
}

TEST_F(Switches, ASnapshotFromBeforeTheHipTrialKeepsItsVerdict) {
  machine.remove(cuda);
  add_whole_rocm();
  machine.runs["hip-build"] = machine.runs["hip-steps"] = {};
  EXPECT_EQ(takers(Check::rocm), all_rocm);
  machine.programs[rocm_root + "/llvm/bin/clang++"].code = 1;
  EXPECT_EQ(takers(Check::rocm), "paddle");
}

TEST_F(Switches, TheDefaultAmdTargetsAreThoseThatTheCompilerKnows) {
  machine.remove(cuda);
  add_whole_rocm();
  machine.add_program(rocm_root + "/llvm/bin/clang++", "", "gfx90a gfx942 gfx950 gfx1100");
  EXPECT_THAT(flags("pytorch"), Contains("PYTORCH_ROCM_ARCH=gfx90a;gfx942;gfx950"));
  const std::string libraries = rocm_root + "/lib/llvm/amdgcn/bitcode";
  machine.files[libraries + "/hip.bc"] = "";
  EXPECT_THAT(flags("pytorch"), Contains("HIP_DEVICE_LIB_PATH=" + libraries));
}

TEST_F(Switches, RocmIsOffForAnInstinctCardWithoutItsDriver) {
  machine.remove(cuda);
  add_whole_rocm();
  machine.add_pci_device("pci0000:00/0000:05:00.0", "0x1002", "0x030000");
  EXPECT_EQ(takers(Check::rocm), all_rocm) << "that one drives a screen";
  machine.add_pci_device("pci0000:00/0000:06:00.0", "0x1002", "0x120000");
  EXPECT_EQ(takers(Check::rocm), "");
  EXPECT_THAT(messages("gloo"), HasSubstr("no driver for its AMD GPU at PCI 0000:06:00.0"));
  machine.variables["PYTORCH_ROCM_ARCH"] = "gfx942";
  EXPECT_EQ(takers(Check::rocm), all_rocm);
}

TEST_F(Switches, RocmIsOffForATargetThatItsCompilerDoesNotKnow) {
  add_whole_rocm();
  add_amd_gpu(120001);
  EXPECT_EQ(takers(Check::rocm), "");
  EXPECT_THAT(codes(Check::rocm), Contains("architecture-unsupported"));
  add_amd_gpu(90402, 2);
  EXPECT_THAT(flags("pytorch"), IsSupersetOf({"USE_ROCM=1", "PYTORCH_ROCM_ARCH=gfx942"}));
  EXPECT_THAT(codes(Check::rocm), Contains("gpu-left-out"));
  machine.variables["PYTORCH_ROCM_ARCH"] = "gfx90a:xnack+";
  EXPECT_EQ(takers(Check::rocm), all_rocm);
  machine.variables["PYTORCH_ROCM_ARCH"] = "gfx90a;gfx950";
  EXPECT_EQ(takers(Check::rocm), "");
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

TEST_F(Switches, PytorchRefusesAnNvccOfAnotherRelease) {
  set_nvcc(cuda, "compute_90 Cuda compilation tools, release 12.8, V12.8.93");
  EXPECT_EQ(takers(Check::cuda), "gloo paddle flexflow flexflow-train");
  set_nvcc(cuda, "compute_90 Cuda compilation tools, release 12.6, V12.6.85");
  EXPECT_EQ(takers(Check::cuda), all_cuda);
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

TEST_F(Switches, EachProjectGetsTheHostCompilerThatWorkedWithoutItsOlderRuntime) {
  machine.add_program("/usr/bin/c++", "", gcc_steps(16));
  machine.add_program("/usr/bin/g++-12", "", gcc_steps(12));
  machine.variables["CMAKE_CUDA_HOST_COMPILER"] = "g++-12";
  const std::string exclusion = "IMPLICIT_LINK_DIRECTORIES_EXCLUDE=/usr/lib/gcc/12";
  for (const char* project : {"gloo", "paddle", "flexflow-train"}) {
    EXPECT_THAT(flags(project), IsSupersetOf(Strings{"-DCMAKE_CUDA_HOST_COMPILER=/usr/bin/g++-12",
                                                     "-DCMAKE_PLATFORM_" + exclusion}));
  }
  EXPECT_THAT(flags("flexflow"), Contains("-DCUDA_HOST_COMPILER=/usr/bin/g++-12"));
  EXPECT_THAT(flags("pytorch"),
              IsSupersetOf(Strings{"CUDAHOSTCXX=/usr/bin/g++-12", "CMAKE_CUDA_" + exclusion}));
  machine.add_program("/usr/bin/c++", "", gcc_steps(11));
  EXPECT_THAT(flags("gloo"), Not(Contains(HasSubstr("EXCLUDE")))) << "the newer runtime must stay";
}

TEST_F(Switches, TheInstalledHostCompilersAreTriedNewestFirstUnlessTheUserNamesOne) {
  machine.runs["cuda-steps"] = {Ending::exited, 0, "", "#$ \"/usr/bin\"/g++-14 -o a.out\n"};
  for (const int release : {9, 12, 13, 14})
    machine.add_program("/usr/bin/g++-" + std::to_string(release), "", gcc_steps(release));
  machine.runs["cuda-trial /usr/bin/g++-14"] = too_new;
  EXPECT_THAT(flags("gloo"), Contains("-DCMAKE_CUDA_HOST_COMPILER=/usr/bin/g++-13"));
  for (const auto& [variable, value] :
       std::map<std::string, std::string>{{"CUDAHOSTCXX", "g++-14"},
                                          {"NVCC_CCBIN", "g++-14"},
                                          {"CUDAFLAGS", "-ccbin g++-14"},
                                          {"NVCC_PREPEND_FLAGS", " -ccbin=g++-14"}}) {
    machine.variables[variable] = value;
    EXPECT_EQ(takers(Check::cuda), "") << variable;
    EXPECT_THAT(messages("gloo"),
                HasSubstr("are not supported. Fix: export CUDAHOSTCXX=/usr/bin/g++-13"));
    machine.variables.erase(variable);
  }

  machine.runs["cuda-trial"] = {Ending::exited, 2, "", "/usr/include/math.h(79): error: cospi\n"};
  EXPECT_THAT(messages("gloo"), HasSubstr("with /usr/bin/g++-13: /usr/include/math.h(79): error"));
  machine.runs["cuda-trial"] = too_new;
  EXPECT_THAT(messages("gloo"), HasSubstr("Fix: Install gcc 13 or older"));
  machine.variables["CUDAHOSTCXX"] = "g++-15";
  machine.programs["g++-15"] = machine.runs["cuda-steps g++-15"] = {Ending::not_started};
  EXPECT_THAT(messages("gloo"), HasSubstr("the compiler 'g++-15' was not found"));
}

TEST_F(Switches, ClangAsTheCudaCompilerIsTriedAndSuitsOnlySomeProjects) {
  machine.add_program("/usr/bin/clang++", "");
  machine.variables["CUDACXX"] = "clang++";
  EXPECT_EQ(takers(Check::cuda), "gloo flexflow-train");
  EXPECT_THAT(messages("pytorch"), HasSubstr("pytorch needs nvcc"));
  machine.runs["cuda-clang-trial"] = {Ending::exited, 1, "", "a.h:6:1: error: no 'texture'\n"};
  EXPECT_THAT(messages("gloo"), HasSubstr("cannot build a kernel: a.h:6:1: error: no 'texture'"));
  EXPECT_EQ(takers(Check::cuda), "");
  machine.runs["cuda-clang-steps"] = {};
  EXPECT_THAT(messages("gloo"), HasSubstr("cuda is on without a trial"));
}

TEST_F(Switches, ASnapshotWithoutATrialIsJudgedByTheHostCompilersRelease) {
  machine.runs["cuda-steps"] = {};
  machine.add_program("/usr/bin/gcc", "", "gcc version 13.2.0 (Debian)\n");
  EXPECT_EQ(takers(Check::cuda), all_cuda);
  EXPECT_THAT(messages("gloo"), HasSubstr("cuda is on without a trial"));
  machine.add_program("/usr/bin/gcc", "", "gcc version 14.2.0 (Debian)\n");
  EXPECT_EQ(takers(Check::cuda), "");
  machine.variables["NVCC_APPEND_FLAGS"] = "-allow-unsupported-compiler";
  EXPECT_EQ(takers(Check::cuda), all_cuda);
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

TEST_F(Switches, CudaIsOffForADriverThatCannotRunIt) {
  add_gpus({"8.0"}, "525.60.13");
  EXPECT_EQ(takers(Check::cuda), all_cuda) << "any 12.x runs on the driver of 12.0";
  add_gpus({"8.0"}, "470.82.01");
  EXPECT_EQ(takers(Check::cuda), "");
  for (const auto& [variable, value] : {std::pair{"CUDAARCHS", "80"}, {"USE_CUDA", "1"}}) {
    machine.variables[variable] = value;
    EXPECT_THAT(flags("gloo"), Contains("-DUSE_CUDA=ON")) << variable;
    EXPECT_THAT(plan("gloo").warnings, ElementsAre(HasSubstr("driver 470.82.01 is too old")));
    machine.variables.erase(variable);
  }

  machine.files[cuda + "/compat/libcuda.so.560.35.03"] = "";
  machine.links[cuda + "/compat/libcuda.so.1"] = cuda + "/compat/libcuda.so.560.35.03";
  EXPECT_EQ(takers(Check::cuda), "") << "the loader would not take it";
  EXPECT_THAT(messages("gloo"), HasSubstr("Put cuda-compat's /usr/local/cuda/compat first"));
  machine.files["/etc/ld.so.cache"] = cuda + "/compat/libcuda.so.1";
  EXPECT_EQ(takers(Check::cuda), all_cuda);
  machine.remove("/etc/ld.so.cache");
  machine.variables["LD_LIBRARY_PATH"] = cuda + "/compat";
  EXPECT_EQ(takers(Check::cuda), all_cuda);
  std::string& listing = machine.programs["/usr/bin/nvidia-smi"].out;
  listing = replace_all(listing, "NVIDIA X", "NVIDIA GeForce RTX 3090");
  EXPECT_EQ(takers(Check::cuda), "");
  add_gpus({"8.0"}, "418.40.04");
  EXPECT_EQ(takers(Check::cuda), "");
}

TEST_F(Switches, PaddleKeepsTheLetterOfAnArchitectureWhereItCan) {
  set_nvcc(cuda, "compute_90 compute_100");
  machine.variables["CUDAARCHS"] = "90a;100f";
  machine.variables["CUDAFLAGS"] = "-G";
  EXPECT_THAT(flags("paddle"),
              Contains("-DCMAKE_CUDA_FLAGS=-G -gencode arch=compute_90a,code=sm_90a"));
  EXPECT_THAT(messages("paddle"), HasSubstr("cannot be given 100f, so it builds 100,"));
}

TEST_F(Switches, CudaIsOffWhereNoKernelCouldBeBuiltOrRun) {
  add_gpus({"3.5"});
  EXPECT_EQ(takers(Check::cuda), "");
  EXPECT_THAT(codes(Check::cuda),
              AllOf(Contains("gpu-too-old"), Not(Contains("architectures-assumed"))));
  machine.variables["CUDAARCHS"] = "90";
  EXPECT_EQ(takers(Check::cuda), all_cuda);
  machine.variables["CUDAARCHS"] = "90;120";
  EXPECT_EQ(takers(Check::cuda), "");
  machine.variables.erase("CUDAARCHS");
  add_gpus({"3.5", "9.0"});
  EXPECT_EQ(takers(Check::cuda), all_cuda) << "a display card stops nothing";
}

TEST_F(Switches, PtxIsAskedForWhereAGpuWouldLoadIt) {
  const auto torch_list = [](const char* list) {
    return Contains(std::string("TORCH_CUDA_ARCH_LIST=") + list);
  };
  EXPECT_THAT(flags("pytorch"), torch_list("5.0;6.0;7.0;8.0;9.0+PTX"));
  EXPECT_THAT(flags("gloo"),
              Contains("-DCMAKE_CUDA_ARCHITECTURES=50-real;60-real;70-real;80-real;90"));
  add_gpus({"8.0", "12.0"});
  EXPECT_THAT(flags("pytorch"), torch_list("8.0;9.0+PTX"));
  EXPECT_THAT(flags("paddle"),
              IsSupersetOf({"-DCUDA_ARCH_BIN=80;90", "-DCUDA_ARCH_PTX=90", "-Dcuda_arch_ptx=90"}));
  add_gpus({"8.0"});
  machine.variables["CUDAARCHS"] = "80-real;90-virtual";
  EXPECT_THAT(flags("pytorch"), torch_list("8.0;9.0+PTX"));
  machine.variables["CUDAARCHS"] = "80-real;90a";
  EXPECT_THAT(flags("pytorch"), torch_list("8.0;9.0a"));
  machine.variables["CUDAARCHS"] = "70;80";
  EXPECT_THAT(flags("pytorch"), torch_list("7.0;8.0+PTX"));
  machine.variables["TORCH_CUDA_ARCH_LIST"] = "8.6";
  EXPECT_THAT(flags("pytorch"), torch_list("8.6"));
}

TEST_F(Switches, FlexflowServeGetsOnlyNativeCodeFromPascalOn) {
  EXPECT_THAT(flags("flexflow"), Contains("-DFF_CUDA_ARCH=60,70,80,90"));
  add_gpus({"8.9"});
  EXPECT_THAT(flags("flexflow"), Contains("-DFF_CUDA_ARCH=86"));
  for (const char* gpu : {"5.0", "12.0"}) {
    add_gpus({gpu});
    EXPECT_EQ(takers(Check::cuda), "gloo pytorch paddle flexflow-train") << gpu;
    EXPECT_THAT(messages("flexflow"), HasSubstr("flexflow will not build without CUDA or ROCm"));
  }
}

TEST_F(Switches, EveryRootThatABuildReadsNamesTheSameToolkit) {
  add_whole_cuda("/other");
  machine.variables["CUDA_HOME"] = cuda;
  machine.variables["CUDA_PATH"] = "/other";
  machine.variables["CUDA_TOOLKIT_ROOT_DIR"] = "/other";
  machine.variables["PATH"] += ":/other/bin";
  for (const Project& project : known_projects())
    EXPECT_THAT(flags(project.name), Not(Contains(HasSubstr("/other")))) << project.name;
  EXPECT_THAT(flags("pytorch"), Contains("CUDA_PATH=/usr/local/cuda"));
}

TEST_F(Switches, CondasRootDependsOnTheSearchThatReadsIt) {
  const std::string targets = "/conda/targets/x86_64-linux";
  add_whole_cuda(targets);
  set_nvcc("/conda", "compute_90");
  // The second is our own output, which a later run may find in its environment.
  for (const auto& [variable, value] :
       {std::pair{"CONDA_PREFIX", std::string("/conda")}, {"CUDA_PATH", targets}}) {
    machine.variables = {{"PATH", "/usr/bin"}, {variable, value}};
    EXPECT_THAT(flags("gloo"), Contains("-DCUDAToolkit_ROOT=/conda"));
    EXPECT_THAT(flags("pytorch"), IsSupersetOf(Strings{"CUDA_PATH=" + targets,
                                                       "CUDA_NVCC_EXECUTABLE=/conda/bin/nvcc"}));
    EXPECT_THAT(flags("paddle"), IsSupersetOf(Strings{"-DCUDA_TOOLKIT_ROOT_DIR=" + targets,
                                                      "-DCUDA_TOOLKIT_ROOT_DIR_INTERNAL=" + targets,
                                                      "-DCUDA_NVCC_EXECUTABLE=/conda/bin/nvcc"}));
    EXPECT_THAT(flags("flexflow"), Contains("-DCUDA_PATH=" + targets));
  }
  machine.remove(targets + "/lib64");
  EXPECT_THAT(plan("flexflow").features_on, IsEmpty());
  EXPECT_THAT(messages("flexflow"), HasSubstr("ln -s lib " + targets + "/lib64"));
}

}  // namespace
}  // namespace ibdetect
