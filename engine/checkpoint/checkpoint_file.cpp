#include "checkpoint/checkpoint_file.hpp"

#include <fcntl.h>
#include <ext/stdio_filebuf.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace minsalt::detail {

void require_name(std::string_view missing_name_field) {
  if (missing_name_field.empty()) return;
  throw std::invalid_argument(std::string(missing_name_field) +
                              " is empty: a file needs it to identify the job's own code");
}

CheckpointFile::CheckpointFile(const CheckpointOptions& options, std::string fingerprint,
                               Range range, std::uint64_t max_position_count)
    : file_(options.file, "checkpoint"),
      interval_(std::chrono::duration<double>(options.interval).count()),
      header_{std::move(fingerprint), range.from} {
  if (file_->size() == 0) return;
  if (file_->size() > kMaxCheckpointBytes) {
    throw std::invalid_argument(file_->name() + " exceeds the limit of " +
                                std::to_string(kMaxCheckpointBytes) + " bytes");
  }
  bool is_in_range = true;
  try {
    const Checkpoint saved = read_file([&](std::uint64_t position) {
      is_in_range = is_in_range && position >= range.from && ++saved_count_ <= max_position_count;
    });
    if (saved.job != header_.job) {
      throw std::invalid_argument(
          "it belongs to another job (the message, hash, encoding, condition, range, count or "
          "name differs)");
    }
    header_.next = saved.next;
  } catch (const std::invalid_argument& error) {
    // The parser's message has no file name, which goes after its first word.
    constexpr std::string_view kCorrupt = "corrupt: ";
    const std::string cause = error.what();
    if (cause.starts_with(kCorrupt)) refuse_as_corrupt(cause.substr(kCorrupt.size()));
    throw std::invalid_argument(file_->name() + ": " + cause);
  }
  const auto next = header_.next;
  if (!is_in_range || (next ? *next < range.from || (*next > range.to && *next - 1 != range.to)
                            : range.to != kLastSalt)) {
    refuse_as_corrupt("its position or its hits lie outside the job's range or count");
  }
}

void CheckpointFile::for_each_saved_position(const PositionSink& on_position) const {
  if (saved_count_ != 0) read_file(on_position);
}

void CheckpointFile::refuse_as_corrupt(const std::string& cause) const {
  throw std::invalid_argument("corrupt " + file_->name() + ": " + cause);
}

void CheckpointFile::clear_positions() {
  saved_count_ = 0;
  new_positions_.clear();
}

void CheckpointFile::save(std::optional<std::uint64_t> next, double age) {
  save_time_ = age;
  if (next != header_.next) write_file(next);
}

// Each save writes every position, so the interval grows with their number.
double CheckpointFile::get_due_time() const {
  const auto count = static_cast<double>(saved_count_ + new_positions_.size());
  return std::min(save_time_ + interval_ * std::max(1.0, count / 100'000), 1e9);
}

Checkpoint CheckpointFile::read_file(const PositionSink& on_position) const {
  // The buffer closes its descriptor, and the lock lasts as long as any duplicate is open.
  __gnu_cxx::stdio_filebuf<char> buffer(fcntl(file_->number(), F_DUPFD_CLOEXEC, 0), std::ios::in);
  file_->require(buffer.is_open(), "read");
  std::istream input(&buffer);
  input.exceptions(std::ios::badbit);
  return read_checkpoint(input.seekg(0), on_position);
}

void CheckpointFile::write_file(std::optional<std::uint64_t> next) {
  file_.replace([&](const Descriptor& draft) {
    write_checkpoint(
        {header_.job, next},
        [&](const PositionSink& on_position) {
          for_each_saved_position(on_position);
          std::ranges::for_each(new_positions_, on_position);
        },
        [&](std::string_view bytes) { draft.write(bytes); });
  });
  header_.next = next;
  saved_count_ += std::exchange(new_positions_, {}).size();
}

}  // namespace minsalt::detail
