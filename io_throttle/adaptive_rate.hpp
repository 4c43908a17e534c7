#pragma once

#include <deque>
#include <minsalt/io_detail/state.hpp>
#include <optional>

namespace [[gnu::visibility("default")]] minsalt {
namespace io_detail {

/// Paces the starts for a server that limits their rate.
///
/// At an overload the server's quota is used up. So the attempts that it accepted between two
/// overloads, divided by the time between them, are its rate. The pace restarts from that estimate
/// and then grows, slowly at first, until the next overload. Until a start is accepted again, the
/// intervals grow geometrically.
class AdaptiveRate {
 public:
  struct Refusal {
    Time now;
    Time start_time;        ///< Of the refused attempt.
    int later_start_count;  ///< The attempts that have started since.
    Duration pause;         ///< As in Retry-After.
  };

  bool is_active() const { return base_rate_ > 0; }
  /// Whether the estimates keep falling, because failures continue whatever the pace.
  bool is_ineffective() const;
  Time get_start_time() const { return is_active() ? next_start_time_ : Time::min(); }

  void on_start(Time now);
  void on_failure() { --accepted_count_; }
  /// Measures the accepted attempts from this refusal on.
  void begin_measurement(const Refusal& refusal);
  void activate(const Refusal& refusal);
  void deactivate() { base_rate_ = 0; }
  void on_overload(const Refusal& refusal);

 private:
  struct Measurement {
    double accepted_count;
    double seconds;  // Without the pause or outage at its start.
  };

  double get_pace() const;
  double estimate_with_pause(const Measurement& measurement, double lower_bound,
                             const Refusal& refusal);
  void delay_next_start(const Refusal& refusal);

  double base_rate_ = 0;     // In starts a second.
  double growth_scale_ = 0;  // The accepted attempts after which the pace has grown by 7%.
  double previous_rate_ = 0;
  int decline_count_ = 0;
  Time next_start_time_;
  Time last_reaction_time_ = Time::min();

  std::optional<Time> measurement_start_;
  Time resume_time_;  // The end of the pause or outage with which the measurement began.
  std::int64_t accepted_count_ = 0;
  std::int64_t accepted_count_at_reaction_ = 0;
  Time exhaustion_time_;  // Since when no attempt has been accepted.
  Measurement shortest_{};
  bool is_shortest_provisional_ = false;  // Attempts of it were in flight when it ended.
  std::deque<Time> start_times_;          // The latest ones of this measurement, while pacing.
};

}  // namespace io_detail
}  // namespace minsalt
