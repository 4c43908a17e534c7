#include "gpu/device_pool.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "gpu/background_task.hpp"

namespace minsalt::detail {
namespace {

// Several times what loading a driver and compiling a kernel take, since they slow the CPU threads
// meanwhile, and a process that has loaded a driver takes longer to exit.
constexpr double kMinRemainingSeconds = 3;
// One feeder thread checks a device's hits, so where they are common the CPU threads are faster.
constexpr double kMaxHitProbability = 0x1p-16;
// Longer than the CPU takes to compile its own kernel, and so to reach its rate.
constexpr auto kDecisionInterval = std::chrono::milliseconds(5);
constexpr Seconds kMinDecisionAge{0.02};

}  // namespace

bool is_gpu_worthwhile(const ValidJob& job, const Progress& progress, Seconds age) {
  if (age < kMinDecisionAge || progress.tried == 0 || !progress.next) return false;
  double salt_count = static_cast<double>(job.range().to - *progress.next);
  if (!job.best()) {
    if (job.probability() > kMaxHitProbability) return false;
    // A search that has outlasted its odds may have a filter that passes fewer than it states.
    if (age.count() < kMinRemainingSeconds) {
      salt_count = std::min(salt_count,
                            static_cast<double>(job.count() - progress.found) / job.probability());
    }
  }
  return salt_count > kMinRemainingSeconds * static_cast<double>(progress.tried) / progress.seconds;
}

DevicePool::DevicePool(ValidJob job, DeviceSelection selection, DeviceScannerFactory make_scanner)
    : job_(std::move(job)),
      selection_(std::move(selection)),
      make_scanner_(std::move(make_scanner)) {
  add_feeders(selection_.device_ids);
}

void DevicePool::run(OrderedSearch<Hit>& search, const std::stop_token& stop) {
  if (selection_.is_automatic && !wait_for_gpus(search, stop)) return;
  if (feeders_.empty()) return;
  search.enable_async_workers();
  std::vector<std::future<void>> runs;
  runs.reserve(feeders_.size());
  for (DeviceFeeder& feeder : feeders_) {
    runs.push_back(std::async(
        std::launch::async, [&] { search.abort_on_exception([&] { feeder.run(search, stop); }); }));
  }
  runs.clear();
  for (const DeviceFeeder& feeder : feeders_) {
    if (feeder.is_dropped() && selection_.share.dropped_ids != nullptr) {
      selection_.share.dropped_ids->push_back(feeder.get_device_id());
    }
  }
}

// Returns false if `stop` comes before the GPUs are both worthwhile and listed.
bool DevicePool::wait_for_gpus(OrderedSearch<Hit>& search, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stop_requested;
  while (!gpu_ids_.valid() || gpu_ids_.wait_for(Seconds(0)) != std::future_status::ready) {
    stop_requested.wait_for(lock, stop, kDecisionInterval, [] { return false; });
    if (stop.stop_requested()) return false;
    const bool has_time =
        !selection_.deadline || *selection_.deadline > Clock::now() + Seconds(kMinRemainingSeconds);
    if (!gpu_ids_.valid() && has_time &&
        is_gpu_worthwhile(job_, search.get_progress(), Clock::now() - start_time_)) {
      gpu_ids_ = run_in_background([share = selection_.share] { return list_gpu_ids(share); });
    }
  }
  selection_.is_automatic = false;
  add_feeders(gpu_ids_.get());
  return true;
}

void DevicePool::add_feeders(const std::vector<std::string>& device_ids) {
  const std::vector<std::string>* dropped_ids = selection_.share.dropped_ids;
  for (const std::string& id : device_ids) {
    if (dropped_ids != nullptr && std::ranges::contains(*dropped_ids, id)) continue;
    feeders_.emplace_back(id, job_, selection_.uses_cpu, make_scanner_);
  }
}

}  // namespace minsalt::detail
