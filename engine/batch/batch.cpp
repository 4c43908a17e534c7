#include "minsalt/batch.hpp"

#include <exception>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include "batch/active_clock.hpp"
#include "batch/result_file.hpp"
#include "batch/row_scheduler.hpp"

namespace minsalt {

// The caller adds rows, one thread runs their searches, and one writes the results. So neither an
// idle input nor a slow reader of the results blocks a search.
class Batch::Pipeline {
 public:
  explicit Pipeline(BatchOptions options) : options_(std::move(options)) {
    if (!options_.output.empty() && options_.order == ResultOrder::completion) {
      throw std::invalid_argument("--order completion and --output are mutually exclusive");
    }
    if (!options_.output.empty()) file_.emplace(options_.output);
    if (options_.row_timeout) active_clock_.emplace();
    try {
      search_thread_ = start_thread([this] { scheduler_.run_searches(options_.threads); });
      writer_thread_ = start_thread([this] { write_results(); });
    } catch (...) {
      stop_.request_stop();
      throw;
    }
  }

  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline() { stop_.request_stop(); }

  void add_row(BatchRow row) {
    if (is_stop_requested()) return;
    detail::RowSearch search(std::move(row), next_row_index_++, context_);
    if (const auto status = file_ ? file_->restore_row(search) : std::nullopt) {
      const std::scoped_lock lock(report_mutex_);
      ++stored_row_count_;
      count_row(status);
      report_progress(nullptr);
    } else {
      scheduler_.add_row(std::move(search));
    }
  }

  bool is_stop_requested() const { return stop_.stop_requested(); }

  bool is_full() const { return scheduler_.is_full(); }

  void wait_until_delivered() { scheduler_.wait_until_delivered(); }

  BatchSummary finish() {
    scheduler_.close_input();
    search_thread_.join();
    writer_thread_.join();
    summary_.complete = !is_stop_requested();
    if (file_ && !error_) file_->finish(summary_.complete);
    if (error_) std::rethrow_exception(error_);
    return summary_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void stop_on_exception(const auto& function) {
    try {
      function();
    } catch (...) {
      std::call_once(error_once_, [this] { error_ = std::current_exception(); });
      stop_.request_stop();
    }
  }

  std::jthread start_thread(std::function<void()> function) {
    return std::jthread([this, function = std::move(function)] { stop_on_exception(function); });
  }

  void write_results() {
    for (std::vector<detail::RowSearch> rows; !(rows = scheduler_.take_finished_rows()).empty();
         rows.clear()) {
      std::vector<BatchResult> results;
      results.reserve(rows.size());
      for (detail::RowSearch& row : rows) {
        BatchResult& result = results.emplace_back(row.take_result());
        // A bad row's result has its line in any order.
        if (options_.order == ResultOrder::completion && result.search && result.line != 0) {
          result.columns.push_back({"line", std::to_string(result.line), true});
        }
      }
      if (file_) file_->append_results(results);
      for (const detail::RowSearch& row : rows) {
        if (row.get_checkpoint_path().empty()) continue;
        file_->sync();
        std::error_code ignored;
        std::filesystem::remove(row.get_checkpoint_path(), ignored);
      }
      if (options_.on_results) options_.on_results(results);
      const std::scoped_lock lock(report_mutex_);
      for (const BatchResult& result : results) {
        count_row(result.search ? std::optional(result.search->status) : std::nullopt);
      }
      report_progress(nullptr);
    }
  }

  void count_row(std::optional<Status> status) {
    summary_.found += status == Status::found;
    summary_.exhausted += status == Status::exhausted;
    summary_.stopped += status == Status::stopped;
    summary_.bad += !status;
  }

  // Requires `report_mutex_`. A row's own search limits the rate of its reports.
  void report_progress(const RowProgress* row) {
    if (!options_.on_progress) return;
    const Clock::time_point now = Clock::now();
    if (row == nullptr && now - last_report_time_ < options_.progress_interval) return;
    last_report_time_ = now;
    const double seconds = std::chrono::duration<double>(now - start_time_).count();
    stop_on_exception(
        [&] { options_.on_progress({summary_.rows(), stored_row_count_, seconds, row}); });
  }

  void report_warning(std::string_view warning) {
    const std::scoped_lock lock(report_mutex_);
    if (!options_.on_warning || std::exchange(last_warning_, warning) == warning) return;
    stop_on_exception([&] { options_.on_warning(warning); });
  }

  BatchOptions options_;
  const Clock::time_point start_time_ = Clock::now();
  std::optional<detail::ActiveClock> active_clock_;
  const detail::RowContext context_{options_,
                                    [this] {
                                      return active_clock_ ? active_clock_->sample_elapsed_time()
                                                           : Clock::now() - start_time_;
                                    },
                                    [this](const RowProgress& row) {
                                      const std::scoped_lock lock(report_mutex_);
                                      report_progress(&row);
                                    },
                                    [this](std::string_view warning) { report_warning(warning); }};
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> forward_stop_{options_.stop,
                                                          [this] { stop_.request_stop(); }};
  std::optional<detail::ResultFile> file_;
  detail::RowScheduler scheduler_{stop_.get_token(), options_.order};
  std::uint64_t next_row_index_ = 0;

  // Guards the next four members, and serializes `on_progress` and `on_warning`.
  std::mutex report_mutex_;
  BatchSummary summary_;
  std::uint64_t stored_row_count_ = 0;
  Clock::time_point last_report_time_ = start_time_;
  std::string last_warning_;

  std::once_flag error_once_;
  std::exception_ptr error_;
  std::jthread search_thread_;
  std::jthread writer_thread_;
};

Batch::Batch(BatchOptions options) : pipeline_(std::make_unique<Pipeline>(std::move(options))) {}
Batch::~Batch() = default;
void Batch::push(BatchRow row) { pipeline_->add_row(std::move(row)); }
bool Batch::is_full() const { return pipeline_->is_full(); }
bool Batch::halted() const { return pipeline_->is_stop_requested(); }
void Batch::wait() { pipeline_->wait_until_delivered(); }
BatchSummary Batch::finish() { return pipeline_->finish(); }

}  // namespace minsalt
