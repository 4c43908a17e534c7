#include "output_stream.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>

namespace minsalt::cli {
namespace {

// O_NONBLOCK would also affect the other processes that share the stream, and poll(2) does not
// guarantee that a terminal accepts a whole write. So a signal interrupts the blocking write.
constexpr int kInterruptSignal = SIGURG;
constexpr auto kMaxInterruptCount = std::chrono::seconds(1) / kWriteInterruptInterval;

std::atomic<bool> shutting_down = false;
std::atomic<int> interrupt_count = 0;
constinit OutputStream standard_output(STDOUT_FILENO);
constinit OutputStream standard_error(STDERR_FILENO);

// The whole lines that fit in one atomic pipe write, or else the first line.
std::string_view get_next_chunk(std::string_view text) {
  if (text.size() <= PIPE_BUF) return text;
  std::size_t line_end = text.rfind('\n', PIPE_BUF - 1);
  if (line_end == std::string_view::npos) line_end = text.find('\n');
  return line_end == std::string_view::npos ? text : text.substr(0, line_end + 1);
}

}  // namespace

WriteResult OutputStream::write(std::string_view text) {
  const std::scoped_lock lock(write_mutex_);
  set_writer(pthread_self());
  WriteResult result;
  while (result.written_size < text.size() && result.error == 0 && !cancelled_) {
    const std::string_view chunk = get_next_chunk(text.substr(result.written_size));
    const ssize_t size = ::write(descriptor_, chunk.data(), chunk.size());
    if (size > 0) result.written_size += static_cast<std::size_t>(size);
    if (size == std::ssize(chunk)) continue;
    const bool failed = size < 0 && errno != EINTR;
    if (shutting_down) {
      cancelled_ = failed || ++interrupt_count >= kMaxInterruptCount;
    } else if (failed) {
      result.error = errno;
    }
  }
  set_writer(std::nullopt);
  return result;
}

void OutputStream::interrupt() {
  const std::scoped_lock lock(writer_mutex_);
  if (writer_) pthread_kill(*writer_, kInterruptSignal);
}

void OutputStream::set_writer(std::optional<pthread_t> writer) {
  const std::scoped_lock lock(writer_mutex_);
  writer_ = writer;
}

OutputStream& get_stdout() { return standard_output; }
OutputStream& get_stderr() { return standard_error; }

void interrupt_blocked_writes() {
  if (!shutting_down.exchange(true)) {
    struct sigaction action{};  // Without SA_RESTART.
    action.sa_handler = [](int) {};
    sigaction(kInterruptSignal, &action, nullptr);
  }
  standard_output.interrupt();
  standard_error.interrupt();
}

}  // namespace minsalt::cli
