#pragma once

#include <map>
#include <string>

#include "support/text.h"

namespace ibdetect {

/// The user's own values of the variables that a verdict or a plan reads.
struct UserSettings {
  std::map<std::string, std::string> values;

  /// Empty if it is not set. Throws std::out_of_range if nobody asked the host for it.
  [[nodiscard]] const std::string& operator[](const std::string& name) const {
    return values.at(name);
  }
};

namespace variable {
// PyTorch, PopTorch and NCCL read these.
inline constexpr const char* transport = "GLOO_DEVICE_TRANSPORT";
inline constexpr const char* device = "TORCH_GLOO_IBV_NAME";
inline constexpr const char* gid_index = "TORCH_GLOO_IBV_INDEX";
inline constexpr const char* interface = "GLOO_SOCKET_IFNAME";
inline constexpr const char* lazy_init = "TORCH_GLOO_LAZY_INIT";
inline constexpr const char* ipu_model = "POPTORCH_IPU_MODEL";
inline constexpr const char* small_ipu_model = "POPTORCH_SMALL_IPU_MODEL";
inline constexpr const char* nccl_devices = "NCCL_IB_HCA";

// These are ours. They let a later run tell our exports from the user's own settings.
inline constexpr const char* selected_device = "IBDETECT_SELECTED_DEVICE";
inline constexpr const char* selected_gid_index = "IBDETECT_SELECTED_GID_INDEX";
/// The name of the node on which `--peers` proved the port in IBDETECT_SELECTED_*. Launchers copy
/// variables to other nodes, where the proof does not hold.
inline constexpr const char* proved_on = "IBDETECT_PROVED_ON";
inline constexpr const char* selected_port = "IBDETECT_SELECTED_PORT";
inline constexpr const char* exported = "IBDETECT_EXPORTED";
/// Where the user's value of `name` is kept while we have unset it.
inline std::string saved(const std::string& name) { return "IBDETECT_SAVED_" + name; }
}  // namespace variable

inline constexpr const char* ibverbs_transport = "IBVERBS";

/// Every variable that bears on a job.
Strings job_variables();

/// Whether the variable still holds what an earlier `env` or `run` gave it.
bool is_our_export(const UserSettings& environment, const std::string& name);
/// What the user gave the variable, before any earlier `env` or `run` changed it.
std::string users_own(const UserSettings& environment, const std::string& name);

}  // namespace ibdetect
