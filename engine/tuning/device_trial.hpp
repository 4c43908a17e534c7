#pragma once

#include <optional>
#include <string>

#include "minsalt/tune.hpp"

namespace minsalt::detail {

/// Searches `job` on one device alone for a quarter of the options' duration, after its warm-up.
/// Returns nothing after a stop request.
std::optional<DeviceSample> measure_device(Job job, const std::string& device_id,
                                           const TuneOptions& options);

}  // namespace minsalt::detail
