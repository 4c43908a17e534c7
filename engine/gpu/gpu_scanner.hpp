#pragma once

#include <memory>
#include <string>

#include "gpu/device.hpp"
#include "minsalt/detail/device_scanner.hpp"

namespace minsalt::detail {

/// The DeviceScanner for any Device. `device_id` starts the message of each DeviceError.
std::unique_ptr<DeviceScanner> make_gpu_scanner(std::string device_id,
                                                std::shared_ptr<Device> device, ValidJob job);

}  // namespace minsalt::detail
