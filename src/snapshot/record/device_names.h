#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "host/recording.h"
#include "snapshot/record/text_redactor.h"

namespace ibdetect {

/// Gives the RDMA devices and the GPUs of a recording names under which the same ones are selected.
class DeviceNames {
 public:
  /// Tells `redactor` the new names. It must outlive this object.
  DeviceNames(const Recording& recording, TextRedactor& redactor);

  /// The redacted value of a variable that selects devices by the start of their names, which an
  /// alias would not match. Empty for any other variable.
  [[nodiscard]] std::optional<std::string> redact_list(std::string_view variable,
                                                       const std::string& value) const;

 private:
  void rename_adapters();
  void rename_gpus(const Recording& recording);
  [[nodiscard]] Strings adapter_entries(const std::string& entry) const;

  TextRedactor& redactor_;
  Strings adapters_;
  Strings new_names_;  ///< one for each adapter
  Strings gpu_ids_;    ///< as CUDA_VISIBLE_DEVICES spells them
};

/// Whether a line that a tool printed for this purpose describes a GPU.
bool lists_a_gpu(std::string_view purpose, std::string_view line);

}  // namespace ibdetect
