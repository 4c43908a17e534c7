#include "fetch/output_directory.hpp"

#include <cryptopp/sha.h>
#include <fcntl.h>

#include <array>
#include <bit>
#include <cstdio>
#include <format>

#include "fetch/name_allocator.hpp"

namespace minsalt::cli {
namespace {

std::filesystem::path create_output_directory(const std::filesystem::path& path) {
  std::error_code error;
  create_directories(path, error);
  if (error) throw std::system_error(error, "cannot create the directory " + path.native());
  return path;
}

std::string make_name(const UrlListEntry& entry, std::string_view origin, Layout layout) {
  if (!entry.file_name.empty()) return normalize_file_name(entry.file_name);
  return layout == Layout::flat ? make_flat_name(entry.number, entry.url)
                                : make_mirror_name(origin, entry.url);
}

/// `url`, which is valid, with its user name and without its password.
std::string remove_password(std::string url) {
  constexpr std::string_view kMask = "***@";
  const std::string masked_url = http::without_credentials(url);
  const std::size_t start = url.find_first_not_of('/', url.find(':') + 1);
  if (start == std::string::npos || masked_url.compare(start, kMask.size(), kMask) != 0) return url;
  const std::size_t at_index = start + kMask.size() - 1 + url.size() - masked_url.size();
  if (const std::size_t colon_index = url.find(':', start); colon_index < at_index)
    url.erase(colon_index, at_index - colon_index);
  return url;
}

/// False if `target` exists.
bool rename_without_replacing(const std::filesystem::path& source,
                              const std::filesystem::path& target) {
  int result = renameat2(AT_FDCWD, source.c_str(), AT_FDCWD, target.c_str(), RENAME_NOREPLACE);
  // NFS has no such flag.
  if (result != 0 && errno == EINVAL) {
    if (exists(symlink_status(target))) return false;
    result = std::rename(source.c_str(), target.c_str());
  }
  if (result == 0 || errno == EEXIST) return result == 0;
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot create " + target.native());
}

/// Ends the download with the current exception.
void fail_download(std::unique_ptr<Download>& download) {
  download->file.remove();
  download->final_name.set_exception(std::current_exception());
  download.reset();
}

}  // namespace

OutputDirectory::OutputDirectory(std::filesystem::path path, Layout layout,
                                 std::function<void()> on_error)
    : path_(std::move(path)),
      layout_(layout),
      on_error_(std::move(on_error)),
      journal_(create_output_directory(path_)),
      commit_thread_(std::bind_front(&OutputDirectory::run_commit_thread, this)) {}

std::string OutputDirectory::make_key(const UrlListEntry& entry) {
  // A digest, since a query may hold a token. A URL's position is left out, so the list may change.
  const std::string_view layout_name = layout_ == Layout::flat ? "/flat" : "/mirror";
  const std::string text = std::format("{}\t{}", remove_password(entry.url),
                                       entry.file_name.empty() ? layout_name : entry.file_name);
  std::array<CryptoPP::byte, 16> digest{};
  CryptoPP::SHA256().CalculateTruncatedDigest(digest.data(), digest.size(),
                                              reinterpret_cast<const CryptoPP::byte*>(text.data()),
                                              text.size());
  const auto [high, low] = std::bit_cast<std::array<std::uint64_t, 2>>(digest);
  return std::format("{:016x}{:016x}-{}", std::byteswap(high), std::byteswap(low),
                     ++occurrence_counts_[high]);
}

std::unique_ptr<Download> OutputDirectory::make_download(const UrlListEntry& entry,
                                                         const std::string& origin, bool refetch) {
  std::string name = make_name(entry, origin, layout_);
  const std::string key = make_key(entry);
  JournalEntry recorded = journal_.take_entry(key);
  auto download = std::make_unique<Download>(
      PartialFile(journal_, key, recorded.partial.value_or(http::BodyPosition{})), std::move(name),
      std::move(recorded.saved));
  if (refetch || download->previous) download->file.remove();
  return download;
}

std::future<std::string> OutputDirectory::commit(std::unique_ptr<Download> download) {
  std::future<std::string> final_name = download->final_name.get_future();
  enqueue(std::move(download));
  return final_name;
}

void OutputDirectory::suspend(std::unique_ptr<Download> download) {
  try {
    download->file.close();
  } catch (const std::system_error&) {
    download->file.remove();
  }
  if (download->file.is_resumable()) {
    enqueue(std::move(download));
  } else {
    download->file.remove();
  }
}

void OutputDirectory::enqueue(std::unique_ptr<Download> download) {
  const std::scoped_lock lock(mutex_);
  queue_.push_back(std::move(download));
  has_work_.notify_one();
}

void OutputDirectory::run_commit_thread(const std::stop_token& stop) {
  while (true) {
    Batch batch;
    {
      std::unique_lock lock(mutex_);
      if (!has_work_.wait(lock, stop, [this] { return !queue_.empty(); })) return;
      batch.swap(queue_);
    }
    try {
      sync_files(batch);
      while (!batch.empty()) record_and_rename(batch);
    } catch (...) {
      on_error_();
      for (auto& download : batch) {
        if (download) fail_download(download);
      }
    }
  }
}

void OutputDirectory::sync_files(const Batch& batch) const {
  // One syncfs is faster than many fsync calls, but also waits for other programs' data.
  constexpr std::size_t kMinSyncfsFileCount = 64;
  if (batch.size() >= kMinSyncfsFileCount) {
    journal_.sync_file_system();
    return;
  }
  for (const auto& download : batch) {
    const std::filesystem::path path = download->file.get_path();
    detail::Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC), path).sync();
  }
}

void OutputDirectory::record_and_rename(Batch& batch) {
  NameAllocator allocator(path_);
  std::string records;
  for (auto& download : batch) {
    const PartialFile& file = download->file;
    if (!download->response) {
      records += Journal::format_record(file.get_key(), file.get_end());
      download.reset();
      continue;
    }
    try {
      // A file that was modified since it was saved is the user's.
      if (download->previous && !is_unmodified(path_, *download->previous))
        download->previous.reset();
      download->name =
          download->previous ? download->previous->name : allocator.allocate(download->name);
      const FileStatus status = get_file_status(file.get_path()).value_or(FileStatus{});
      records += Journal::format_record(
          file.get_key(), SavedFile{download->name, status.modification_time, *download->response});
    } catch (const std::system_error&) {
      fail_download(download);
    }
  }
  std::erase(batch, nullptr);
  journal_.append(records);
  journal_.sync();
  for (auto& download : batch) {
    try {
      if (download->previous) {
        // Checked again, since the sync may have taken long.
        if (!is_unmodified(path_, *download->previous)) continue;
        std::filesystem::rename(download->file.get_path(), path_ / download->name);
      } else if (!rename_without_replacing(download->file.get_path(), path_ / download->name)) {
        continue;
      }
      download->final_name.set_value(download->name);
      download.reset();
    } catch (const std::system_error&) {
      fail_download(download);
    }
  }
  std::erase(batch, nullptr);
}

}  // namespace minsalt::cli
