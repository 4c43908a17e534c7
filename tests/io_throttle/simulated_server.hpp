// Servers on a simulated clock, for the adaptive control's tests and benchmarks.
#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <minsalt/throttle_options.hpp>
#include <queue>
#include <random>
#include <set>
#include <vector>

#include "adaptive_control.hpp"
#include "retry.hpp"

namespace simulation {

/// Times are in milliseconds.
struct Server {
  /// The mean work for a call that arrives as one of `calls` in the server.
  std::function<double(double calls)> work = [](double) { return 100; };
  int workers = minsalt::kNoLimit;   ///< Further calls queue.
  int capacity = minsalt::kNoLimit;  ///< Further calls fail.
  double noise = 0;                  ///< The coefficient of variation of the log-normal work.
  double straggler_share = 0;        ///< These calls take 100 times as long.
  double rate = 0;                   ///< Of a token bucket, for each second. 0: none.
  double burst = 1;
  double window = 0;  ///< If set, the bucket is instead refilled at these intervals.
  double retry_after = 0;
  bool reports_overload = true;  ///< False: it fails with an error such as 500 or a reset.
  double failure_latency = 1;
  double arrival_jitter = 0;  ///< Calls arrive after a delay of up to this, and so out of order.
  double random_failure_share = 0;
  /// Whether the call with this number, from 1, always fails.
  std::function<bool(int number)> is_dead = [](int) { return false; };
  bool dead_calls_report_overload = false;
  double outage = 0;                   ///< Every call fails for this long, from 2 s on.
  int down_after = minsalt::kNoLimit;  ///< From this many successes on, every call fails.
};

inline Server make_quadratic(double best_limit = 10, double noise = 0) {
  return {.work = [=](double calls) { return 100 + 100 * std::pow(calls / best_limit, 2); },
          .noise = noise};
}
inline Server make_queueing(int workers = 32, double noise = 0.2) {
  return {.workers = workers, .noise = noise};
}
inline Server make_capped(int capacity = 20, double noise = 0) {
  return {.capacity = capacity, .noise = noise};
}
inline Server make_slow_errors(int capacity, double failure_latency) {
  return {.capacity = capacity,
          .noise = 0.3,
          .reports_overload = false,
          .failure_latency = failure_latency};
}
inline Server make_bucket(double rate, double burst, double work = 20, double retry_after = 0) {
  return {.work = [=](double) { return work; },
          .noise = 0.1,
          .rate = rate,
          .burst = burst,
          .retry_after = retry_after};
}
inline Server make_cliff(int best_limit, double factor, double noise) {
  return {.work = [=](double calls) { return calls <= best_limit ? 80 : 80 * factor; },
          .noise = noise};
}

inline Server add_jitter(Server server) {
  server.arrival_jitter = 3;
  return server;
}

struct Run {
  double seconds = 0;
  double failures_per_call = 0;
  double lost_count = 0;  ///< Calls that ran out of attempts, other than dead ones.
  double mean_limit = 0;
  int max_dead_attempt_count = 0;  ///< The most attempts of one dead call.
};

/// A client with a fixed or adaptive limit and the default retry policy.
class Client {
 public:
  Client(int limit, unsigned seed, int ceiling)
      : fixed_limit_(limit), random_(seed), control_(ceiling, kPolicy.longest_delay) {}

  /// Continues from the previous run, whose knowledge of the server may now be wrong.
  Run run(const Server& server, int call_count) {
    const double start = now_;
    tokens_ = server.burst;
    refill_time_ = now_;
    result_ = {};
    std::deque<Call> calls;
    for (int i = 1; i <= call_count; ++i) waiting_.push_back(&calls.emplace_back(i));
    while (!waiting_.empty() || !events_.empty()) {
      const double start_time = waiting_.empty() ? HUGE_VAL : get_start_time();
      if (events_.empty() || start_time < events_.top().time) {
        now_ = std::max(now_, start_time);
        start_next_call(server);
        continue;
      }
      const Event event = events_.top();
      events_.pop();
      now_ = event.time;
      handle(server, event);
    }
    return {(now_ - start) / 1000, result_.failures_per_call / call_count, result_.lost_count,
            result_.mean_limit / call_count, result_.max_dead_attempt_count};
  }

 private:
  using Milliseconds = std::chrono::duration<double, std::milli>;
  using Time = minsalt::io_detail::Time;
  static constexpr minsalt::RetryPolicy kPolicy{};

  /// The control and the retry policy keep their state of a task in a Job, which never runs here.
  struct Call final : minsalt::io_detail::Job {
    explicit Call(int call_number) : number(call_number) {}
    void begin_attempt() override {}
    void destroy_callable() noexcept override {}
    void clear_result() noexcept override {}
    int number;
  };

  struct Event {
    double time;
    enum Kind { arrival, success, refusal, error, retry } kind;
    Call* call;
    bool operator<(const Event& other) const { return time > other.time; }
  };

  static Time to_time(double milliseconds) {
    return Time(minsalt::Timeout(Milliseconds(milliseconds)));
  }
  bool is_rejecting() const { return is_adaptive() && control_.is_circuit_open(to_time(now_)); }
  bool is_adaptive() const { return fixed_limit_ == minsalt::kAdaptive; }
  double draw() { return std::uniform_real_distribution()(random_); }

  double get_start_time() const {
    if (!is_adaptive()) return in_flight_ < fixed_limit_ ? paused_until_ : HUGE_VAL;
    if (is_rejecting()) return now_;
    const Time time = control_.get_start_time(in_flight_);
    if (time == Time::max()) return HUGE_VAL;
    return std::max(Milliseconds(time.time_since_epoch()).count(), paused_until_);
  }

  bool take_token(const Server& server) {
    if (server.window > 0) {
      if (std::floor(now_ / server.window) > std::floor(refill_time_ / server.window)) {
        tokens_ = server.burst;
      }
    } else if (server.rate > 0) {
      tokens_ = std::min(tokens_ + (now_ - refill_time_) * server.rate / 1000, server.burst);
    } else {
      return true;
    }
    refill_time_ = now_;
    if (tokens_ < 1) return false;
    --tokens_;
    return true;
  }

  void start_next_call(const Server& server) {
    auto entry = waiting_.begin();
    if (const auto position = control_.get_canary_position(); position && is_adaptive()) {
      entry =
          waiting_.end() - 1 - static_cast<int>(*position * static_cast<double>(waiting_.size()));
    }
    Call& call = **entry;
    waiting_.erase(entry);
    if (!is_rejecting()) {
      send(server, call);
    } else if (!server.is_dead(call.number)) {
      ++result_.lost_count;
    }
  }

  void send(const Server& server, Call& call) {
    ++in_flight_;
    call.start_time = to_time(now_);
    if (is_adaptive()) call.tag = control_.on_start(call.start_time, in_flight_);
    if (server.arrival_jitter > 0) {
      events_.push({now_ + server.arrival_jitter * draw(), Event::arrival, &call});
    } else {
      receive(server, call);
    }
  }

  void receive(const Server& server, Call& call) {
    const bool is_dead = server.is_dead(call.number);
    if (is_dead || success_count_ >= server.down_after ||
        (now_ > 2000 && now_ < 2000 + server.outage) || in_server_ >= server.capacity ||
        draw() < server.random_failure_share || !take_token(server)) {
      const bool is_refusal = is_dead ? server.dead_calls_report_overload : server.reports_overload;
      const auto kind = is_refusal ? Event::refusal : Event::error;
      events_.push({now_ + server.failure_latency * (1 + draw() / 4), kind, &call});
      return;
    }
    double work_start = now_;
    busy_until_.erase(busy_until_.begin(), busy_until_.upper_bound(now_));
    if (std::ssize(busy_until_) >= server.workers) {
      work_start = busy_until_.extract(busy_until_.begin()).value();
    }
    const double sigma = std::sqrt(std::log1p(server.noise * server.noise));
    double factor = std::exp(sigma * std::normal_distribution()(random_) - sigma * sigma / 2);
    if (draw() < server.straggler_share) factor *= 100;
    const double end = work_start + server.work(++in_server_) * factor;
    busy_until_.insert(end);
    events_.push({end, Event::success, &call});
  }

  void handle(const Server& server, const Event& event) {
    if (event.kind == Event::arrival) {
      receive(server, *event.call);
      return;
    }
    if (event.kind == Event::retry) {
      waiting_.push_front(event.call);
      return;
    }
    --in_flight_;
    Call& call = *event.call;
    if (event.kind == Event::success) {
      --in_server_;
      ++success_count_;
      result_.mean_limit += control_.get_limit();
      control_.on_success(to_time(now_), call.tag, to_time(now_) - call.start_time);
      return;
    }
    ++result_.failures_per_call;
    const bool is_refusal = event.kind == Event::refusal;
    const double pause = is_refusal ? server.retry_after : 0;
    const minsalt::Setback setback{is_refusal, Milliseconds(pause)};
    paused_until_ = std::max(paused_until_, now_ + pause);
    const int attempt_count = minsalt::io_detail::count_failed_attempt(
        call, ++call.attempt_count, setback, kPolicy, &control_, to_time(now_));
    const auto delay = minsalt::io_detail::get_retry_delay(kPolicy, attempt_count, setback, draw());
    if (delay) {
      events_.push({now_ + Milliseconds(*delay).count(), Event::retry, &call});
    } else if (server.is_dead(call.number)) {
      result_.max_dead_attempt_count =
          std::max<int>(result_.max_dead_attempt_count, call.attempt_count);
    } else {
      ++result_.lost_count;
    }
  }

  int fixed_limit_;
  std::mt19937 random_;
  minsalt::io_detail::AdaptiveControl control_;
  std::deque<Call*> waiting_;
  std::priority_queue<Event> events_;
  Run result_;
  double now_ = 0;
  double paused_until_ = 0;
  int in_flight_ = 0;

  std::multiset<double> busy_until_;
  int in_server_ = 0;
  int success_count_ = 0;
  double tokens_ = 0;
  double refill_time_ = 0;
};

struct Experiment {
  Server server;
  /// If set, the client has first made as many calls to this server.
  std::optional<Server> previous_server{};
  int call_count = 2000;
  int ceiling = minsalt::ThrottleOptions{}.adaptive_ceiling;
};

/// The mean of `seed_count` runs.
inline Run get_mean_run(const Experiment& experiment, int limit, unsigned seed_count) {
  Run mean;
  for (unsigned seed = 1; seed <= seed_count; ++seed) {
    Client client(limit, seed, experiment.ceiling);
    if (experiment.previous_server && limit == minsalt::kAdaptive) {
      client.run(*experiment.previous_server, experiment.call_count);
    }
    const Run run = client.run(experiment.server, experiment.call_count);
    mean.seconds += run.seconds / seed_count;
    mean.failures_per_call += run.failures_per_call / seed_count;
    mean.lost_count += run.lost_count / seed_count;
    mean.mean_limit += run.mean_limit / seed_count;
    mean.max_dead_attempt_count = std::max(mean.max_dead_attempt_count, run.max_dead_attempt_count);
  }
  return mean;
}

/// The least time of any fixed setting. For a quota that is its exact rate. Otherwise each limit up
/// to 64 is tried, and then steps of 12.5%.
inline double find_best_fixed_seconds(const Experiment& experiment, unsigned seed_count) {
  const Server& server = experiment.server;
  const double remaining_count = experiment.call_count - server.burst;
  if (server.window > 0) return std::ceil(remaining_count / server.burst) * server.window / 1000;
  if (server.rate > 0) return remaining_count / server.rate + server.work(1) / 1000;
  double best = HUGE_VAL;
  for (int limit = 1; limit <= std::min(server.capacity, experiment.ceiling);
       limit += 1 + (limit < 64 ? 0 : limit / 8)) {
    best = std::min(best, get_mean_run(experiment, limit, seed_count).seconds);
  }
  return best;
}

}  // namespace simulation
