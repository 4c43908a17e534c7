#pragma once

#include <string>
#include <vector>

#include "minsalt/detail/workload.hpp"

namespace minsalt::detail {

/// The meaning of RunOptions::devices.
struct DeviceSelection {
  bool uses_cpu = true;
  /// Every GPU joins a search that is likely to outlast its start-up. No driver is loaded before.
  bool is_automatic = false;
  /// Otherwise, these devices.
  std::vector<std::string> device_ids{};
  DeviceShare share{};
  std::optional<std::chrono::steady_clock::time_point> deadline{};
};

/// Loads the drivers if a device other than the CPU is named. Throws std::invalid_argument for an
/// unknown name, a device that does not exist, and a GPU with a CPU-only strategy or back end.
DeviceSelection select_devices(const RunOptions& options, DeviceShare share = {});

/// The GPUs of `share`.
std::vector<std::string> list_gpu_ids(DeviceShare share);

}  // namespace minsalt::detail
