// Blocking writes to stdout and stderr that cannot keep a signalled process alive.
#pragma once

#include <pthread.h>

#include <chrono>
#include <cstddef>
#include <mutex>
#include <optional>
#include <string_view>

namespace minsalt::cli {

/// The period at which a signalled process calls interrupt_blocked_writes().
inline constexpr std::chrono::milliseconds kWriteInterruptInterval{50};

struct WriteResult {
  std::size_t written_size = 0;
  /// The errno of a failed write; 0 if the write completed or was cancelled.
  int error = 0;
};

/// An unbuffered standard stream. Any thread may call any member.
class OutputStream {
 public:
  explicit constexpr OutputStream(int descriptor) : descriptor_(descriptor) {}

  /// Writes all of `text`, unless the write fails or is cancelled; see interrupt_blocked_writes().
  /// A pipe receives each line of up to PIPE_BUF bytes completely or not at all.
  WriteResult write(std::string_view text);

  /// Makes a write(2) in progress on another thread return.
  void interrupt();

 private:
  void set_writer(std::optional<pthread_t> writer);

  const int descriptor_;
  std::mutex write_mutex_;
  bool cancelled_ = false;
  std::mutex writer_mutex_;
  std::optional<pthread_t> writer_;
};

OutputStream& get_stdout();
OutputStream& get_stderr();

/// From the first call on, a stream is cancelled, and discards all further text, when a write to it
/// fails or the two streams have been blocked for one second in total. Call it every
/// kWriteInterruptInterval.
void interrupt_blocked_writes();

}  // namespace minsalt::cli
