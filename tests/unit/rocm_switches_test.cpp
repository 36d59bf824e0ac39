// When a project gets ROCm, and with which switches.
#include "switches_fixture.h"

namespace ibdetect {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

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
  machine.runs["hip-packages"] = {Ending::exited, 1, "-- loading packages",
                                  "CMake Error at hip-config.cmake:9 (find_package):\n"
                                  "  Could not find a package\n  provided by \"amd_comgr\"\n\n"
                                  "  Or, 3.3 has been removed from CMake.\n"};
  EXPECT_EQ(takers(Check::rocm), "paddle");
  EXPECT_THAT(messages("gloo"),
              HasSubstr(": Could not find a package provided by \"amd_comgr\" Or"));
  machine.runs["hip-packages CMAKE_POLICY_VERSION_MINIMUM WITH_CXX"] = {Ending::exited, 0};
  EXPECT_THAT(flags("gloo"), Contains("-DCMAKE_POLICY_VERSION_MINIMUM=3.5"));
  machine.runs.clear();
  machine.runs["hip-packages"] = {Ending::exited, 127, "", "pyenv: cmake: command not found\n"};
  EXPECT_EQ(takers(Check::rocm), all_rocm) << "a broken CMake says nothing about ROCm";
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
}

TEST_F(Switches, PytorchIsToldOfDeviceLibrariesThatRocmPathWouldHide) {
  machine.remove(cuda);
  add_whole_rocm();
  machine.runs["hip-steps"] = {Ending::exited, 0, "", " \"clang\" \"/else where/ocml.bc\"\n"};
  EXPECT_THAT(flags("pytorch"), Contains("HIP_DEVICE_LIB_PATH=/else where"));
  machine.files[rocm_root + "/amdgcn/bitcode/ocml.bc"] = "";
  EXPECT_THAT(flags("pytorch"), Not(Contains(HasSubstr("HIP_DEVICE_LIB_PATH"))));
}

TEST_F(Switches, PytorchNeedsRocmsLibrariesToLoad) {
  machine.remove(cuda);
  add_whole_rocm();
  machine.add_program("/usr/bin/cmake", "");
  machine.runs["hip-packages LIBRARIES"] = machine.runs["hip-packages LIBRARIES WITH_CXX"] = {
      Ending::exited, 1, "-- loading packages",
      "CMake Error at a.cmake:1 (message):\n  no libhipsolver_fortran.so\n"};
  EXPECT_EQ(takers(Check::rocm), "gloo paddle flexflow");
  EXPECT_THAT(messages("pytorch"), HasSubstr("no libhipsolver_fortran.so"));
}

TEST_F(Switches, WhatPytorchNeedsOfRocmFollowsItsRelease) {
  machine.remove(cuda);
  add_whole_rocm();
  machine.files[rocm_root + "/lib/cmake/rocprofiler-sdk/config.cmake"] = "";
  machine.files[rocm_root + "/include/rocm-core/rocm_version.h"] = "";
  EXPECT_THAT(flags("pytorch"), IsSupersetOf({"USE_ROCM=1", "USE_KINETO=0"}));
  machine.files[rocm_root + "/.info/version"] = "7.2.4";
  EXPECT_THAT(flags("pytorch"), AllOf(Contains("USE_ROCM=1"), Not(Contains("USE_KINETO=0"))));
  machine.files[rocm_root + "/.info/version"] = "7.14.0";
  EXPECT_THAT(messages("pytorch"), HasSubstr("will not build without hipfile"));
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

}  // namespace
}  // namespace ibdetect
