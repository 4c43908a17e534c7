// Many searches, with their results in the order of the jobs.
#pragma once

#include <chrono>
#include <cstdint>
#include <expected>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "minsalt/format.hpp"
#include "minsalt/profile.hpp"
#include "minsalt/search.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// The caller's name for a row: none, a text or a number.
using RowId = std::variant<std::monostate, std::string, std::int64_t>;

/// A value that passes from a row to its result line, as a member of that JSON object.
struct RowColumn {
  /// Must differ from the result's own keys.
  std::string name;
  std::string value;
  /// Whether `value` is valid JSON on one line, to be written as it is, and not as a string.
  bool is_json = false;
};

struct BatchRow {
  /// The job, or why the row could not be read.
  std::expected<Job, std::string> job{};
  RowId id{};
  /// Where the row starts in its file, or 0.
  std::uint64_t line = 0;
  /// Gives each hit's members in the result line; null for those of `search`.
  std::shared_ptr<const FormatOutput> output{};
  std::vector<RowColumn> columns{};
};

struct BatchResult {
  /// The search's result, or why the row is bad.
  std::expected<SearchResult, std::string> search{};
  RowId id{};
  std::uint64_t line = 0;
  /// A short fingerprint of the job, the same however the job was spelt. Its digits are zeros for
  /// a bad row.
  std::string job{};
  /// The job that was searched, from which to_json() encodes each hit's salt.
  std::optional<ValidJob> valid_job{};
  /// As in the row.
  std::shared_ptr<const FormatOutput> output{};
  std::vector<RowColumn> columns{};
};

/// The one-line JSON object that the command line prints, without a line end.
std::string to_json(const BatchResult& result);

/// Passes to_json() of each result and a line feed to `sink`, in memory that does not grow with the
/// number of hits. A piece ends at a line end, unless the line is longer than 64 KiB. Returns false
/// as soon as `sink` does, and its exceptions reach the caller.
bool write_json_lines(std::span<const BatchResult> results,
                      const std::function<bool(std::string_view)>& sink);

/// The search of the row that has every thread.
struct RowProgress {
  /// How many rows were pushed before it.
  std::uint64_t index;
  const RowId& id;
  std::uint64_t line;
  const ValidJob& job;
  const Progress& search;
};

struct BatchProgress {
  /// The rows that have a result, and how many of those were in the output file already.
  std::uint64_t row_count = 0;
  std::uint64_t stored_row_count = 0;
  double seconds = 0;
  /// Null unless one row has been searched for a whole `progress_interval`. Valid in the call.
  const RowProgress* current_row = nullptr;
};

enum class ResultOrder {
  input,
  /// A row that outlasts its trial on one thread waits until no other row is queued, and new rows
  /// suspend it. Each result gets its `line`, if it has one, as a column.
  completion,
};

struct BatchOptions {
  /// These five are as in RunOptions, and `threads` is for the whole batch.
  unsigned threads = 0;
  std::uint64_t grain = 0;
  Strategy strategy = Strategy::batched;
  std::string backend{};
  std::stop_token stop{};

  /// A row that has been searched for this long ends with the status `stopped`. Time during which
  /// the process is suspended does not count.
  std::optional<std::chrono::steady_clock::duration> row_timeout{};
  /// Gives each row's grain, if `grain` is 0.
  Profile profile{};

  /// Gets the results in order, each once, within about a millisecond of the end of all rows up to
  /// it. It runs on a thread of its own. An exception from it ends the batch.
  std::function<void(std::span<const BatchResult>)> on_results{};
  /// Results are also written to this file as JSON Lines. A row that an earlier run found or
  /// exhausted there is skipped, and `on_results` does not get it. A stopped row continues from its
  /// position, and a bad row is evaluated again. A long row keeps a checkpoint beside the file.
  std::filesystem::path output{};

  /// These two run on any thread, one call at a time, and an exception from them ends the batch.
  /// `on_progress` runs about once every `progress_interval` while rows are being processed.
  std::function<void(const BatchProgress&)> on_progress{};
  std::chrono::steady_clock::duration progress_interval = std::chrono::milliseconds(100);
  /// As in RunOptions, without consecutive duplicates. It also reports a row's failed checkpoint
  /// save.
  std::function<void(std::string_view)> on_warning{};
  /// As in RunOptions. The devices serve the row that has every thread.
  std::string devices = "cpu";
  /// `completion` and `output` are mutually exclusive.
  ResultOrder order = ResultOrder::input;
  /// If false and there is no `output`, a valid row's BatchResult::job is empty, which saves time.
  bool computes_fingerprints = true;
};

/// threads, device, grain, strategy, backend, timeout (for each row), output and order.
std::span<const Option> get_batch_options();

/// `defaults` with each of those options in `values` applied; other values are ignored. Throws
/// std::invalid_argument for an invalid value.
BatchOptions parse_batch_options(const OptionValues& values, BatchOptions defaults = {});

/// How many rows have ended in each way, those from an earlier run too.
struct BatchSummary {
  std::uint64_t found = 0;
  std::uint64_t exhausted = 0;
  std::uint64_t stopped = 0;
  std::uint64_t bad = 0;
  /// False if a stop request came before the end.
  bool complete = false;

  std::uint64_t rows() const { return found + exhausted + stopped + bad; }
};

/// Searches rows as they are pushed: easy ones in parallel, and a hard one on every thread. Memory
/// does not grow with their number, except by 24 bytes for each row after the first one whose
/// stored result must be replaced. One thread at a time may use a Batch.
///
/// A job that search() refuses is a bad row, and the others continue. Any exception from a filter,
/// a callback or the output file ends the batch, and finish() throws it.
class Batch {
 public:
  /// Throws std::invalid_argument for a bad option, or an output file that is in use.
  explicit Batch(BatchOptions options);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  /// Abandons the rows that have not ended.
  ~Batch();

  /// Adds a row, after waiting for room if a few thousand are ahead of it; drops it if halted().
  /// Throws std::invalid_argument if the output file is corrupt, is not a batch's, or has another
  /// job's finished result with this row's id in its position; or if the job has a `filter` and no
  /// `filter_name` to stand for it there.
  void push(BatchRow row);

  /// Whether push() would wait for room.
  bool is_full() const;

  /// Whether a stop request or a failure has ended the batch. Any thread may ask.
  bool halted() const;

  /// Waits until every row so far has been delivered, or the batch has halted.
  void wait();

  /// Ends the input, waits for the rest, and leaves the output file durable and in the rows' order.
  /// Call it once. Throws std::invalid_argument if the file has results, stopped ones too, that
  /// match no valid row; they are kept, at its end.
  BatchSummary finish();

 private:
  class Pipeline;
  std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace minsalt
