// HTTP requests as Tasks, so that groups and throttles run them, and they hold no thread.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <minsalt/task.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace [[gnu::visibility("default")]] minsalt {

class Throttle;

namespace http {

inline constexpr std::size_t kMaxUrlBytes = 16 << 10;
inline constexpr std::size_t kMaxHeaderBytes = 256 << 10;  ///< Of one response, in all.
inline constexpr std::size_t kMaxHeaderCount = 1000;       ///< Lines of one response.
inline constexpr std::uint64_t kDefaultMaxBodyBytes = 64 << 20;
/// A discarded body that is longer than this is not read to its end.
inline constexpr std::uint64_t kMaxDiscardedBodyBytes = 256 << 10;
inline constexpr int kMaxRedirects = 20;
/// A redirect with a longer Retry-After is returned, not followed.
inline constexpr std::chrono::minutes kMaxRedirectDelay{2};

/// All but post and patch are idempotent.
enum class Method { get, post, put, patch, delete_, head };

struct Header {
  std::string name;
  std::string value;
};

/// A position in one version of a response body.
struct BodyPosition {
  std::uint64_t offset = 0;
  /// Identifies the version: a strong ETag or Last-Modified. Empty if the body cannot be resumed.
  std::string validator{};
  std::optional<std::uint64_t> total_size{};
};

struct Request {
  std::string url{};  ///< http or https, in UTF-8.
  Method method = Method::get;
  std::vector<Header> headers{};
  std::string body{};
  /// A POST or PATCH that does no harm if it arrives twice, and so may be retried as a GET is.
  bool idempotent = false;
  /// If set, gets the body of a 2xx response piece by piece, in place of Response::body. It must
  /// not block, and may run at the same time as other Tasks and other requests' on_body. Its
  /// exception ends the request, and is the request's.
  std::function<void(std::string_view)> on_body{};
  /// The longest body to accept. By default kDefaultMaxBodyBytes in memory, and any through
  /// on_body. A discarded body does not count.
  std::optional<std::uint64_t> max_bytes{};
  /// If set, a request is retried even after on_body has received data. It is called like on_body,
  /// once before each 2xx body, with the position of the next byte: the receiver must drop
  /// whatever it holds from that offset on.
  std::function<void(const BodyPosition&)> on_body_start{};
  /// The part of a GET's body that the receiver already holds: an earlier position from
  /// on_body_start, with `offset` advanced. Requires on_body_start.
  BodyPosition resume_position{};
  /// Discards the body of a response that is not 2xx.
  bool discard_error_body = false;
  /// If set, a redirect to another origin continues as a task of this throttle, with the key
  /// origin_of(target). It must outlive the request.
  Throttle* redirect_throttle = nullptr;
};

struct Response {
  /// 200 for a body that was completed with a range request, whose headers these then are.
  int status = 0;
  std::vector<Header> headers{};
  std::string body{};
  std::vector<Header> trailers{};
  /// The size of the body, also if it was streamed. For a discarded body, the bytes received.
  std::uint64_t body_size = 0;

  /// Whether the status is 2xx.
  bool ok() const { return status / 100 == 2; }
  /// The value of the first header of that name, in any letter case.
  std::optional<std::string_view> header(std::string_view name) const;
};

/// No whole response came. The text names the cause, and never holds a URL or a header's value.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The response passed Request::max_bytes, kMaxHeaderBytes or kMaxHeaderCount.
class TooLarge : public Error {
 public:
  using Error::Error;
};

/// The failures that are retried, where the method makes that safe.
struct RetryConditions {
  std::vector<int> statuses{408, 429, 500, 502, 503, 504};
  /// A refused or reset connection, a failed TLS handshake, or a truncated response.
  bool connection_error = true;
  /// The expiry of ClientOptions::stall_timeout.
  bool stall = true;
};

struct ClientOptions {
  /// An exchange fails when no byte has moved for this long, while connecting too.
  Timeout stall_timeout = std::chrono::seconds(30);
  /// An exchange fails when it has taken this long in all. A redirect or a retry is a new one.
  std::optional<Timeout> timeout{};
  /// PEM certificates to trust in place of the system's.
  std::string ca_file{};
  RetryConditions retry_on{};
};

struct Pool;

/// A pool of connections. Any thread may call its members, and its Tasks may outlive it.
class Client {
 public:
  /// Throws std::invalid_argument for a time-out that is not positive, and std::system_error if
  /// the CA file cannot be read.
  explicit Client(const ClientOptions& options = {});

  /// Yields the final response, whatever its status. Follows redirects, and retries what is safe
  /// to retry as the task's throttle says. The task throws std::invalid_argument for a bad URL or
  /// header, Error, or Cancelled.
  Task<Response> send(Request request) const;

  Task<Response> get(std::string url) const;
  Task<Response> post(std::string url, std::string body, std::string content_type) const;

 private:
  std::shared_ptr<Pool> pool_;
};

/// Throws std::invalid_argument unless the header can be sent as it is.
void check(const Header& header);

/// Whether a redirect to another origin drops the header. Any header may be a credential, so this
/// is true for all but Accept, Accept-Encoding, Accept-Language, Range and User-Agent.
bool is_origin_bound(const Header& header);

/// "scheme://host:port" in lower-case ASCII: the key for limits per host. Empty for a bad URL.
std::string origin_of(const std::string& url);

/// The URL with "***" in place of any user name and password. It need not be a valid one.
std::string without_credentials(std::string url);

}  // namespace http
}  // namespace minsalt
