#pragma once

#include <fcntl.h>
#include <sys/file.h>

#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "posix/descriptor.hpp"

namespace minsalt::detail {

/// A regular file that one LockedFile at a time holds, in any process. The lock ends with its
/// process, so a kill leaves none behind. Writes go to the file's end.
class LockedFile {
 public:
  /// Creates the file, empty, if there is none. `role` is what messages call it. Throws
  /// std::invalid_argument if it is in use.
  LockedFile(const std::filesystem::path& path, std::string_view role);

  const Descriptor& operator*() const { return file_; }
  const Descriptor* operator->() const { return &file_; }

  /// After a crash or a failure at any moment the file holds all of the old bytes or all of the
  /// new, and after the return it holds the new.
  void replace(std::string_view bytes);
  /// The same, with the bytes that `write_contents` writes. It may still read the old file.
  void replace(const std::function<void(const Descriptor&)>& write_contents);

  /// Makes the file's name durable, which syncing the file does not, where the directory can be
  /// synced.
  void sync_folder() const;

 private:
  // O_NONBLOCK, so that a named pipe is refused and not waited for.
  static constexpr int kOpenFlags = O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK;

  static struct stat get_status(const Descriptor& file);
  static void lock(const Descriptor& file);
  static Descriptor open_locked(const std::filesystem::path& path, const std::string& name);

  Descriptor file_;
  /// Never a link, whose place a replacement would take. No other path is resolved, since that
  /// fails if the file is removed meanwhile, as a batch may do where two rows have the same job.
  std::filesystem::path path_;
};

inline struct stat LockedFile::get_status(const Descriptor& file) {
  struct stat status{};
  file.require(fstat(file.number(), &status) == 0, "read");
  return status;
}

inline void LockedFile::lock(const Descriptor& file) {
  if (flock(file.number(), LOCK_EX | LOCK_NB) == 0) return;
  file.require(errno == EWOULDBLOCK, "lock");
  throw std::invalid_argument(file.name() + " is in use by another process");
}

inline Descriptor LockedFile::open_locked(const std::filesystem::path& path,
                                          const std::string& name) {
  while (true) {
    Descriptor file(open(path.c_str(), kOpenFlags, 0666), name);
    file.size();
    lock(file);
    // Its holder may have replaced it since the open, and the lock would then be on a dead file.
    const struct stat held = get_status(file);
    struct stat named{};
    if (stat(path.c_str(), &named) == 0 && named.st_ino == held.st_ino) return file;
  }
}

inline LockedFile::LockedFile(const std::filesystem::path& path, std::string_view role)
    : file_(open_locked(path, std::string(role) + " \"" + path.string() + '"')),
      path_(is_symlink(path) ? canonical(path) : absolute(path)) {}

inline void LockedFile::replace(std::string_view bytes) {
  replace([bytes](const Descriptor& file) { file.write(bytes); });
}

inline void LockedFile::replace(const std::function<void(const Descriptor&)>& write_contents) {
  // Only the lock's holder uses this name, so kills leave at most one such file.
  const auto draft_path = path_.parent_path() / ('.' + path_.filename().string() + ".minsalt-new");
  unlink(draft_path.c_str());
  Descriptor draft(open(draft_path.c_str(), kOpenFlags | O_EXCL, 0600), file_.name());
  try {
    lock(draft);
    // Some file systems have no modes, and that must not stop a save.
    fchmod(draft.number(), get_status(file_).st_mode & ACCESSPERMS);
    write_contents(draft);
    draft.sync();
    draft.require(std::rename(draft_path.c_str(), path_.c_str()) == 0, "write");
  } catch (...) {
    unlink(draft_path.c_str());
    throw;
  }
  file_ = std::move(draft);
  sync_folder();
}

inline void LockedFile::sync_folder() const {
  // A directory without read permission cannot be opened, and some network file systems cannot sync
  // one. The file's own data is on the disk in both cases.
  const int number = open(path_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (number < 0 && errno == EACCES) return;
  const Descriptor directory(number, file_.name());
  directory.require(fsync(number) == 0 || errno == EINVAL || errno == ENOTSUP, "write");
}

}  // namespace minsalt::detail
