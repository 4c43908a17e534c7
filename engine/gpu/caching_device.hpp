#pragma once

#include <memory>

#include "gpu/device.hpp"

namespace minsalt::detail {

/// Wraps `device` so that searches share its resources. An equal source is compiled once, even if
/// several threads ask at the same time. A destroyed launcher returns to a pool, so its destructor
/// does not wait for a launch in flight.
std::unique_ptr<Device> make_caching_device(std::unique_ptr<Device> device);

}  // namespace minsalt::detail
