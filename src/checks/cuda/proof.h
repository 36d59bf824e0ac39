#pragma once

#include <span>

#include "checks/cuda/host_compilers.h"
#include "checks/cuda/kernel.h"

namespace ibdetect {

/// Finds a host compiler with which nvcc builds a kernel that the project's C++ compiler can link.
class KernelProver {
 public:
  /// `nvcc` may have arguments. `layout` is the toolkit's.
  KernelProver(Survey& survey, Strings nvcc, const Toolkit& toolkit, const Layout& layout);

  /// Starts the trial of the likeliest host compiler.
  void start();
  KernelProof prove();

 private:
  [[nodiscard]] Strings nvcc_with(const std::string& host_compiler) const;
  [[nodiscard]] Command steps_with(const std::string& host_compiler) const;
  [[nodiscard]] Trial trial_with(const std::string& host_compiler,
                                 std::span<const std::string> architectures,
                                 KernelProof& proof) const;
  std::vector<Trial> start_trials(const std::string& host_compiler, KernelProof& proof) const;
  [[nodiscard]] std::string nvccs_own_choice() const;
  [[nodiscard]] std::string first_choice() const;
  void insist_on_cxx20(KernelProof& proof) const;
  [[nodiscard]] KernelProof attempt(const std::string& host_compiler) const;
  [[nodiscard]] KernelProof search_on_from(KernelProof first) const;
  [[nodiscard]] KernelProof judge_by_release() const;
  void name_a_way_out(KernelProof& proof) const;

  Survey& survey_;
  Host& host_;
  Strings nvcc_;  ///< with the user's flags
  Kernel kernel_;
  std::string config_header_;
  std::string named_;        ///< by the user for the build system, or fixed by CMake
  bool is_settled_ = false;  ///< no other host compiler may be tried
  bool is_enabled_ = false;
};

}  // namespace ibdetect
