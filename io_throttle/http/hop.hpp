#pragma once

#include <minsalt/http.hpp>
#include <string>
#include <vector>

namespace minsalt::http {

/// One request of a redirect chain, with the state that the chain has accumulated.
struct Hop {
  Request request;
  /// In the format of CURLINFO_COOKIELIST.
  std::vector<std::string> cookies{};
  int redirect_count = 0;
};

/// Whether the method only reads (RFC 9110, 9.2.1).
inline bool is_safe(Method method) { return method == Method::get || method == Method::head; }

/// Whether the request does no harm if it arrives twice.
inline bool is_idempotent(const Request& request) {
  return request.idempotent || (request.method != Method::post && request.method != Method::patch);
}

}  // namespace minsalt::http
