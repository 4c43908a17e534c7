#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace minsalt::detail {

/// An open file. Each failure throws std::system_error with the file's name.
class Descriptor {
 public:
  /// Takes what open(2) or the like has just returned, -1 too.
  Descriptor(int number, std::string name, std::string_view verb = "open");
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int number() const { return number_; }
  const std::string& name() const { return name_; }

  /// Throws std::invalid_argument for a device, a pipe or a folder, which have no size.
  std::uint64_t size() const;
  /// Fewer than `count` bytes only at the file's end.
  std::string read(std::uint64_t offset, std::size_t count) const;
  /// Throws std::invalid_argument, without reading, if there are more than `limit` bytes.
  std::string read_all(std::size_t limit) const;
  void write(std::string_view bytes) const;
  void truncate(std::uint64_t size) const;
  /// Returns when all that was written is on the disk.
  void sync() const;
  /// Some file systems report a failed write only here.
  void close();

  /// Throws for errno unless `succeeded`.
  void require(bool succeeded, std::string_view verb) const;

 private:
  int number_;
  std::string name_;
};

inline Descriptor::Descriptor(int number, std::string name, std::string_view verb)
    : number_(number), name_(std::move(name)) {
  require(number >= 0, verb);
}

inline Descriptor::Descriptor(Descriptor&& other) noexcept
    : number_(std::exchange(other.number_, -1)), name_(std::move(other.name_)) {}

inline Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  name_.swap(other.name_);
  return *this;
}

inline Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

inline std::uint64_t Descriptor::size() const {
  struct stat status{};
  require(fstat(number_, &status) == 0, "read");
  if (!S_ISREG(status.st_mode)) throw std::invalid_argument(name_ + " is not a regular file");
  return static_cast<std::uint64_t>(status.st_size);
}

inline std::string Descriptor::read(std::uint64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  std::size_t filled = 0;
  while (filled < count) {
    const ssize_t got = TEMP_FAILURE_RETRY(
        pread(number_, &bytes[filled], count - filled, static_cast<off_t>(offset + filled)));
    require(got >= 0, "read");
    if (got == 0) break;
    filled += static_cast<std::size_t>(got);
  }
  bytes.resize(filled);
  return bytes;
}

inline std::string Descriptor::read_all(std::size_t limit) const {
  const std::uint64_t bytes = size();
  if (bytes > limit) {
    throw std::invalid_argument(name_ + " exceeds the limit of " + std::to_string(limit) +
                                " bytes");
  }
  return read(0, bytes);
}

inline void Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(number_, bytes.data(), bytes.size()));
    require(written >= 0, "write");
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

inline void Descriptor::truncate(std::uint64_t size) const {
  require(ftruncate(number_, static_cast<off_t>(size)) == 0, "write");
}

inline void Descriptor::sync() const { require(fsync(number_) == 0, "write"); }

inline void Descriptor::require(bool succeeded, std::string_view verb) const {
  if (succeeded) return;
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          "cannot " + std::string(verb) + ' ' + name_);
}

inline void Descriptor::close() { require(::close(std::exchange(number_, -1)) == 0, "write"); }

}  // namespace minsalt::detail
