#pragma once

#include <curl/curl.h>

#include <array>
#include <exception>
#include <memory>
#include <minsalt/http.hpp>
#include <optional>
#include <string>
#include <vector>

#include "connections.hpp"
#include "hop.hpp"
#include "stream_log.hpp"

namespace minsalt::http {

/// Why no complete response came.
enum class Failure {
  none,
  connection,  ///< See RetryConditions::connection_error.
  stall,
  range_rejected,  ///< The response does not continue Request::resume_position.
  permanent,
};

/// What came of sending a request once.
struct Exchange {
  Response response;
  Failure failure = Failure::none;
  std::string failure_message;
  bool may_be_processed = false;
  /// An HTTP/2 connection, which outlives the transfer, may have stopped responding.
  bool is_connection_unresponsive = false;
  /// The end of what on_body has received, once a streamed body has started.
  std::optional<BodyPosition> body_position;
  /// The new value of Hop::cookies, if the response changed it.
  std::optional<std::vector<std::string>> cookies;
  io_detail::Duration retry_after{};
};

/// Sends a request once, with no redirect and no retry. It lives on the loop of its connections.
class Transfer final : io_detail::Alarm, Connections::Owner {
 public:
  /// Calls `on_done` once, with the exchange or an exception. That call may destroy the transfer.
  using Done = std::function<void(Exchange&, std::exception_ptr&)>;
  Transfer(Connections& connections, const Hop& hop, Done on_done);
  ~Transfer();

  void start();

 private:
  using StringList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;
  enum class BodySink { undecided, memory, stream, discard };

  void set_method();
  void set_headers();
  void set_callbacks();
  void set_alarm();
  void notify() noexcept override;
  void on_end(CURLcode code) noexcept override;
  void record_result(CURLcode code);
  void record_error(CURLcode code);
  void fail(Failure failure, std::string message);
  void finish() noexcept;

  // Each returns false to abort the transfer.
  bool receive_header_line(std::string_view line);
  bool receive_body(std::string_view piece);
  bool start_body();

  void check_first_header(char* line) noexcept;
  void check_size(std::uint64_t byte_count) const;
  void read_cookies();
  std::string format_stall() const;

  template <bool (Transfer::*Receive)(std::string_view)>
  static std::size_t on_bytes(char* bytes, std::size_t, std::size_t count, void* self) noexcept;
  static int on_connected(void* self, char*, char*, int, int) noexcept;
  static int on_log(CURL*, curl_infotype type, char* text, std::size_t size, void* self) noexcept;

  Connections& connections_;
  const Hop& hop_;
  const Request& request_;
  Done on_done_;
  CURL* handle_;
  StringList headers_{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> message_{};
  Exchange exchange_;
  std::exception_ptr error_;
  StreamLog stream_log_;
  io_detail::Time deadline_;
  io_detail::Time last_moved_;
  curl_off_t uploaded_ = 0;
  int send_count_ = 0;
  std::size_t header_bytes_ = 0;
  std::size_t header_count_ = 0;
  bool expects_status_line_ = true;
  bool checks_next_header_ = false;
  bool has_all_headers_ = false;
  bool has_trailers_ = false;
  bool is_handle_reusable_ = false;
  BodySink body_sink_ = BodySink::undecided;
};

}  // namespace minsalt::http
