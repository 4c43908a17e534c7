// Measures what each grain costs on this machine.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "minsalt/find_first.hpp"
#include "minsalt/job.hpp"

namespace [[gnu::visibility("default")]] minsalt {

struct TuneOptions {
  /// These three are as in RunOptions.
  unsigned threads = 0;
  std::string backend{};
  std::stop_token stop{};

  /// The grains to try beside the automatic one. By default powers of 4, from far too small to
  /// about all that one thread does in a trial.
  std::vector<std::uint64_t> grains{};
  /// The length of one trial search. The longer the searches, the less a large grain wastes.
  std::chrono::steady_clock::duration trial = std::chrono::milliseconds(20);
  /// Rounds over all grains go on for about this long. There is at least one.
  std::chrono::steady_clock::duration duration = std::chrono::seconds(4);
  /// For a job, as in RunOptions: each device but the CPU is measured alone after the sweep, for a
  /// further 3/8 of `duration`. "auto" measures every GPU.
  std::string devices = "cpu";
};

/// Each figure is the median of the rounds, but `wasted` is their mean: a search often wastes
/// nothing, and otherwise much.
struct GrainSample {
  /// 0 is the automatic grain.
  std::uint64_t grain = 0;
  /// Candidates tried a second, wasted ones too.
  double throughput = 0;
  /// The share of them that lay above the answer.
  double wasted = 0;
  /// Candidates up to the answer, a second: what the grain is chosen by.
  double useful = 0;
  /// From a stop request to the search's return.
  double seconds_to_stop = 0;
};

/// A device's launches are sized by the clock, so it has no grain to choose.
struct DeviceSample {
  std::string id;
  /// Hashes a second, after start-up.
  double throughput = 0;
  double seconds_to_stop = 0;
  /// Why the device could not be measured, if it failed.
  std::string error{};
};

struct Tuning {
  /// The automatic grain, and then the fixed ones, ascending. Empty if a stop request came before
  /// the end of the first round.
  std::vector<GrainSample> samples{};
  /// The fixed grain that reaches an answer soonest.
  std::uint64_t best_fixed = 0;
  /// The automatic grain's speed as a share of that one's.
  double automatic_share = 0;
  /// The value for RunOptions::grain. It is `best_fixed` only where that clearly wins, by more than
  /// 3%, and else 0: the automatic grain also suits searches unlike the one measured.
  std::uint64_t recommended = 0;
  unsigned threads = 0;
  unsigned rounds = 0;
  std::vector<DeviceSample> devices{};
};

/// Runs trial searches with the job's message, hash and conditions, each for an answer planted at
/// a known distance. The job's own hits are passed over. Throws what search() throws.
Tuning tune(const Job& job, const TuneOptions& options = {});

/// The same for find_first_by_range(), from the start of `range`; use scan_with() for a predicate.
Tuning tune(Range range, const RangeScanner& scanner, const TuneOptions& options = {});

/// A table with a bar chart, and the recommendation, for a terminal.
std::string to_text(const Tuning& tuning);

/// One JSON object, without a line end.
std::string to_json(const Tuning& tuning);

/// Has the program gnuplot draw the samples. Throws std::system_error if it cannot be started or
/// the file cannot be written, and std::runtime_error if it fails.
void write_svg(const Tuning& tuning, const std::filesystem::path& path);

}  // namespace minsalt
