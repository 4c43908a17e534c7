#include "minsalt/tune.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "gpu/device_selection.hpp"
#include "scheduling/arena.hpp"
#include "tuning/device_trial.hpp"
#include "tuning/trials.hpp"

namespace minsalt {
namespace {

// `in_trial` is what one thread tries in one trial.
std::vector<std::uint64_t> grains_to_try(std::vector<std::uint64_t> grains, double in_trial) {
  if (grains.empty()) {
    for (std::uint64_t grain = 1; grain != 0; grain *= 4) {
      if (static_cast<double>(grain) * 0x1p18 > in_trial) grains.push_back(grain);
      if (static_cast<double>(grain) > in_trial) break;
    }
  }
  grains.push_back(0);
  std::ranges::sort(grains);
  grains.erase(std::ranges::unique(grains).begin(), grains.end());
  if (grains.size() == 1)
    throw std::invalid_argument("invalid --grains: expected at least one grain above 0");
  return grains;
}

Tuning sweep_grains(const detail::Subject& subject, const TuneOptions& options) {
  if (options.trial <= decltype(options.trial)::zero()) {
    throw std::invalid_argument("invalid --trial: expected a duration above 0");
  }
  const auto start = std::chrono::steady_clock::now();
  const std::chrono::duration<double> trial = options.trial;
  // This one also warms the threads and the kernels.
  const double rate =
      detail::run_trial(subject, options.threads, 0, trial, options.stop).throughput;
  const unsigned threads = detail::Arena(options.threads).get_thread_count();
  const auto grains = grains_to_try(options.grains, rate * trial.count() / threads);

  // The grains take turns, in an order that moves on, so a change in the machine's speed meets
  // them all. Trials vary in length, so that no grain happens to divide the distance each time.
  std::vector<std::vector<GrainSample>> rounds;
  do {
    const double stretch = 0.75 + std::fmod(0.618 * static_cast<double>(rounds.size()), 1.0) / 2;
    std::vector<GrainSample> round(grains.size());
    for (std::size_t turn = 0; turn < grains.size() && !options.stop.stop_requested(); ++turn) {
      const std::size_t i = (turn + rounds.size()) % grains.size();
      round[i] = detail::run_trial(subject, threads, grains[i], stretch * trial, options.stop);
    }
    if (options.stop.stop_requested()) break;
    rounds.push_back(std::move(round));
  } while (std::chrono::steady_clock::now() - start < options.duration);

  Tuning tuning = detail::conclude(rounds);
  tuning.threads = threads;
  return tuning;
}

}  // namespace

Tuning tune(const Job& job, const TuneOptions& options) {
  const auto workload = detail::make_workload(
      ValidJob(job), {.threads = options.threads, .backend = options.backend});
  // Each length of salt has its own kernel, and a long search spends its time on the long ones.
  Range range = workload.goal.range;
  range.from = std::max(range.from, std::min(std::uint64_t{1} << 40, range.to / 2));
  const auto selection = detail::select_devices({.devices = options.devices});
  Tuning tuning = sweep_grains(detail::make_subject(workload, range), options);
  Job device_job = job;
  device_job.from = range.from;
  for (const std::string& id :
       selection.is_automatic ? detail::list_gpu_ids({}) : selection.device_ids) {
    if (const auto sample = detail::measure_device(device_job, id, options)) {
      tuning.devices.push_back(*sample);
    }
  }
  return tuning;
}

Tuning tune(Range range, const RangeScanner& scanner, const TuneOptions& options) {
  const FindJob job{.range = range, .scanner = scanner};
  const auto workload = detail::make_workload(
      job, {.threads = options.threads, .backend = options.backend, .devices = options.devices});
  return sweep_grains(detail::make_subject(workload, range), options);
}

}  // namespace minsalt
