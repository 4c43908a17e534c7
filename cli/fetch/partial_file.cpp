#include "fetch/partial_file.hpp"

#include <fcntl.h>

namespace minsalt::cli {

PartialFile::PartialFile(Journal& journal, std::string key, http::BodyPosition end)
    : journal_(journal), key_(std::move(key)), end_(std::move(end)), exists_(end_.offset > 0) {}

bool PartialFile::is_resumable() const {
  return end_.offset >= kMinResumableBytes && !end_.validator.empty();
}

void PartialFile::seek(const http::BodyPosition& position) {
  if (!file_) {
    const std::filesystem::path path = get_path();
    const int flags =
        O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | (position.offset == 0 ? O_CREAT : 0);
    file_.emplace(open(path.c_str(), flags, 0666), path, "create");
  }
  if (std::exchange(exists_, true)) file_->truncate(position.offset);
  end_ = position;
}

void PartialFile::append(std::string_view piece) {
  constexpr std::uint64_t kWritebackBytes = 4 << 20;
  const std::uint64_t start = end_.offset;
  const std::uint64_t end = start + piece.size();
  // Before the file is long enough to be resumed, so that it never is under an older validator.
  if (start < kMinResumableBytes && end >= kMinResumableBytes) {
    journal_.append(Journal::format_record(key_, {0, end_.validator, end_.total_size}));
  }
  file_->write(piece);
  end_.offset = end;
  // The disk then works during the transfer, and the final sync has little left to write.
  if (start / kWritebackBytes != end / kWritebackBytes) {
    sync_file_range(file_->number(), 0, static_cast<off_t>(end - end % kWritebackBytes),
                    SYNC_FILE_RANGE_WRITE);
  }
}

void PartialFile::close() {
  if (auto file = std::exchange(file_, std::nullopt)) file->close();
}

void PartialFile::remove() noexcept {
  file_.reset();
  if (std::exchange(exists_, false)) unlink(get_path().c_str());
  end_ = {};
}

}  // namespace minsalt::cli
