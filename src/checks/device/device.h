#pragma once

#include "checks/device/facts.h"
#include "model/check.h"

// The check `device`: ibv_devinfo lists a device that Gloo can drive.
namespace ibdetect {

namespace code {
inline constexpr Code library_shadowed{.name = "library-shadowed", .effect = Effect::warns_jobs};
inline constexpr Code target_needed{.name = "target-needed"};
inline constexpr Code target_architecture{.name = "target-architecture",
                                          .effect = Effect::warns_builds};
inline constexpr Code target_library_missing{.name = "target-library-missing",
                                             .effect = Effect::warns_builds};
inline constexpr Code target_library_old{.name = "target-library-old",
                                         .effect = Effect::warns_builds};
inline constexpr Code devinfo_missing{.name = "devinfo-missing", .absence = Absence::without_rdma};
inline constexpr Code devinfo_failed{.name = "devinfo-failed", .effect = Effect::warns_jobs};
inline constexpr Code devinfo_timeout{.name = "devinfo-timeout"};
inline constexpr Code no_kernel_support{.name = "no-kernel-support",
                                        .absence = Absence::without_rdma};
inline constexpr Code no_device{.name = "no-device", .absence = Absence::without_rdma};
inline constexpr Code transport_unsupported{.name = "transport-unsupported"};
inline constexpr Code provider_missing{.name = "provider-missing"};
inline constexpr Code provider_mismatch{.name = "provider-mismatch"};
inline constexpr Code device_node_missing{.name = "device-node-missing"};
inline constexpr Code device_permission{.name = "device-permission"};
inline constexpr Code device_not_listed{.name = "device-not-listed"};
inline constexpr Code device_open_failed{.name = "device-open-failed"};
inline constexpr Code driver_missing{.name = "driver-missing"};
inline constexpr Code hardware_unused{.name = "hardware-unused", .effect = Effect::warns_builds};
}  // namespace code

Judgement judge_device(const Facts& facts, const Machine& machine, const Settings& settings);
/// The part of judge_device() that concerns the machine alone.
Judgement judge_listed_devices(const Machine& machine);
/// Says why each device that the kernel has is missing from ibv_devinfo's list. With
/// `is_decisive`, no usable device is left, and each cause fails the check.
void explain_missing_devices(const Machine& machine, bool is_decisive, Judgement& judgement);
/// Warns when the job would load another libibverbs than the one linked.
void compare_runtime_library(const Facts& facts, const Machine& machine, Judgement& judgement);
/// In mode auto, fails the check where a program that is linked here would not start on the target.
void judge_target_loader(const Facts& facts, const Machine& target, const Settings& settings,
                         Judgement& judgement);

}  // namespace ibdetect
