// The adaptive control on a simulated clock, as a share of the best fixed setting's throughput.
#include <benchmark/benchmark.h>

#include <string>

#include "io_throttle/server_models.hpp"

namespace {

void measure_share(benchmark::State& state, const simulation::Experiment& experiment) {
  for ([[maybe_unused]] auto _ : state) {
    const auto run = simulation::get_mean_run(experiment, minsalt::kAdaptive, 20);
    state.counters["share"] = simulation::find_best_fixed_seconds(experiment, 20) / run.seconds;
    state.counters["failures_per_call"] = run.failures_per_call;
    state.counters["lost_calls"] = run.lost_count;
    state.counters["mean_limit"] = run.mean_limit;
  }
}

bool register_models(const std::string& prefix, const std::vector<simulation::Model>& models) {
  for (const auto& [name, experiment] : models) {
    benchmark::RegisterBenchmark((prefix + std::string(name)).c_str(), measure_share, experiment)
        ->Iterations(1)
        ->Unit(benchmark::kSecond);
  }
  return true;
}

[[maybe_unused]] const bool kAreModelsRegistered =
    register_models("adaptive/tuning_", simulation::get_tuning_models()) &&
    register_models("adaptive/validation_", simulation::get_validation_models());

}  // namespace
