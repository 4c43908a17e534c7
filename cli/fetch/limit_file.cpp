#include "fetch/limit_file.hpp"

#include <fcntl.h>

#include <array>

#include "fetch/settings.hpp"
#include "minsalt/parse.hpp"
#include "posix/descriptor.hpp"

namespace minsalt::cli {

std::optional<int> LimitFile::poll() {
  constexpr std::size_t kMostBytes = 256;
  std::array<char, kMostBytes + 1> bytes{};
  ssize_t count = 0;
  try {
    const detail::Descriptor file(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), path_,
                                  "read");
    count = read(file.number(), bytes.data(), bytes.size());
    file.require(count >= 0, "read");
  } catch (const std::system_error& error) {
    const int cause = error.code().value();
    if (std::exchange(error_, cause) == cause || cause == ENOENT || cause == EAGAIN)
      return std::nullopt;
    throw;
  }
  error_ = 0;
  const std::string_view text(bytes.data(), static_cast<std::size_t>(count));
  if (text == text_ || trimmed(text).empty()) return std::nullopt;
  text_ = text;
  if (text.size() > kMostBytes || text.contains('\0')) {
    throw std::invalid_argument("invalid --limit-file " + quote_path(path_) +
                                ": expected only a limit, in at most 256 bytes of UTF-8");
  }
  return parse_limit(trimmed(text), "limit in " + path_);
}

}  // namespace minsalt::cli
