#include "byte_range.hpp"

#include <curl/curl.h>

#include <charconv>
#include <format>

#include "headers.hpp"

namespace minsalt::http {
namespace {

/// -1 if the header is missing or is not a date.
time_t parse_date_header(const Response& response, std::string_view name) {
  return curl_getdate(std::string(response.header(name).value_or("")).c_str(), nullptr);
}

}  // namespace

bool is_resuming(const Request& request) {
  return request.resume_position.offset > 0 && !request.resume_position.validator.empty() &&
         request.method == Method::get && !find_header(request.headers, "Range");
}

std::string get_strong_validator(const Response& response) {
  // A body that is compressed for each request can differ under one validator.
  if (response.status != 200 || response.header("Content-Encoding")) return {};
  if (const auto tag = response.header("ETag")) {
    return std::string(tag->starts_with('"') ? *tag : "");
  }
  // Within the second of its last change, a resource can change again and keep the date.
  const time_t modified = parse_date_header(response, "Last-Modified");
  const bool is_strong = modified >= 0 && parse_date_header(response, "Date") > modified;
  return std::string(is_strong ? *response.header("Last-Modified") : "");
}

std::optional<BodyPosition> match_range_response(BodyPosition position, const Response& response) {
  const std::string_view range = response.header("Content-Range").value_or("");
  const std::string_view total = range.substr(range.rfind('/') + 1);
  std::uint64_t total_size = 0;
  std::from_chars(total.data(), total.data() + total.size(), total_size);
  // Some servers ignore If-Range.
  const auto validator =
      response.header(position.validator.starts_with('"') ? "ETag" : "Last-Modified");
  const bool matches =
      equals_ignoring_case(
          range, std::format("bytes {}-{}/{}", position.offset, total_size - 1, total_size)) &&
      total_size > position.offset && position.total_size.value_or(total_size) == total_size &&
      validator.value_or(position.validator) == position.validator &&
      !response.header("Content-Encoding");
  position.total_size = total_size;
  return matches ? std::optional(std::move(position)) : std::nullopt;
}

}  // namespace minsalt::http
