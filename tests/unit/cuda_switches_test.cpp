// When a project gets CUDA, and with which switches.
#include "switches_fixture.h"

namespace ibdetect {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

TEST_F(Switches, PytorchRefusesAnNvccOfAnotherRelease) {
  set_nvcc(cuda, "compute_90 Cuda compilation tools, release 12.8, V12.8.93");
  EXPECT_EQ(takers(Check::cuda), "gloo paddle flexflow flexflow-train");
  set_nvcc(cuda, "compute_90 Cuda compilation tools, release 12.6, V12.6.85");
  EXPECT_EQ(takers(Check::cuda), all_cuda);
}

TEST_F(Switches, EachProjectGetsTheHostCompilerThatWorkedWithoutItsOlderRuntime) {
  machine.add_program("/usr/bin/c++", "", gcc_steps(16));
  machine.add_program("/usr/bin/g++-12", "", gcc_steps(12));
  machine.variables["CMAKE_CUDA_HOST_COMPILER"] = "g++-12";
  const std::string exclusion = "IMPLICIT_LINK_DIRECTORIES_EXCLUDE=/usr/lib/gcc/12";
  for (const char* project : {"gloo", "flexflow-train"}) {
    EXPECT_THAT(flags(project), IsSupersetOf(Strings{"-DCMAKE_CUDA_HOST_COMPILER=/usr/bin/g++-12",
                                                     "-DCMAKE_PLATFORM_" + exclusion}));
  }
  EXPECT_THAT(flags("paddle"),
              Contains("-DCMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES=/usr/lib/gcc/12"));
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
  EXPECT_EQ(takers(Check::cuda), all_cuda) << "an earlier snapshot keeps its switches";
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

TEST_F(Switches, PaddleGetsPlainArchitecturesAndByDefaultNoneAbove90) {
  set_nvcc(cuda, "compute_80 compute_90 compute_100");
  EXPECT_THAT(flags("paddle"), IsSupersetOf({"-DCUDA_ARCH_BIN=80;90", "-Dcuda_arch_ptx=90"}));
  EXPECT_THAT(messages("paddle"), HasSubstr("no native code, for 100 and later"));
  machine.variables["CUDAARCHS"] = "90a;100f";
  EXPECT_THAT(flags("paddle"), Contains("-DCUDA_ARCH_BIN=90;100"));
  EXPECT_THAT(messages("paddle"), AllOf(HasSubstr("cannot be given 90a, so it builds 90,"),
                                        HasSubstr("cannot be given 100f, so it builds 100,")));
}

TEST_F(Switches, AMissingCudaHeaderStopsExactlyTheProjectsThatIncludeIt) {
  const auto whole = machine.files;
  const std::string but_pytorch = "gloo paddle flexflow flexflow-train";
  const std::string but_paddle = "gloo pytorch flexflow flexflow-train";
  for (const auto& [header, left] :
       std::map<std::string, std::string>{{"nvml.h", but_pytorch},
                                          {"thrust", but_pytorch},
                                          {"nvjpeg.h", but_paddle},
                                          {"nvToolsExt.h", but_paddle},
                                          {"cuda_profiler_api.h", "gloo flexflow flexflow-train"},
                                          {"cupti.h", all_cuda}}) {
    machine.files = whole;
    machine.remove(cuda + "/include/" + header);
    EXPECT_EQ(takers(Check::cuda), left) << header;
    EXPECT_EQ(std::ranges::contains(flags("pytorch"), std::string("USE_KINETO=0")),
              header == "cupti.h");
  }
  machine.files = whole;
  machine.remove(cuda + "/include/nvml.h");
  machine.files["/mine/nvml.h"] = "";
  machine.runs["include-dirs"] = {Ending::exited, 0, "",
                                  "#include <...> search starts here:\n /mine\n"};
  EXPECT_EQ(takers(Check::cuda), all_cuda) << "the compiler finds that one";
  machine.remove(cuda + "/lib64");
  EXPECT_THAT(messages("pytorch"), HasSubstr("will not build without libcuda.so"));
}

TEST_F(Switches, TheHostCompilerReachesTheBuildsInsidePytorchAndPaddle) {
  machine.add_program("/usr/bin/g++-12", "", gcc_steps(12));
  machine.variables["CUDAHOSTCXX"] = "g++-12";
  machine.variables["NVCC_APPEND_FLAGS"] = "-G";
  machine.variables["CUDAFLAGS"] = "-lineinfo";
  EXPECT_THAT(
      flags("pytorch"),
      IsSupersetOf({"NVCC_APPEND_FLAGS=-G -ccbin=/usr/bin/g++-12", "CMAKE_CUDA_FLAGS=-lineinfo",
                    "CUDNN_ROOT=/usr/local/cuda/lib:/usr/local/cuda/include"}));
  EXPECT_THAT(flags("paddle"),
              Contains(testing::StartsWith(
                  "-DEXTERNAL_OPTIONAL_ARGS=-DCUDA_HOST_COMPILER=/usr/bin/g++-12;")));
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
