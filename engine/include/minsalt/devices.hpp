#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "minsalt/detail/require_cxx20.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// A device that can run a search beside the CPU threads.
struct DeviceInfo {
  /// The API and the device's index in it: "cuda:0", "opencl:1".
  std::string id;
  std::string name;
  /// False for an OpenCL device that is not a GPU, such as PoCL's CPU.
  bool is_gpu = false;

  bool operator==(const DeviceInfo&) const = default;
};

/// A device failed to start, compile or launch, or returned a wrong result. The message starts with
/// the device's id and names the cause.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Returns the CUDA devices, then the OpenCL devices. A card that both APIs list appears once, as
/// a CUDA device, though its OpenCL id stays valid. The first call loads the drivers, which can
/// take seconds. A driver that is missing or fails contributes no device. Thread-safe.
std::vector<DeviceInfo> list_devices();

/// Returns one line for each API that contributes no device to list_devices(), with the cause.
/// Thread-safe.
std::vector<std::string> list_driver_errors();

}  // namespace minsalt
