#include "tuning/device_trial.hpp"

#include <optional>

#include "minsalt/detail/chunk_sizer.hpp"
#include "minsalt/search.hpp"

namespace minsalt::detail {

std::optional<DeviceSample> measure_device(Job job, const std::string& device_id,
                                           const TuneOptions& options) {
  // A lowest-digest search runs the same kernel, and never ends early.
  job.best = true;
  job.count = 1;
  std::stop_source stop;
  const std::stop_callback forward_stop(options.stop, [&] { stop.request_stop(); });
  const double duration = Seconds(options.duration).count() / 4;
  std::optional<double> first_report_time;
  std::optional<Progress> warm;
  DeviceSample sample{device_id};
  Clock::time_point stop_time;
  const auto on_progress = [&](const Progress& progress) {
    // Start-up and the first, short launches do not count.
    if (!first_report_time) first_report_time = progress.seconds;
    if (!warm && progress.seconds >= *first_report_time + duration / 2) warm = progress;
    if (!warm || progress.seconds <= warm->seconds + duration || stop.stop_requested()) return;
    sample.throughput =
        static_cast<double>(progress.tried - warm->tried) / (progress.seconds - warm->seconds);
    stop_time = Clock::now();
    stop.request_stop();
  };
  SearchResult result;
  try {
    result = search(job, {.stop = stop.get_token(),
                          .on_progress = on_progress,
                          .progress_interval = {},
                          .devices = device_id});
  } catch (const RunError<SearchResult>& error) {
    return DeviceSample{.id = device_id, .error = error.what()};
  }
  if (options.stop.stop_requested()) return std::nullopt;
  if (result.status == Status::stopped) {
    sample.seconds_to_stop = Seconds(Clock::now() - stop_time).count();
  } else {
    // A 32-bit salt's range lasts a GPU a fraction of a second.
    sample.throughput =
        static_cast<double>(result.hashes) / (result.seconds - first_report_time.value_or(0));
  }
  return sample;
}

}  // namespace minsalt::detail
