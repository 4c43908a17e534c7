#pragma once

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "fetch/file_name.hpp"
#include "fetch/journal.hpp"
#include "fetch/partial_file.hpp"
#include "fetch/url_list.hpp"

namespace minsalt::cli {

/// One URL's body, from the list to its final name.
struct Download {
  PartialFile file;
  /// The name to give it, relative to the output directory.
  std::string name;
  /// What an earlier run saved, and commit() replaces.
  std::optional<SavedFile> previous;
  /// Set once the file is complete.
  std::optional<ResponseSummary> response{};
  std::promise<std::string> final_name{};
};

/// Saves bodies so that a run can be killed at any moment, and the next one continues. A file is
/// synced, then recorded in the journal, and then renamed. One thread does that for all the files
/// that are waiting, so that they share the cost of a sync.
class OutputDirectory {
 public:
  /// Creates the directory, and opens its Journal. `on_error` is called, on another thread, after a
  /// failure that would hit every further file too.
  OutputDirectory(std::filesystem::path path, Layout layout, std::function<void()> on_error);

  const std::filesystem::path& get_path() const { return path_; }

  /// Call it on one thread, for the list's entries in order. With `refetch`, the download does not
  /// continue a partial file. Throws std::invalid_argument for a bad name.
  std::unique_ptr<Download> make_download(const UrlListEntry& entry, const std::string& origin,
                                          bool refetch);

  /// Gives a closed, complete file its name, which the future yields; or std::system_error. Any
  /// thread may call it.
  std::future<std::string> commit(std::unique_ptr<Download> download);

  /// Keeps an incomplete file for the next run if that can resume it, and otherwise removes it. Any
  /// thread may call it.
  void suspend(std::unique_ptr<Download> download);

 private:
  using Batch = std::vector<std::unique_ptr<Download>>;

  std::string make_key(const UrlListEntry& entry);
  void enqueue(std::unique_ptr<Download> download);
  void run_commit_thread(const std::stop_token& stop);
  void sync_files(const Batch& batch) const;
  /// Leaves in `batch` the downloads whose name was taken, or whose previous file was modified,
  /// during the sync.
  void record_and_rename(Batch& batch);

  const std::filesystem::path path_;
  const Layout layout_;
  const std::function<void()> on_error_;
  Journal journal_;
  /// By the first 64 bits of a key's digest, how many entries of the list have had it.
  std::unordered_map<std::uint64_t, std::uint64_t> occurrence_counts_;
  std::mutex mutex_;
  std::condition_variable_any has_work_;
  Batch queue_;
  std::jthread commit_thread_;  // Last. It empties the queue before it ends.
};

}  // namespace minsalt::cli
