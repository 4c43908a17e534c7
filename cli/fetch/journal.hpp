// The record of what an output directory holds. docs/file-formats.md specifies it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <minsalt/http.hpp>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "posix/locked_file.hpp"

namespace minsalt::cli {

/// What a row reports of a response.
struct ResponseSummary {
  int status = 0;
  std::uint64_t byte_count = 0;
  double seconds = 0;
  std::string content_encoding{};
};

/// A complete body under its final name.
struct SavedFile {
  std::string name;  ///< Relative to the output directory.
  std::int64_t modification_time = 0;
  ResponseSummary response;
};

/// A partial file that is shorter is not kept.
inline constexpr std::uint64_t kMinResumableBytes = 64 << 10;

struct JournalEntry {
  std::optional<SavedFile> saved;
  /// The end of the valid bytes in the partial file.
  std::optional<http::BodyPosition> partial;
};

struct FileStatus {
  std::uint64_t size = 0;
  std::int64_t modification_time = 0;  ///< In nanoseconds since the epoch.
};

/// Nothing unless `path` is a regular file. Does not follow a link at the end of `path`.
std::optional<FileStatus> get_file_status(const std::filesystem::path& path);

/// Whether `file` is in `directory` with its recorded size and modification time, and no parent
/// component of its name is a symbolic link.
bool is_unmodified(const std::filesystem::path& directory, const SavedFile& file);

/// Holds the directory's lock. A failed read or write throws std::system_error.
class Journal {
 public:
  /// Loads the entries whose files are intact, and removes all other partial files. Throws
  /// std::invalid_argument if the journal is in use or has another format.
  explicit Journal(std::filesystem::path directory);

  /// The entry that an earlier run left for `key`, once. For one thread.
  JournalEntry take_entry(const std::string& key);

  // Any thread may call the rest.

  std::filesystem::path get_partial_path(std::string_view key) const;

  static std::string format_record(const std::string& key, const SavedFile& file);
  /// `synced_end.offset` is the number of bytes known to be on the disk.
  static std::string format_record(const std::string& key, const http::BodyPosition& synced_end);

  void append(std::string_view records);
  void sync() const { file_->sync(); }
  /// Flushes the whole file system of the directory.
  void sync_file_system() const;

 private:
  /// Returns the number of lines.
  std::size_t read_records();
  void parse_record(const std::string& line);
  void remove_stale_entries();

  const std::filesystem::path directory_;
  detail::LockedFile file_;
  std::mutex append_mutex_;
  std::unordered_map<std::string, JournalEntry> entries_;
};

}  // namespace minsalt::cli
