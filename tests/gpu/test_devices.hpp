// The devices that the tests and benchmarks run on, and the loop that drives a scanner.
#pragma once

#include <cstdlib>
#include <ranges>
#include <stdexcept>
#include <string>
#include <vector>

#include "minsalt/detail/device_scanner.hpp"

namespace minsalt::test {

/// The ids in $MINSALT_TEST_DEVICES, separated by commas. By default, one listed device of each
/// name.
inline std::vector<std::string> get_test_device_ids() {
  if (const char* ids = std::getenv("MINSALT_TEST_DEVICES"))  // NOLINT(concurrency-mt-unsafe)
    return std::string_view(ids) | std::views::split(',') |
           std::ranges::to<std::vector<std::string>>();
  std::vector<std::string> ids;
  std::string previous_name;
  for (const DeviceInfo& device : list_devices()) {
    if (device.name != previous_name) ids.push_back(device.id);
    previous_name = device.name;
  }
  if (ids.empty()) throw std::runtime_error("no device is listed: install pocl-opencl-icd");
  return ids;
}

/// Searches the job's range with one submission at a time, and returns what oracle() does.
inline std::vector<Hit> search_on_device(detail::DeviceScanner& scanner, const ValidJob& job) {
  std::vector<Hit> hits;
  for (Range rest = job.range();;) {
    if (job.best()) {
      scanner.submit(rest, 1, hits.empty() ? std::nullopt : std::optional(hits[0].digest));
    } else {
      scanner.submit(rest, job.count() - hits.size(), {});
    }
    const detail::DeviceScanResult result = scanner.wait();
    if (result.filter_error) std::rethrow_exception(result.filter_error);
    if (job.best() && !result.hits.empty()) hits.clear();
    hits.append_range(result.hits);
    if (result.last_salt == rest.to || (!job.best() && hits.size() == job.count())) return hits;
    rest.from = result.last_salt + 1;
  }
}

}  // namespace minsalt::test
