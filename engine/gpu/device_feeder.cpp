#include "gpu/device_feeder.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "gpu/background_task.hpp"

namespace minsalt::detail {
namespace {

// A long launch amortizes its last, partly filled wave, and a stop waits for one launch.
constexpr ChunkPolicy kLaunchPolicy{Seconds(2e-3), Seconds(25e-3), 1.0 / 16, 64};
constexpr std::uint64_t kLaunchUnit = 4096;
constexpr auto kIdlePollInterval = std::chrono::milliseconds(1);
// Approximate time to compile and self-test a kernel.
constexpr double kCompileSeconds = 0.3;

}  // namespace

DeviceFeeder::DeviceFeeder(std::string device_id, ValidJob job, bool has_cpu_workers,
                           DeviceScannerFactory make_scanner)
    : device_id_(std::move(device_id)),
      job_(std::move(job)),
      has_cpu_workers_(has_cpu_workers),
      make_scanner_(std::move(make_scanner)),
      sizer_(kLaunchUnit) {}

void DeviceFeeder::run(OrderedSearch<Hit>& search, const std::stop_token& stop) {
  try {
    while (!is_dropped_ && !stop.stop_requested() && search.is_running()) {
      if (prepare_scanner(search)) submit_ranges(search);
      if (submissions_.empty()) {
        std::this_thread::sleep_for(kIdlePollInterval);
      } else {
        complete_oldest_range(search);
      }
    }
    abandoned_count_ += submissions_.size();
  } catch (const DeviceError& error) {
    is_dropped_ = true;
    scanner_.reset();
    search.add_warning(std::string(error.what()) + "; the device is no longer used");
  }
  for (const Submission& submission : std::exchange(submissions_, {})) {
    search.requeue_range(submission.range);
  }
}

// Returns whether the scanner has the kernel for the next range. Start-up and compiling run in the
// background, while the device holds no range, so they delay neither the watermark nor a stop.
bool DeviceFeeder::prepare_scanner(OrderedSearch<Hit>& search) {
  if (!scanner_) {
    if (!pending_scanner_.valid()) {
      pending_scanner_ = run_in_background(
          [make = make_scanner_, id = device_id_, job = job_] { return make(id, job); });
    }
    if (pending_scanner_.wait_for(Seconds(0)) != std::future_status::ready) return false;
    scanner_ = pending_scanner_.get();
  }
  for (; abandoned_count_ != 0; --abandoned_count_) scanner_->wait();
  const std::optional<std::uint64_t> next_salt = search.get_next_position();
  if (!next_salt) return false;
  if (scanner_->is_prepared(*next_salt)) return true;
  if (!submissions_.empty()) return false;

  std::uint64_t salt = *next_salt;
  if (has_cpu_workers_) {
    // The salt that the CPU will have reached when the kernel is ready. Once this device has
    // started, the rate includes its own, and each next length is compiled ahead anyway.
    const Progress progress = search.get_progress();
    const double lead =
        completion_time_ == Clock::time_point{}
            ? static_cast<double>(progress.tried) / progress.seconds * kCompileSeconds
            : 0;
    salt = Range{salt, job_.range().to}.first(1 + static_cast<std::uint64_t>(lead)).to;
    if (scanner_->is_prepared(salt)) return false;
  }
  pending_scanner_ = run_in_background([scanner = std::move(scanner_), salt]() mutable {
    scanner->prepare(salt);
    return std::move(scanner);
  });
  return false;
}

void DeviceFeeder::submit_ranges(OrderedSearch<Hit>& search) {
  while (submissions_.size() < DeviceScanner::kMaxSubmissionCount) {
    const auto request = search.acquire_range(sizer_.get_size());
    if (!request) return;
    if (!scanner_->is_prepared(request->range.from)) {
      search.requeue_range(request->range);
      return;
    }
    submissions_.emplace_back(request->range, Clock::now());
    scanner_->submit(request->range, request->max_match_count,
                     request->bound.transform([](const Hit& hit) { return hit.digest; }));
  }
}

void DeviceFeeder::complete_oldest_range(OrderedSearch<Hit>& search) {
  const DeviceScanResult result = scanner_->wait();
  const auto [range, submit_time] = submissions_.front();
  submissions_.pop_front();
  const std::uint64_t checked_count = result.last_salt - range.from + (result.filter_error ? 0 : 1);
  search.add_device_hashes(device_id_, result.hash_count);
  search.complete_range({range, checked_count, result.hits, 0, result.filter_error});
  // Checking the candidates is part of the range's time: with common hits it is most of it.
  const Clock::time_point begin_time = std::max(submit_time, completion_time_);
  completion_time_ = Clock::now();
  sizer_.record_chunk(kLaunchPolicy, checked_count,
                      std::max<Seconds>(completion_time_ - begin_time, Seconds(result.seconds)),
                      completion_time_ - start_time_);
}

}  // namespace minsalt::detail
