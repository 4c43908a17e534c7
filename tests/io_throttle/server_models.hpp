// The servers on which the adaptive control is measured.
#pragma once

#include <string_view>

#include "io_throttle/simulated_server.hpp"

namespace simulation {

struct Model {
  std::string_view name;
  Experiment experiment;
};

inline constexpr double kSigma15Noise = 2.913;  // sqrt(exp(1.5^2) - 1)

/// The models on which the control's constants were chosen.
inline std::vector<Model> get_tuning_models() {
  const auto constant = [](double work) { return [=](double) { return work; }; };
  return {
      {"quadratic", {make_quadratic()}},
      {"quadratic_noisy", {make_quadratic(10, 0.2)}},
      {"quadratic_halves", {make_quadratic(5, 0.2), make_quadratic(10, 0.2)}},
      {"quadratic_doubles", {make_quadratic(20, 0.2), make_quadratic(10, 0.2)}},
      {"queueing", {make_queueing(32, 0)}},
      {"queueing_noisy", {make_queueing(32)}},
      {"queueing_halves", {make_queueing(16), make_queueing(32)}},
      {"queueing_doubles", {make_queueing(64), make_queueing(32)}},
      {"capped", {make_capped()}},
      {"capped_noisy", {make_capped(20, 0.2)}},
      {"capped_halves", {make_capped(10, 0.2), make_capped(20, 0.2)}},
      {"capped_doubles", {make_capped(40, 0.2), make_capped(20, 0.2)}},
      {"quadratic_best_3", {make_quadratic(3, 0.2)}},
      {"quadratic_best_40", {make_quadratic(40, 0.2)}},
      {"queueing_4_workers", {make_queueing(4)}},
      {"queueing_very_noisy", {make_queueing(24, 1)}},
      {"slow_before_cap", {{.work = make_quadratic(7).work, .capacity = 14, .noise = 0.2}}},
      {"bounded_queue", {{.workers = 12, .capacity = 30, .noise = 0.5}}},
      {"crosstalk",
       {{.work = [](double c) { return 40 * (1 + 0.03 * (c - 1) + 0.002 * c * (c - 1)); },
         .noise = 0.3}}},
      {"exponential",
       {{.work = [](double c) { return 20 * std::exp(std::min(c / 15, 10.0)); }, .noise = 0.1}}},
      {"sixth_power",
       {{.work = [](double c) { return 30 * (1 + std::pow(c / 18, 6)); }, .noise = 0.25}}},
      {"square_root",
       {{.work = [](double c) { return 50 * std::sqrt(c); }, .capacity = 45, .noise = 0.4}}},
      {"errors_above_20", {{.capacity = 20, .noise = 0.1, .reports_overload = false}}},
      {"slow_errors_above_20",
       {{.capacity = 20, .noise = 0.1, .reports_overload = false, .failure_latency = 50}}},
      {"slow_errors_above_2", {make_slow_errors(2, 100)}},
      {"timeouts_above_10", {make_slow_errors(10, 3000)}},
      {"late_errors_above_30", {make_slow_errors(30, 500)}},
      {"retry_after_above_20", {{.capacity = 20, .noise = 0.1, .retry_after = 1000}}},
      {"retry_after_above_4", {{.capacity = 4, .noise = 0.1, .retry_after = 1000}}},
      {"bucket_10", {make_bucket(10, 10)}},
      {"bucket_30", {make_bucket(30, 30)}},
      {"bucket_200", {make_bucket(200, 200)}},
      {"bucket_10_burst_1", {make_bucket(10, 1)}},
      {"bucket_30_burst_5", {make_bucket(30, 5, 100)}},
      {"bucket_200_burst_10", {make_bucket(200, 10, 100)}},
      {"bucket_200_burst_20", {make_bucket(200, 20, 10)}},
      {"bucket_with_errors",
       {{.work = constant(20), .noise = 0.2, .rate = 50, .burst = 25, .reports_overload = false}}},
      {"bucket_distant", {{.noise = 0.1, .rate = 20, .burst = 20, .failure_latency = 40}}},
      {"window_150_in_3_s", {{.work = constant(20), .noise = 0.1, .burst = 150, .window = 3000}}},
      {"retry_after_burst_100", {make_bucket(100, 100, 20, 1000)}},
      {"retry_after_burst_20", {make_bucket(100, 20, 50, 1000)}},
      {"retry_after_burst_10", {make_bucket(100, 10, 20, 1000)}},
      {"retry_after_burst_5", {make_bucket(100, 5, 5, 1000)}},
      {"cliff", {.server = make_cliff(25, 10, 0), .ceiling = 64}},
      {"cliff_noisy", {.server = make_cliff(25, 10, 0.2), .ceiling = 64}},
      {"cliff_reordered", {.server = add_jitter(make_cliff(25, 10, 0)), .ceiling = 64}},
      {"cliff_noisy_reordered", {.server = add_jitter(make_cliff(25, 10, 0.2)), .ceiling = 64}},
      {"retry_after_burst_10_reordered", {add_jitter(make_bucket(100, 10, 20, 1000))}},
      {"capped_reordered", {add_jitter(make_capped(20, 0.2))}},
      {"cliff_fivefold", {.server = make_cliff(25, 5, 0.1), .ceiling = 64}},
      {"cliff_at_12", {.server = make_cliff(12, 8, 0.15), .ceiling = 64}},
      {"cliff_at_40", {.server = make_cliff(40, 20, 0.1), .ceiling = 64}},
      {"sigma_1_5", {{.workers = 32, .noise = kSigma15Noise}}},
      {"sigma_1_5_ceiling_64", {.server = {.noise = kSigma15Noise}, .ceiling = 64}},
      {"sigma_1_5_unbounded", {{.noise = kSigma15Noise}}},
      {"sigma_1_5_quadratic", {make_quadratic(10, kSigma15Noise)}},
      {"stragglers", {{.workers = 32, .noise = 0.1, .straggler_share = 0.05}}},
      {"stragglers_ceiling_64", {.server = {.noise = 0.1, .straggler_share = 0.05}, .ceiling = 64}},
      {"stragglers_unbounded", {{.noise = 0.1, .straggler_share = 0.05}}},
      {"random_refusals", {{.workers = 32, .noise = 0.2, .random_failure_share = 0.03}}},
      {"random_errors",
       {{.workers = 32, .noise = 0.2, .reports_overload = false, .random_failure_share = 0.03}}},
      {"random_errors_15_percent",
       {{.workers = 32, .noise = 0.2, .reports_overload = false, .random_failure_share = 0.15}}},
      {"outage_of_half_a_second",
       {{.workers = 16, .noise = 0.2, .reports_overload = false, .outage = 500}}},
      {"bucket_quadruples", {make_bucket(120, 30), make_bucket(30, 30)}},
      {"bucket_quarters", {make_bucket(30, 30), make_bucket(120, 30)}},
      {"one_dead_call",
       {{.workers = 32, .noise = 0.2, .is_dead = [](int number) { return number == 1001; }}}},
  };
}

/// Models that had no part in choosing them.
inline std::vector<Model> get_validation_models() {
  const auto constant = [](double work) { return [=](double) { return work; }; };
  return {
      {"errors_above_7",
       {{.work = constant(30), .capacity = 7, .noise = 0.5, .reports_overload = false}}},
      {"errors_above_45", {{.capacity = 45, .noise = 0.3, .reports_overload = false}}},
      {"bucket_3", {make_bucket(3, 6, 200)}},
      {"bucket_75", {make_bucket(75, 15, 40)}},
      {"bucket_500", {make_bucket(500, 50, 15)}},
      {"bucket_and_cap", {{.capacity = 12, .noise = 0.2, .rate = 60, .burst = 60}}},
      {"window_40_in_1_s", {{.work = constant(50), .noise = 0.3, .burst = 40, .window = 1000}}},
      {"window_300_in_60_s", {{.noise = 0.3, .burst = 300, .window = 60'000}}},
      {"retry_after_2_s", {make_bucket(40, 80, 60, 2000)}},
      {"cliff_at_9", {.server = make_cliff(9, 12, 0.2), .ceiling = 64}},
      {"cliff_at_19", {.server = make_cliff(19, 6, 0.05), .ceiling = 64}},
      {"cliff_at_50", {.server = make_cliff(50, 7, 0.15), .ceiling = 64}},
      {"sigma_1_2_unbounded", {{.noise = 1.79}}},
      {"stragglers_2_percent_unbounded", {{.noise = 0.3, .straggler_share = 0.02}}},
      {"cubic", {{.work = [](double c) { return 60 + std::pow(c, 3) / 100; }, .noise = 0.2}}},
      {"sigma_1_with_16_workers", {{.workers = 16, .noise = 1.31}}},
      {"stragglers_and_cap", {{.capacity = 30, .noise = 0.3, .straggler_share = 0.01}}},
      {"random_refusals_8_percent", {{.workers = 20, .noise = 0.3, .random_failure_share = 0.08}}},
      {"200_workers", {.server = make_queueing(200, 0.3), .call_count = 20'000}},
  };
}

}  // namespace simulation
