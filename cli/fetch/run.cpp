#include "fetch/run.hpp"

#include <chrono>
#include <deque>
#include <format>
#include <minsalt/http.hpp>
#include <minsalt/throttle.hpp>

#include "fetch/limit_file.hpp"
#include "fetch/output_directory.hpp"
#include "fetch/progress_line.hpp"
#include "fetch/request_headers.hpp"
#include "fetch/row.hpp"
#include "fetch/settings.hpp"
#include "fetch/url_list.hpp"
#include "interrupt.hpp"
#include "minsalt/detail/text_encoding.hpp"
#include "terminal.hpp"

namespace minsalt::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

double get_seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

class Fetcher {
 public:
  explicit Fetcher(const OptionValues& arguments)
      : settings_(fetch_settings(arguments)),
        headers_(arguments),
        urls_(*arguments.get("urls")),
        shows_progress_(!settings_.quiet && can_show_status()),
        url_count_(shows_progress_ ? count_urls(*arguments.get("urls")) : std::nullopt),
        limit_file_(arguments.get("limit-file")),
        client_(settings_.client),
        throttle_(settings_.throttle) {
    apply_limit_file();
    if (const auto path = arguments.get("output-dir"))
      output_.emplace(*path, settings_.layout, [this] { stop(); });
  }

  Fetcher(const Fetcher&) = delete;
  Fetcher& operator=(const Fetcher&) = delete;
  ~Fetcher() {
    throttle_.cancel();
    throttle_.drain();
  }

  int run() {
    const Interrupt interrupt;
    const std::stop_callback on_signal(interrupt.token(), [this] { stop(); });
    while (is_reading() || !rows_.empty()) {
      read_urls();
      wait_for_events();
      write_finished_rows();
      if (Clock::now() >= next_poll_time_) poll_limit_file_and_show_progress();
    }
    show_status("");
    if (!fatal_error_.empty()) throw std::runtime_error(fatal_error_);
    if (!settings_.quiet) {
      write_message(format_closing_line(counts_, get_seconds_since(start_time_),
                                        throttle_.statistics().limit));
    }
    if (interrupt.exit_code() != 0 && !urls_.ended()) {
      write_message(std::format("interrupted: the list was not read past URL {}", read_count_));
    }
    if (interrupt.exit_code() != 0) return interrupt.exit_code();
    return counts_.fetched + counts_.reused == read_count_ ? kSuccess : kNoResult;
  }

 private:
  bool is_reading() const { return !urls_.ended() && !is_stopped_ && !is_input_bad_; }
  bool has_room() const { return rows_.size() < kFetchWindow; }

  void stop() {
    is_stopped_ = true;
    throttle_.cancel();
  }

  /// Keeps the first cause of exit code 2, which is reported after the rows that there are.
  void set_fatal_error(const std::string& message) {
    if (fatal_error_.empty()) fatal_error_ = message;
  }

  void read_urls() {
    try {
      while (is_reading() && has_room()) {
        std::optional<UrlListEntry> entry = urls_.next();
        if (!entry) break;
        ++read_count_;
        start_row(rows_.emplace_back(std::move(*entry)));
      }
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      is_input_bad_ = true;
      set_fatal_error(error.what());
    }
  }

  /// http::origin_of, which is parsed once for consecutive URLs with the same authority.
  const std::string& get_origin(const std::string& url) {
    const std::size_t authority_end = url.find('/', url.find_first_not_of('/', url.find('/')));
    const std::string_view prefix = std::string_view(url).substr(0, authority_end);
    if (prefix != last_url_prefix_) last_origin_ = http::origin_of(last_url_prefix_ = prefix);
    return last_origin_;
  }

  void start_row(Row& row) try {
    if (!detail::is_utf8(row.entry.url) || !detail::is_utf8(row.entry.file_name)) {
      const std::string message = std::format(
          "line {} is not valid UTF-8; save the list as UTF-8 text", row.entry.line_number);
      if (!std::exchange(has_reported_encoding_, true)) write_message(message);
      throw std::invalid_argument(message);
    }
    const std::string& origin = get_origin(row.entry.url);
    const std::vector<http::Header>& headers = headers_.select(origin);
    // The client reports what is wrong with a URL that has no origin.
    if (output_ && !origin.empty())
      row.download = output_->make_download(row.entry, origin, settings_.refetch);
    if (row.download && row.download->previous && !settings_.refetch) {
      row.file_name = std::move(row.download->previous->name);
      row.response = std::move(row.download->previous->response);
      row.download.reset();
      row.is_reused = true;
      ++reused_count_;
    } else {
      row.task =
          throttle_.submit([this, &row, &headers] { return fetch(row, headers); }, {.key = origin});
    }
  } catch (const std::invalid_argument&) {
    row.error = std::current_exception();
    row.is_started = true;
    ++failed_count_;
    ++requested_count_;
  }

  http::Request make_request(Row& row, const std::vector<http::Header>& headers) {
    http::Request request{.url = row.entry.url,
                          .headers = headers,
                          .on_body =
                              [&row](std::string_view piece) {
                                if (row.download) row.download->file.append(piece);
                                row.response.byte_count += piece.size();
                              },
                          .max_bytes = settings_.max_bytes,
                          .on_body_start =
                              [&row](const http::BodyPosition& position) {
                                if (row.download) row.download->file.seek(position);
                                row.response.byte_count = position.offset;
                              },
                          .discard_error_body = true,
                          .redirect_throttle = &throttle_};
    if (row.download) request.resume_position = row.download->file.get_end();
    return request;
  }

  Task<> fetch(Row& row, const std::vector<http::Header>& headers) {
    const auto start_time = Clock::now();
    row.is_started = true;
    try {
      const http::Response response = co_await client_.send(make_request(row, headers));
      row.response = {.status = response.status,
                      .byte_count = response.body_size,
                      .content_encoding{response.header("Content-Encoding").value_or("")}};
      if (!response.ok()) throw http::Error(std::format("HTTP status {}", response.status));
      if (row.download) row.download->file.close();
    } catch (const std::exception& error) {
      row.response.seconds = get_seconds_since(start_time);
      ++requested_count_;
      if (dynamic_cast<const Cancelled*>(&error) == nullptr) ++failed_count_;
      if (dynamic_cast<const std::system_error*>(&error) != nullptr) {
        stop();  // The disk would fail every other download too.
        if (row.download) row.download->file.remove();
      }
      if (row.download) output_->suspend(std::move(row.download));
      throw;
    }
    row.response.seconds = get_seconds_since(start_time);
    ++requested_count_;
    if (row.download) {
      row.download->response = row.response;
      row.pending_file_name = output_->commit(std::move(row.download));
    }
  }

  /// Rows are handled in batches, since waking for each would cost as much as a quick request.
  void wait_for_events() {
    if (is_reading() && has_room()) {
      urls_.wait(rows_.empty() ? 20ms : 2ms);
    } else if (!rows_.empty()) {
      if (rows_[rows_.size() / 2].wait_for(20ms)) rows_.front().wait_for(20ms);
    }
  }

  void write_finished_rows() {
    std::string text;
    for (; !rows_.empty() && rows_.front().wait_for(0ms); rows_.pop_front()) {
      const Row& row = rows_.front();
      if (!row.error) ++(row.is_reused ? counts_.reused : counts_.fetched);
      append_row(text, row, row.error ? count_error(row) : "",
                 output_ ? &output_->get_path() : nullptr);
    }
    if (!text.empty()) write_result(text);
  }

  /// Returns the error's message.
  std::string count_error(const Row& row) try {
    std::rethrow_exception(row.error);
  } catch (const std::exception& error) {
    const bool is_cancelled = dynamic_cast<const Cancelled*>(&error) != nullptr;
    if (!row.is_started) {
      ++counts_.not_tried;
    } else {
      ++(is_cancelled ? counts_.cancelled : counts_.failed);
    }
    if (dynamic_cast<const http::TooLarge*>(&error) ||
        dynamic_cast<const std::system_error*>(&error)) {
      set_fatal_error(std::format("URL {}: {}", row.entry.number, error.what()));
    }
    return error.what();
  }

  void apply_limit_file() {
    if (!limit_file_) return;
    if (const auto limit = limit_file_->poll()) throttle_.set_limit(*limit);
  }

  void poll_limit_file_and_show_progress() {
    next_poll_time_ = Clock::now() + 40ms;
    try {
      apply_limit_file();
    } catch (const std::exception& error) {
      write_message("warning: " + std::string(error.what()) + "; the limit is unchanged");
    }
    if (!shows_progress_) return;
    show_status(format_progress_line({.requested_count = requested_count_,
                                      .reused_count = reused_count_,
                                      .failed_count = failed_count_,
                                      .total_count = std::max(read_count_, url_count_.value_or(0)),
                                      .is_total_known = url_count_ || urls_.ended(),
                                      .seconds = get_seconds_since(start_time_)},
                                     throttle_.statistics()));
  }

  const FetchSettings settings_;
  RequestHeaders headers_;
  UrlList urls_;
  const bool shows_progress_;
  const std::optional<std::uint64_t> url_count_;
  std::optional<LimitFile> limit_file_;
  std::string last_url_prefix_;
  std::string last_origin_;
  std::deque<Row> rows_;
  std::uint64_t read_count_ = 0;
  RowCounts counts_;
  // For the progress line, which also counts rows that wait for an earlier one.
  std::uint64_t reused_count_ = 0;
  std::atomic<std::uint64_t> requested_count_ = 0;
  std::atomic<std::uint64_t> failed_count_ = 0;
  std::string fatal_error_;
  bool is_input_bad_ = false;
  bool has_reported_encoding_ = false;
  std::atomic<bool> is_stopped_ = false;
  const Clock::time_point start_time_ = Clock::now();
  Clock::time_point next_poll_time_ = start_time_;
  http::Client client_;
  Throttle throttle_;
  std::optional<OutputDirectory> output_;  // Last, since its thread may cancel the throttle.
};

}  // namespace

int run_fetch(const OptionValues& arguments) { return Fetcher(arguments).run(); }

}  // namespace minsalt::cli
