#include "terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <format>
#include <system_error>

#include "minsalt/detail/text_encoding.hpp"
#include "output_stream.hpp"

namespace minsalt::cli {
namespace {

std::atomic<bool> status_shown = false;
std::atomic<bool> truncation_reported = false;

void erase_status() {
  if (status_shown.exchange(false)) get_stderr().write("\r\x1b[K");
}

/// Whether stdout's text may appear on the status line, directly or through a pipe.
bool may_reach_terminal() {
  // Neither a terminal nor a pipe can seek.
  static const bool result = lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0;
  return result;
}

}  // namespace

std::size_t write_result(std::string_view text) {
  if (may_reach_terminal()) erase_status();
  const WriteResult result = get_stdout().write(text);
  if (result.error != 0) {
    throw std::system_error(result.error, std::generic_category(),
                            "cannot write to standard output");
  }
  if (result.written_size < text.size() && !truncation_reported.exchange(true)) {
    write_message("standard output is blocked or closed; discarding the remaining output");
  }
  return result.written_size;
}

void write_message(std::string_view text) {
  erase_status();
  get_stderr().write("minsalt: " + detail::escape_unprintable(text) + "\n");
}

bool can_show_status() { return isatty(STDERR_FILENO) == 1; }

void show_status(std::string_view text) {
  if (text.empty()) {
    erase_status();
    return;
  }
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  // A line that wraps cannot be redrawn.
  if (size.ws_col > 1 && text.size() >= size.ws_col) {
    // Whole items are dropped, since a truncated number would be misread.
    const std::size_t max_size = size.ws_col - 1U;
    const std::size_t comma = text.rfind(", ", max_size);
    const std::size_t semicolon = text.rfind("; ", max_size);
    const std::size_t end = std::max(comma + 1, semicolon + 1);  // npos + 1 is 0.
    text = text.substr(0, end == 0 ? max_size : end - 1);
  }
  get_stderr().write("\r" + detail::escape_unprintable(text) + "\x1b[K");
  status_shown = true;
}

}  // namespace minsalt::cli
