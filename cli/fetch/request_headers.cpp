#include "fetch/request_headers.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "fetch/settings.hpp"
#include "minsalt/detail/text_encoding.hpp"
#include "minsalt/parse.hpp"
#include "terminal.hpp"

namespace minsalt::cli {
namespace {

constexpr std::size_t kMaxHeaderFileBytes = 64 << 10;

/// `source` names the text in an exception.
http::Header parse_header(std::string_view text, std::string_view source) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos)
    throw std::invalid_argument(std::format("invalid {}: expected 'NAME: VALUE'", source));
  http::Header header{std::string(text.substr(0, colon)),
                      std::string(trimmed(text.substr(colon + 1)))};
  try {
    http::check(header);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(std::format("invalid {}: {}", source, error.what()));
  }
  return header;
}

}  // namespace

RequestHeaders::RequestHeaders(const OptionValues& arguments) {
  for (const std::string& text : arguments.get_all("header"))
    all_headers_.push_back(parse_header(text, "--header"));
  for (const std::string& path : arguments.get_all("header-file")) {
    if (path == "-" && arguments.get("urls") == "-")
      throw std::invalid_argument("--header-file and the URL list cannot both be standard input");
    read_header_file(path);
  }
  std::ranges::remove_copy_if(all_headers_, std::back_inserter(public_headers_),
                              http::is_origin_bound);
  for (const std::string& url : arguments.get_all("header-origin")) {
    if (url == "all") {
      trusts_all_origins_ = true;
    } else if (trusted_origins_.emplace_back(http::origin_of(url)).empty()) {
      throw_invalid_value("--header-origin", http::without_credentials(url),
                          "expected all or an origin such as https://example.com");
    }
  }
}

void RequestHeaders::read_header_file(const std::string& path) {
  std::string text =
      detail::decode_text("--header-file", read_file_or_standard_input(path, kMaxHeaderFileBytes));
  const char separator = text.contains('\n') ? '\n' : '\r';
  const std::size_t previous_count = all_headers_.size();
  int line_number = 0;
  for (const auto bytes : std::views::split(text, separator)) {
    ++line_number;
    const std::string_view line = trimmed(std::string_view(bytes));
    if (line.empty() || line.starts_with('#')) continue;
    all_headers_.push_back(
        parse_header(line, std::format("header in {}, line {}", path, line_number)));
  }
  if (all_headers_.size() == previous_count)
    throw_invalid_value("--header-file", path, "the file has no header");
}

const std::vector<http::Header>& RequestHeaders::select(const std::string& origin) {
  if (origin.empty()) return public_headers_;
  if (trusts_all_origins_ || all_headers_.size() == public_headers_.size()) return all_headers_;
  if (trusted_origins_.empty()) trusted_origins_.push_back(origin);
  if (std::ranges::contains(trusted_origins_, origin)) return all_headers_;
  if (!std::exchange(has_warned_, true)) {
    const auto join = [](auto&& texts) {
      return texts | std::views::join_with(std::string_view(", ")) | std::ranges::to<std::string>();
    };
    write_message(std::format(
        "warning: headers withheld from {} and any other origin except {}: {}; name each origin "
        "that may get them with --header-origin",
        origin, join(trusted_origins_),
        join(all_headers_ | std::views::filter(http::is_origin_bound) |
             std::views::transform(&http::Header::name))));
  }
  return public_headers_;
}

}  // namespace minsalt::cli
