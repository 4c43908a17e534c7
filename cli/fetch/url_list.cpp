#include "fetch/url_list.hpp"

#include <algorithm>
#include <filesystem>
#include <minsalt/http.hpp>

#include "fetch/settings.hpp"

namespace minsalt::cli {

bool UrlList::read_more() {
  const auto bytes = input_.read({});
  if (!bytes) return false;
  unread_ = buffer_.erase(0, buffer_.size() - unread_.size()).append(*bytes);
  at_end_of_file_ = bytes->empty();
  return true;
}

std::optional<UrlListEntry> UrlList::next() {
  // One read a call, so that an endless run of empty lines cannot keep the caller from its work.
  for (bool has_read = false; !ended();) {
    const std::string_view line(unread_.begin(), std::ranges::find_if(unread_, [](char byte) {
                                  return byte == '\n' || byte == '\r';
                                }));
    const auto refuse = [&](const std::string& fault) {
      throw std::invalid_argument(input_.name() + ", line " + std::to_string(line_number_) + ": " +
                                  fault);
    };
    if (line.contains('\0')) refuse("contains a NUL byte; save the list as UTF-8 text");
    if (line.size() > http::kMaxUrlBytes) {
      refuse("is longer than " + std::to_string(http::kMaxUrlBytes) + " bytes");
    }
    if (line.size() == unread_.size() && !at_end_of_file_) {
      if (std::exchange(has_read, true) || !read_more()) break;
      continue;
    }
    const std::uint64_t line_number = line_number_;
    unread_.remove_prefix(line.size());
    if (!unread_.starts_with("\r\n") && (unread_ != "\r" || at_end_of_file_)) ++line_number_;
    if (!unread_.empty()) unread_.remove_prefix(1);
    const std::string_view text = trimmed(line);
    if (text.empty() || text.starts_with('#')) continue;
    const std::size_t tab = std::min(text.find('\t'), text.size());
    return UrlListEntry{std::string(trimmed(text.substr(0, tab))),
                        std::string(trimmed(text.substr(tab))), ++url_count_, line_number};
  }
  return std::nullopt;
}

std::optional<std::uint64_t> count_urls(const std::string& path) try {
  if (path == "-" || !std::filesystem::is_regular_file(path)) return std::nullopt;
  std::uint64_t count = 0;
  for (UrlList list(path); !list.ended();) count += list.next() ? 1 : 0;
  return count;
} catch (const std::exception&) {
  return std::nullopt;  // The run reports it, after the rows that precede it.
}

}  // namespace minsalt::cli
