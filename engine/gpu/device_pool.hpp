#pragma once

#include <deque>
#include <future>
#include <stop_token>
#include <string>
#include <vector>

#include "gpu/device_feeder.hpp"
#include "gpu/device_selection.hpp"

namespace minsalt::detail {

/// The selected devices of one job, and when they join its searches.
class DevicePool {
 public:
  DevicePool(ValidJob job, DeviceSelection selection,
             DeviceScannerFactory make_scanner = make_device_scanner);

  /// Runs one feeder thread for each device, until the search ends, `stop` is requested or every
  /// device is dropped.
  void run(OrderedSearch<Hit>& search, const std::stop_token& stop);

 private:
  bool wait_for_gpus(OrderedSearch<Hit>& search, const std::stop_token& stop);
  void add_feeders(const std::vector<std::string>& device_ids);

  ValidJob job_;
  DeviceSelection selection_;
  DeviceScannerFactory make_scanner_;
  const Clock::time_point start_time_ = Clock::now();
  std::future<std::vector<std::string>> gpu_ids_;
  std::deque<DeviceFeeder> feeders_;
};

/// Whether an automatic selection should start the GPUs of a search that is `age` old, and whose
/// CPU threads have made `progress`.
bool is_gpu_worthwhile(const ValidJob& job, const Progress& progress, Seconds age);

}  // namespace minsalt::detail
