#pragma once

#include "checks/backend/toolkit.h"
#include "checks/cuda/cuda.h"
#include "checks/survey.h"
#include "toolchain/compiler.h"

namespace ibdetect {

/// What the trial of a kernel is, whether nvcc or clang compiles it.
class Kernel {
 public:
  /// `layout` is the toolkit's.
  Kernel(Survey& survey, const Toolkit& toolkit, const Layout& layout);

  /// `compile` lacks only its input and output. The link is the one that CMake writes, with the
  /// folders of `host_compiler`, unless they hold an older libstdc++; those go into `proof`.
  [[nodiscard]] Trial trial(Command compile, const Strings& host_compiler,
                            KernelProof& proof) const;
  /// Writes the result and its cause into `proof`. `folders` are others on the command line.
  void read(const Process& run, Strings folders, KernelProof& proof) const;
  /// Whether one of `compilers`, or the project's, is not there. That becomes the result in
  /// `proof`.
  bool lacks_a_compiler(Strings compilers, KernelProof& proof) const;

  const CudaArchitectures architectures;
  const Compiler project;

 private:
  Host& host_;
  std::string version_;
  std::string runtime_dir_;
};

}  // namespace ibdetect
