#pragma once

#include <memory>
#include <string_view>

#include "gpu/device.hpp"

namespace minsalt::detail {

/// Returns the process's one caching Device for `device_id`, and opens it on the first call. It
/// loads only the driver that the id names. Throws DeviceError. Thread-safe.
std::shared_ptr<Device> open_device(std::string_view device_id);

/// Throws DeviceError unless a driver lists `device_id`. It loads that driver, and opens no device.
void check_device_id(std::string_view device_id);

}  // namespace minsalt::detail
