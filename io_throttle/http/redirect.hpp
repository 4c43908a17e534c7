#pragma once

#include <optional>

#include "hop.hpp"

namespace minsalt::http {

/// Whether the response has a redirect status and a Location.
bool is_redirect(const Response& response);

/// The hop that `response` redirects `source` to, or nothing if it is not to be followed. Throws
/// Error for an invalid Location and past kMaxRedirects.
std::optional<Hop> make_redirect_hop(const Hop& source, const Response& response);

}  // namespace minsalt::http
