#include "fetch/file_name.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <format>
#include <ranges>
#include <stdexcept>

#include "minsalt/detail/text_encoding.hpp"

namespace minsalt::cli {
namespace {

// Both leave room for a copy number within NAME_MAX and PATH_MAX.
constexpr std::size_t kMaxSegmentBytes = 240;
constexpr std::size_t kMaxNameBytes = 2048;

/// The path without its first slash. It follows the authority, which may hold a password.
std::string_view get_url_path(std::string_view url) {
  url = url.substr(0, url.find_first_of("?#"));
  const std::size_t start = url.find('/', url.find_first_not_of('/', url.find('/')));
  return start == std::string_view::npos ? "" : url.substr(start + 1);
}

std::string_view get_url_query(std::string_view url) {
  url = url.substr(0, url.find('#'));
  return url.contains('?') ? url.substr(url.find('?') + 1) : "";
}

std::string decode_percent(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = text[i];
    unsigned char decoded = 0;
    if (byte == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], &text[i + 2] + 1, decoded, 16).ptr == &text[i + 2] + 1) {
      byte = decoded;
      i += 2;
    }
    result += static_cast<char>(byte);
  }
  return result;
}

/// One segment of a path. It stays percent-encoded unless it decodes to printable UTF-8.
std::string make_segment(std::string_view encoded) {
  std::string segment = decode_percent(encoded);
  if (detail::escape_unprintable(segment) != segment) segment = detail::escape_unprintable(encoded);
  std::ranges::replace_if(segment, [](char byte) { return byte == '/' || byte == '\\'; }, '_');
  if (segment == "." || segment == "..") segment.assign(segment.size(), '_');
  std::size_t start = segment.size() - std::min(segment.size(), kMaxSegmentBytes);
  while ((segment[start] & 0xC0) == 0x80) ++start;  // A UTF-8 continuation byte.
  return segment.substr(start);
}

}  // namespace

std::string make_flat_name(std::uint64_t url_number, std::string_view url) {
  constexpr std::size_t kMaxFlatNameBytes = 100;
  const std::string_view path = get_url_path(url);
  std::string name(path.substr(path.rfind('/') + 1));
  name.erase(0, name.size() - std::min(name.size(), kMaxFlatNameBytes));
  std::ranges::replace_if(
      name,
      [](unsigned char letter) { return !std::isalnum(letter) && letter != '.' && letter != '-'; },
      '_');
  if (name.find_first_not_of('.') == std::string::npos) name = "index";
  return std::format("{:06}-{}", url_number, name);
}

std::string make_mirror_name(std::string_view origin, std::string_view url) {
  const std::string_view default_port = origin.starts_with("https") ? ":443" : ":80";
  if (origin.ends_with(default_port)) origin.remove_suffix(default_port.size());
  std::string name = make_segment(origin.substr(origin.find("//") + 2));
  std::ranges::replace(name, ':', '_');
  const std::string_view path = get_url_path(url);
  const std::size_t file_start = path.rfind('/') + 1;
  for (const auto segment : std::views::split(path.substr(0, file_start), '/')) {
    if (!segment.empty()) name += '/' + make_segment(std::string_view(segment));
  }
  std::string file(file_start == path.size() ? "index" : path.substr(file_start));
  if (const std::string_view query = get_url_query(url); !query.empty()) {
    file.insert(std::min(file.rfind('.'), file.size()), std::format("@{}", query));
  }
  return normalize_file_name(name + '/' + make_segment(file));
}

std::string normalize_file_name(std::string_view name) {
  const auto require = [](bool condition, std::string_view requirement) {
    if (!condition) throw std::invalid_argument(std::format("the file name must {}", requirement));
  };
  require(name.size() <= kMaxNameBytes, std::format("have at most {} bytes", kMaxNameBytes));
  require(std::ranges::none_of(name, [](unsigned char byte) { return std::iscntrl(byte); }),
          "have no tab or other control character");
  const std::filesystem::path path(name);
  require(path.is_relative() && !std::ranges::contains(path, ".."),
          "be a relative path without \"..\"");
  require(path.has_filename() && path.filename() != ".", "not be a directory");
  require(
      std::ranges::all_of(
          path, [](const auto& segment) { return segment.native().size() <= kMaxSegmentBytes; }),
      std::format("have at most {} bytes between slashes", kMaxSegmentBytes));
  std::string normalized = path.lexically_normal();
  require(!normalized.starts_with(kReservedNamePrefix) &&
              !normalized.starts_with(std::format(".{}", kReservedNamePrefix)),
          std::format("not start with {}", kReservedNamePrefix));
  return normalized;
}

}  // namespace minsalt::cli
