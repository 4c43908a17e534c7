#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "stream_input.hpp"

namespace minsalt::cli {

struct UrlListEntry {
  std::string url;
  /// What follows the URL and a tab; may be empty.
  std::string file_name;
  std::uint64_t number = 0;  ///< Among the list's URLs, from 1.
  std::uint64_t line_number = 0;
};

/// Reads one URL a line without ever blocking, so that a slow pipe holds up no result. It skips
/// empty lines, # comments, and the spaces and byte-order mark around a URL.
class UrlList {
 public:
  /// "-" is standard input. Throws std::system_error if the file cannot be opened.
  explicit UrlList(const std::string& path) : input_(path) {}

  /// The next URL, if one has arrived. Throws std::invalid_argument for a line that is too long or
  /// is not text, and std::system_error if the read fails.
  std::optional<UrlListEntry> next();

  bool ended() const { return at_end_of_file_ && unread_.empty(); }

  /// Waits at most this long for more input. Returns whether there is some.
  bool wait(std::chrono::milliseconds timeout) const { return input_.wait(timeout); }

 private:
  bool read_more();

  StreamInput input_;
  std::string buffer_;
  std::string_view unread_;
  std::uint64_t line_number_ = 1;
  std::uint64_t url_count_ = 0;
  bool at_end_of_file_ = false;
};

/// The number of URLs in the list at `path`, if that is a regular file and can be read to its end.
std::optional<std::uint64_t> count_urls(const std::string& path);

}  // namespace minsalt::cli
