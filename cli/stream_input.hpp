#pragma once

#include <fcntl.h>
#include <poll.h>

#include <array>
#include <chrono>
#include <optional>
#include <string>

#include "minsalt/parse.hpp"
#include "posix/descriptor.hpp"

namespace minsalt::cli {

/// A file, or stdin for "-", read as its bytes come. Failures throw std::system_error.
class StreamInput {
 public:
  // O_NONBLOCK, so that opening a named pipe does not wait for its writer.
  explicit StreamInput(const std::string& path)
      : file_(
            path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC),
            path == "-" ? "standard input" : quote_path(path), "read") {}

  const std::string& name() const { return file_.name(); }

  /// Waits at most this long for bytes or the end. Returns whether either has come.
  bool wait(std::chrono::milliseconds timeout) const {
    pollfd watch{.fd = file_.number(), .events = POLLIN};
    return poll(&watch, 1, static_cast<int>(timeout.count())) > 0;
  }

  /// The next bytes, valid until the next call: empty at the end, and nothing if none came in time.
  std::optional<std::string_view> read(std::chrono::milliseconds timeout) {
    if (!wait(timeout)) return std::nullopt;
    const ssize_t size = ::read(file_.number(), buffer_.data(), buffer_.size());
    if (size >= 0) return std::string_view(buffer_.data(), static_cast<std::size_t>(size));
    file_.require(errno == EAGAIN || errno == EINTR, "read");
    return std::nullopt;
  }

 private:
  detail::Descriptor file_;
  std::array<char, 1 << 16> buffer_{};
};

}  // namespace minsalt::cli
