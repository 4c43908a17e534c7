#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "hop.hpp"
#include "url.hpp"

namespace minsalt::http {

/// Finds proof that a server refused an HTTP/2 stream, which makes any request safe to resend (RFC
/// 9113, 8.7). libcurl's API reports a refusal and a lost connection alike, and only its log tells
/// them apart. A line that is not recognized proves nothing, so it cannot cause a second delivery.
///
/// GOAWAY is logged by the transfer that reads it, so the connection must carry no other.
class StreamLog {
 public:
  /// Takes the text of one CURLINFO_TEXT event.
  void parse_line(std::string_view line);

  bool is_refused() const {
    return has_refusal_ || (stream_id_ && last_stream_id_ && *stream_id_ > *last_stream_id_);
  }

 private:
  std::optional<std::uint32_t> stream_id_;
  std::optional<std::uint32_t> last_stream_id_;  // Of a GOAWAY frame.
  bool has_refusal_ = false;
};

/// Whether the request may use HTTP/2, and may be resent only if its stream was refused.
inline bool needs_stream_log(const Request& request) {
  return !is_idempotent(request) && is_https(request.url);
}

}  // namespace minsalt::http
