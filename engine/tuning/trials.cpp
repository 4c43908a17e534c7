#include "tuning/trials.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "minsalt/detail/ordered_search.hpp"

namespace minsalt::detail {
namespace {

FindResult search_for(const Subject& subject, std::uint64_t answer, const RunOptions& options) {
  Subject planted = subject;
  planted.make_scan_function = [&](WarningSink warn) -> ScanFunction<ScoredValue> {
    return [answer, scan = subject.make_scan_function(std::move(warn))](
               RangeRequest<ScoredValue> request, std::vector<ScoredValue>& matches) mutable {
      if (request.range.from <= answer && answer <= request.range.to) {
        request.range.to = answer;
        matches.push_back({answer});
      }
      return scan(request, matches);
    };
  };
  return run_search(planted, options);
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size()))];
}

}  // namespace

GrainSample run_trial(const Subject& subject, unsigned threads, std::uint64_t grain,
                      std::chrono::duration<double> length, const std::stop_token& halt) {
  std::stop_source stop;
  std::chrono::steady_clock::time_point asked;
  std::jthread asker([&] {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, halt, length / 4, [] { return false; });
    asked = std::chrono::steady_clock::now();
    stop.request_stop();
  });
  const FindResult stopped =
      search_for(subject, subject.goal.range.to,
                 {.threads = threads, .grain = grain, .stop = stop.get_token()});
  const auto returned = std::chrono::steady_clock::now();
  asker.join();
  const std::chrono::duration<double> to_stop = std::max(returned, asked) - asked;

  const double reach = static_cast<double>(stopped.tried) / stopped.seconds * length.count();
  const Range below =
      subject.goal.range.first(static_cast<std::uint64_t>(std::clamp(reach, 1.0, 1e19)));
  const FindResult found =
      search_for(subject, below.to, {.threads = threads, .grain = grain, .stop = halt});
  const auto tried = static_cast<double>(found.tried);
  const auto needed = static_cast<double>(below.to - below.from + 1);
  return {grain, tried / found.seconds, 1 - needed / tried, needed / found.seconds,
          to_stop.count()};
}

Tuning conclude(const std::vector<std::vector<GrainSample>>& rounds) {
  Tuning tuning{.rounds = static_cast<unsigned>(rounds.size())};
  if (rounds.empty()) return tuning;
  const auto over_rounds = [&](double share, const auto& figure) {
    std::vector<double> values(rounds.size());
    std::ranges::transform(rounds, values.begin(), figure);
    return quantile(std::move(values), share);
  };
  for (std::size_t i = 0; i < rounds[0].size(); ++i) {
    GrainSample& sample = tuning.samples.emplace_back(rounds[0][i].grain);
    for (const auto figure :
         {&GrainSample::throughput, &GrainSample::useful, &GrainSample::seconds_to_stop}) {
      sample.*figure = over_rounds(0.5, [&](const auto& round) { return round[i].*figure; });
    }
    for (const auto& round : rounds) sample.wasted += round[i].wasted / tuning.rounds;
  }
  const auto best = std::ranges::max_element(tuning.samples.begin() + 1, tuning.samples.end(), {},
                                             &GrainSample::useful);
  const auto place = static_cast<std::size_t>(best - tuning.samples.begin());
  tuning.best_fixed = best->grain;
  tuning.automatic_share = tuning.samples[0].useful / best->useful;
  // The best of many noisy figures is lucky, so it must also win three rounds in four.
  const double mostly =
      over_rounds(0.25, [&](const auto& round) { return round[place].useful / round[0].useful; });
  if (tuning.automatic_share < 0.97 && mostly > 1 && rounds.size() >= 4) {
    tuning.recommended = best->grain;
  }
  return tuning;
}

}  // namespace minsalt::detail
