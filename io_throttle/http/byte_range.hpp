// Resuming a body with a conditional range request (RFC 9110, 13.1.5 and 14).
#pragma once

#include <minsalt/http.hpp>
#include <optional>
#include <string>

namespace minsalt::http {

/// Whether the request is to be sent with Range and If-Range for its resume_position.
bool is_resuming(const Request& request);

/// The strong validator of a 200 response, for If-Range; empty if it has none.
std::string get_strong_validator(const Response& response);

/// `position` with its total size, if the 206 `response` holds exactly the rest of that body.
std::optional<BodyPosition> match_range_response(BodyPosition position, const Response& response);

}  // namespace minsalt::http
