#pragma once

#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <stop_token>
#include <string>

#include "minsalt/detail/device_scanner.hpp"
#include "minsalt/detail/ordered_search.hpp"

namespace minsalt::detail {

using DeviceScannerFactory =
    std::function<std::unique_ptr<DeviceScanner>(std::string_view, ValidJob)>;

/// Makes one device an asynchronous worker of a job's searches, one search at a time. It keeps the
/// device's kernels and measured rate from one to the next.
class DeviceFeeder {
 public:
  /// With `has_cpu_workers`, salt lengths that the CPU finishes within a compile are left to it.
  DeviceFeeder(std::string device_id, ValidJob job, bool has_cpu_workers,
               DeviceScannerFactory make_scanner);

  /// Feeds the device from the calling thread until the search ends or `stop` is requested. It
  /// waits for at most one launch then. A device that fails is dropped for good, with a warning.
  void run(OrderedSearch<Hit>& search, const std::stop_token& stop);

  const std::string& get_device_id() const { return device_id_; }
  bool is_dropped() const { return is_dropped_; }

 private:
  bool prepare_scanner(OrderedSearch<Hit>& search);
  void submit_ranges(OrderedSearch<Hit>& search);
  void complete_oldest_range(OrderedSearch<Hit>& search);

  struct Submission {
    Range range;
    Clock::time_point time;
  };

  std::string device_id_;
  ValidJob job_;
  bool has_cpu_workers_;
  DeviceScannerFactory make_scanner_;
  /// Null while `pending_scanner_` has it, and after a failure.
  std::unique_ptr<DeviceScanner> scanner_;
  std::future<std::unique_ptr<DeviceScanner>> pending_scanner_;
  bool is_dropped_ = false;

  std::deque<Submission> submissions_;
  /// Launches of an earlier search, whose results are not needed.
  std::size_t abandoned_count_ = 0;
  ChunkSizer sizer_;
  const Clock::time_point start_time_ = Clock::now();
  Clock::time_point completion_time_;
};

}  // namespace minsalt::detail
