#include "transfer.hpp"

#include <algorithm>
#include <format>
#include <limits>
#include <system_error>

#include "byte_range.hpp"
#include "curl_version.hpp"
#include "headers.hpp"
#include "minsalt/io_detail/clock.hpp"
#include "redirect.hpp"
#include "url.hpp"

namespace minsalt::http {
namespace {

using io_detail::after;
using io_detail::Duration;
using io_detail::now;

template <class T>
T get_info(CURL* handle, CURLINFO name) {
  T value{};
  curl_easy_getinfo(handle, name, &value);
  return value;
}

std::string format_milliseconds(Duration length) {
  return std::to_string(std::chrono::ceil<std::chrono::milliseconds>(length).count()) + " ms";
}

const char* get_method_name(Method method) {
  return std::array{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"}[std::to_underlying(method)];
}

bool is_connection_error(CURLcode code) {
  return std::ranges::contains(
      std::array{CURLE_COULDNT_CONNECT, CURLE_SSL_CONNECT_ERROR, CURLE_SEND_ERROR, CURLE_RECV_ERROR,
                 CURLE_GOT_NOTHING, CURLE_PARTIAL_FILE, CURLE_HTTP2, CURLE_HTTP2_STREAM},
      code);
}

/// The final response's fields whose kind is in `origin`, a mask of CURLH_HEADER and CURLH_TRAILER.
void read_headers(CURL* handle, unsigned origin, std::vector<Header>& headers) {
  for (curl_header* header = nullptr;
       (header = curl_easy_nextheader(handle, origin, -1, header)) != nullptr;) {
    // libcurl 7.88 gives an empty value as "\r", and keeps the blank that starts a folded line.
    std::string_view value = header->value;
    value = value.substr(0, value.find_last_not_of(" \t\r\n") + 1);
    value.remove_prefix(std::min(value.find_first_not_of(" \t\r"), value.size()));
    headers.emplace_back(header->name, std::string(value));
  }
}

}  // namespace

Transfer::Transfer(Connections& connections, const Hop& hop, Done on_done)
    : connections_(connections),
      hop_(hop),
      request_(hop.request),
      on_done_(std::move(on_done)),
      handle_(connections.borrow()) {}

Transfer::~Transfer() { connections_.recycle(handle_, is_handle_reusable_); }

void Transfer::start() {
  curl_easy_setopt(handle_, CURLOPT_URL, request_.url.c_str());
  set_method();
  set_headers();
  set_callbacks();
  connections_.start(handle_, *this);
  last_moved_ = now();
  deadline_ = after(connections_.options().timeout.value_or(Timeout::max()), last_moved_);
  set_alarm();
}

void Transfer::set_method() {
  const Method method = request_.method;
  curl_easy_setopt(handle_, CURLOPT_HTTPGET, 1L);
  curl_easy_setopt(handle_, CURLOPT_CUSTOMREQUEST,
                   is_safe(method) || method == Method::post ? nullptr : get_method_name(method));
  if (method == Method::head) {
    curl_easy_setopt(handle_, CURLOPT_NOBODY, 1L);
  } else if (method != Method::get && (method != Method::delete_ || !request_.body.empty())) {
    curl_easy_setopt(handle_, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request_.body.size()));
    curl_easy_setopt(handle_, CURLOPT_POSTFIELDS, request_.body.data());
  }
}

void Transfer::set_headers() {
  const auto add_header = [&](const std::string& line) {
    headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    if (!headers_) throw std::bad_alloc();
  };
  for (const std::string& cookie : hop_.cookies)
    curl_easy_setopt(handle_, CURLOPT_COOKIELIST, cookie.c_str());
  for (const auto& [name, value] : request_.headers) {
    if (!hop_.cookies.empty() && equals_ignoring_case(name, "Cookie")) {
      // A request may have only one Cookie header, and libcurl merges this option into its own.
      curl_easy_setopt(handle_, CURLOPT_COOKIE, value.c_str());
    } else {
      // "name;" is how libcurl is told to send an empty value.
      add_header(std::string(name).append(value.empty() ? ";" : ": ").append(value));
    }
  }
  // Or a large body waits a second for a server that sends no 100.
  if (!is_safe(request_.method)) add_header("Expect:");
  if (is_resuming(request_)) {
    add_header(std::format("Range: bytes={}-", request_.resume_position.offset));
    add_header("If-Range: " + request_.resume_position.validator);
  }
  curl_easy_setopt(handle_, CURLOPT_HTTPHEADER, headers_.get());
}

void Transfer::set_callbacks() {
  curl_easy_setopt(handle_, CURLOPT_ERRORBUFFER, message_.data());
  curl_easy_setopt(handle_, CURLOPT_HEADERFUNCTION, &on_bytes<&Transfer::receive_header_line>);
  curl_easy_setopt(handle_, CURLOPT_HEADERDATA, this);
  curl_easy_setopt(handle_, CURLOPT_WRITEFUNCTION, &on_bytes<&Transfer::receive_body>);
  curl_easy_setopt(handle_, CURLOPT_WRITEDATA, this);
  curl_easy_setopt(handle_, CURLOPT_PREREQFUNCTION, on_connected);
  curl_easy_setopt(handle_, CURLOPT_PREREQDATA, this);
  curl_easy_setopt(handle_, CURLOPT_DEBUGFUNCTION, on_log);
  curl_easy_setopt(handle_, CURLOPT_DEBUGDATA, this);
  curl_easy_setopt(handle_, CURLOPT_VERBOSE, needs_stream_log(request_) ? 1L : 0L);
}

int Transfer::on_log(CURL*, curl_infotype type, char* text, std::size_t size, void* self) noexcept {
  auto& transfer = *static_cast<Transfer*>(self);
  if (type == CURLINFO_TEXT && needs_stream_log(transfer.request_))
    transfer.stream_log_.parse_line({text, size});
  if (type == CURLINFO_HEADER_IN && std::exchange(transfer.checks_next_header_, false))
    transfer.check_first_header(text);
  return 0;
}

// Before 8.1, libcurl appends a first header that starts with a blank to the last header of the
// handle's previous response, which it has freed. Only the log sees the line before that happens.
void Transfer::check_first_header(char* line) noexcept {
  curl_easy_setopt(handle_, CURLOPT_VERBOSE, needs_stream_log(request_) ? 1L : 0L);
  if (*line != ' ' && *line != '\t') return;
  *line = '-';
  fail(Failure::permanent, "the response's first header starts with whitespace");
}

int Transfer::on_connected(void* self, char*, char*, int, int) noexcept {
  auto& transfer = *static_cast<Transfer*>(self);
  // When a reused connection closes with no answer, libcurl sends the request again, even a POST.
  const bool is_refused = std::exchange(transfer.stream_log_, {}).is_refused();
  if (++transfer.send_count_ > 1 && !is_idempotent(transfer.request_) && !is_refused) {
    transfer.fail(Failure::connection, std::format("the connection closed with no answer to the {}",
                                                   get_method_name(transfer.request_.method)));
    return CURL_PREREQFUNC_ABORT;
  }
  transfer.last_moved_ = now();
  return CURL_PREREQFUNC_OK;
}

template <bool (Transfer::*Receive)(std::string_view)>
std::size_t Transfer::on_bytes(char* bytes, std::size_t, std::size_t count, void* self) noexcept {
  auto& transfer = *static_cast<Transfer*>(self);
  try {
    if (!(transfer.*Receive)({bytes, count})) return CURL_WRITEFUNC_ERROR;
  } catch (...) {
    transfer.error_ = std::current_exception();
    return CURL_WRITEFUNC_ERROR;
  }
  transfer.last_moved_ = now();
  return count;
}

bool Transfer::receive_header_line(std::string_view line) {
  header_bytes_ += line.size();
  // libcurl's header API takes time quadratic in the count.
  if (header_bytes_ > kMaxHeaderBytes || ++header_count_ > kMaxHeaderCount) {
    throw TooLarge(std::format("the response's headers are longer than {} bytes or {} lines",
                               kMaxHeaderBytes, kMaxHeaderCount));
  }
  if (has_all_headers_) {
    has_trailers_ = true;
  } else if (std::exchange(expects_status_line_, false)) {
    checks_next_header_ = is_curl_older_than(8, 1);
    if (checks_next_header_) curl_easy_setopt(handle_, CURLOPT_VERBOSE, 1L);
  } else if (line == "\r\n" || line == "\n") {
    Response& response = exchange_.response;
    response.status = static_cast<int>(get_info<long>(handle_, CURLINFO_RESPONSE_CODE));
    has_all_headers_ = response.status >= 200;
    expects_status_line_ = !has_all_headers_;
    response.headers.reserve(header_count_);
    if (has_all_headers_) read_headers(handle_, CURLH_HEADER, response.headers);
  }
  return exchange_.failure == Failure::none;
}

bool Transfer::start_body() {
  Response& response = exchange_.response;
  const auto content_length = get_info<curl_off_t>(handle_, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
  BodyPosition position;
  if (content_length >= 0 && request_.method != Method::head) position.total_size = content_length;
  if (is_resuming(request_) && (response.status == 206 || response.status == 416)) {
    auto match = match_range_response(request_.resume_position, response);
    if (!match) {
      fail(Failure::range_rejected, {});
      return false;
    }
    position = std::move(*match);
    response.status = 200;
  } else if (request_.on_body_start) {
    position.validator = get_strong_validator(response);
  }
  if (is_redirect(response) || (!response.ok() && request_.discard_error_body)) {
    body_sink_ = BodySink::discard;
    return true;
  }
  body_sink_ = response.ok() && request_.on_body ? BodySink::stream : BodySink::memory;
  check_size(position.total_size.value_or(0));
  if (body_sink_ == BodySink::stream) {
    if (request_.on_body_start) request_.on_body_start(position);
    response.body_size = position.offset;
    exchange_.body_position = std::move(position);
  }
  return true;
}

void Transfer::check_size(std::uint64_t byte_count) const {
  const bool is_streamed = body_sink_ == BodySink::stream;
  std::uint64_t max_bytes = request_.max_bytes.value_or(
      is_streamed ? std::numeric_limits<std::uint64_t>::max() : kDefaultMaxBodyBytes);
  // A bound that was meant for a stream does not let an error page fill the memory.
  if (request_.on_body && !is_streamed) max_bytes = std::min(max_bytes, kDefaultMaxBodyBytes);
  if (byte_count > max_bytes) {
    throw TooLarge(std::format("the response's body is longer than {} bytes", max_bytes));
  }
}

bool Transfer::receive_body(std::string_view piece) {
  if (body_sink_ == BodySink::undecided && !start_body()) return false;
  Response& response = exchange_.response;
  response.body_size += piece.size();
  // Reading a short body to its end keeps the connection open.
  if (body_sink_ == BodySink::discard) return response.body_size <= kMaxDiscardedBodyBytes;
  check_size(response.body_size);
  if (body_sink_ == BodySink::stream) {
    request_.on_body(piece);
    exchange_.body_position->offset = response.body_size;
  } else {
    response.body += piece;
  }
  return true;
}

void Transfer::set_alarm() {
  set(std::min(deadline_, after(connections_.options().stall_timeout, last_moved_)));
}

std::string Transfer::format_stall() const {
  return (send_count_ > 0 ? "stalled: nothing moved for " : "stalled: no connection within ") +
         format_milliseconds(connections_.options().stall_timeout);
}

void Transfer::notify() noexcept {
  const ClientOptions& options = connections_.options();
  const auto uploaded = get_info<curl_off_t>(handle_, CURLINFO_SIZE_UPLOAD_T);
  // A body that one write takes whole has moved when the connection was made, and not since.
  constexpr curl_off_t kOneWrite = 64 << 10;
  if (std::exchange(uploaded_, uploaded) != uploaded && uploaded > kOneWrite) last_moved_ = now();
  if (now() >= deadline_) {
    fail(Failure::permanent,
         "timed out: no whole response within " + format_milliseconds(*options.timeout));
  } else if (now() - last_moved_ >= options.stall_timeout) {
    fail(Failure::stall, format_stall());
  } else {
    set_alarm();
    return;
  }
  // libcurl closes an HTTP/1 connection with its transfer. The version is unknown until a response.
  const auto version = get_info<long>(handle_, CURLINFO_HTTP_VERSION);
  exchange_.is_connection_unresponsive = send_count_ > 0 && is_https(request_.url) &&
                                         version != CURL_HTTP_VERSION_1_0 &&
                                         version != CURL_HTTP_VERSION_1_1;
  finish();
}

void Transfer::on_end(CURLcode code) noexcept {
  try {
    if (!error_ && exchange_.failure == Failure::none) record_result(code);
  } catch (...) {
    error_ = std::current_exception();
  }
  finish();
}

void Transfer::record_result(CURLcode code) {
  // A discarded body need not be complete.
  if (code != CURLE_OK && body_sink_ != BodySink::discard) {
    record_error(code);
    return;
  }
  if (!has_all_headers_) {
    // libcurl would pass this off as a response with an empty body.
    fail(Failure::connection, "the response was cut off within its headers");
    return;
  }
  if (body_sink_ == BodySink::undecided && !start_body()) return;
  Response& response = exchange_.response;
  if (is_resuming(request_) && exchange_.body_position && response.status == 200 &&
      exchange_.body_position->total_size.value_or(response.body_size) != response.body_size) {
    exchange_.body_position.emplace();
    fail(Failure::connection, "the body's size differs from its Content-Range");
    return;
  }
  if (has_trailers_) {
    // libcurl 7.88 files HTTP/2 trailers as further headers.
    read_headers(handle_, CURLH_HEADER | CURLH_TRAILER, response.trailers);
    response.trailers.erase(response.trailers.begin(),
                            response.trailers.begin() + std::min(std::ssize(response.headers),
                                                                 std::ssize(response.trailers)));
  }
  constexpr curl_off_t kCentury = 100LL * 365 * 86400;  // Much more overflows as nanoseconds.
  exchange_.retry_after = std::chrono::seconds(
      std::clamp<curl_off_t>(get_info<curl_off_t>(handle_, CURLINFO_RETRY_AFTER), 0, kCentury));
  if (!response.ok() && response.header("Set-Cookie")) read_cookies();
  // Older versions of libcurl count a handle's own resends over all its transfers, and fail the
  // sixth. Cookies must not reach another request.
  is_handle_reusable_ = code == CURLE_OK && send_count_ == 1 && hop_.cookies.empty();
  curl_easy_setopt(handle_, CURLOPT_COOKIELIST, "ALL");
}

void Transfer::read_cookies() {
  const StringList list(get_info<curl_slist*>(handle_, CURLINFO_COOKIELIST), curl_slist_free_all);
  exchange_.cookies.emplace();
  for (const curl_slist* item = list.get(); item != nullptr; item = item->next)
    exchange_.cookies->emplace_back(item->data);
}

void Transfer::record_error(CURLcode code) {
  if (code == CURLE_URL_MALFORMAT) throw std::invalid_argument(describe_invalid_url(request_.url));
  std::string message = message_[0] != 0 ? message_.data() : curl_easy_strerror(code);
  const auto os_error = static_cast<int>(get_info<long>(handle_, CURLINFO_OS_ERRNO));
  if (code == CURLE_OPERATION_TIMEDOUT) {
    fail(Failure::stall, format_stall());  // Only connecting has a timeout in libcurl.
    return;
  }
  if (message.starts_with("Unsupported proxy")) {
    // libcurl's text goes on with the proxy's whole URL, password included.
    message = "the proxy that the environment names is not a valid URL of a known scheme";
  } else if (code == CURLE_COULDNT_CONNECT && os_error != 0) {
    message += " (" + std::generic_category().message(os_error) + ")";
  } else if (code == CURLE_PARTIAL_FILE) {
    message = "the body was cut off: " + message;
  }
  fail(is_connection_error(code) ? Failure::connection : Failure::permanent, std::move(message));
}

void Transfer::fail(Failure failure, std::string message) {
  exchange_.failure = failure;
  exchange_.failure_message = std::move(message);
}

void Transfer::finish() noexcept {
  exchange_.may_be_processed = send_count_ > 0 && (header_count_ > 0 || !stream_log_.is_refused());
  std::exchange(on_done_, nullptr)(exchange_, error_);
}

}  // namespace minsalt::http
