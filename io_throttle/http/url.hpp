#pragma once

#include <string>

namespace minsalt::http {

/// `url` in ASCII: Punycode in the host, and percent-encoding elsewhere. Throws
/// std::invalid_argument for a URL that is too long or has another scheme. An ASCII URL is not
/// parsed, since libcurl is about to do that.
std::string encode_url(std::string url);

/// The ASCII URL that a Location header refers to, with the credentials of `base_url` if the origin
/// is the same. Throws Error unless it is a valid http or https URL.
std::string resolve_location(const std::string& base_url, const std::string& location);

bool is_https(const std::string& url);

/// What is wrong with a URL that libcurl has refused.
std::string describe_invalid_url(const std::string& url);

}  // namespace minsalt::http
