#include "fetch/journal.hpp"

#include <format>
#include <fstream>
#include <nlohmann/json.hpp>

#include "fetch/file_name.hpp"
#include "fetch/json_string.hpp"

namespace minsalt::cli {
namespace {

constexpr std::string_view kHeader = R"({"format":"minsalt-fetch","version":1})";
constexpr std::string_view kPartialSuffix = ".part";

std::filesystem::path get_journal_path(const std::filesystem::path& directory) {
  std::filesystem::path path = directory / std::format("{}.jsonl", kReservedNamePrefix);
  if (is_symlink(path)) throw std::invalid_argument(path.string() + " is a symbolic link");
  return path;
}

/// Data that was written and not synced is intact for as long as this stays the same.
const std::string& get_boot_id() {
  static const std::string boot_id = [] {
    std::string line;
    std::getline(std::ifstream("/proc/sys/kernel/random/boot_id"), line);
    return line;
  }();
  return boot_id;
}

/// Nothing unless every parent component of `name` is a directory: a symbolic link may lead out of
/// `directory`.
std::optional<FileStatus> get_contained_file_status(std::filesystem::path directory,
                                                    const std::filesystem::path& name) {
  for (const std::filesystem::path& component : name.parent_path()) {
    directory /= component;
    if (std::error_code error; !is_directory(symlink_status(directory, error))) return std::nullopt;
  }
  return get_file_status(directory / name.filename());
}

}  // namespace

std::optional<FileStatus> get_file_status(const std::filesystem::path& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileStatus{static_cast<std::uint64_t>(status.st_size),
                    status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
}

bool is_unmodified(const std::filesystem::path& directory, const SavedFile& file) {
  const auto status = get_contained_file_status(directory, file.name);
  return status && status->size == file.response.byte_count &&
         status->modification_time == file.modification_time;
}

Journal::Journal(std::filesystem::path directory)
    : directory_(std::move(directory)), file_(get_journal_path(directory_), "the journal") {
  const std::size_t line_count = read_records();
  remove_stale_entries();
  std::size_t saved_count = 0;
  bool has_partial = false;
  for (const auto& [key, entry] : entries_) {
    saved_count += entry.saved ? 1 : 0;
    has_partial |= entry.partial.has_value();
  }
  if (!has_partial && line_count == 1 + saved_count && file_->read(file_->size() - 1, 1) == "\n")
    return;
  // A stale record must go before another URL's body can take the name in it.
  std::string text = std::format("{}\n", kHeader);
  for (const auto& [key, entry] : entries_) {
    if (entry.saved) text += format_record(key, *entry.saved);
    if (!entry.partial) continue;
    const std::filesystem::path path = get_partial_path(key);
    const detail::Descriptor partial(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW), path);
    partial.truncate(entry.partial->offset);
    partial.sync();
    text += format_record(key, *entry.partial);
  }
  file_.replace(text);
}

std::size_t Journal::read_records() {
  if (file_->size() == 0) return 0;
  if (file_->read(0, kHeader.size()) != kHeader) {
    throw std::invalid_argument(
        file_->name() + " does not have format version 1; use another --output-dir, or remove it");
  }
  std::ifstream stream(get_journal_path(directory_));
  std::size_t line_count = 0;
  for (std::string line; std::getline(stream, line); ++line_count) {
    if (line_count == 0) continue;
    try {
      parse_record(line);
    } catch (const nlohmann::json::exception&) {
      continue;  // Torn by a crash, so its file was not renamed.
    } catch (const std::invalid_argument&) {
      continue;  // It names a file that fetch cannot have written.
    }
  }
  file_->require(stream.eof(), "read");
  return line_count;
}

void Journal::parse_record(const std::string& line) {
  const auto record = nlohmann::json::parse(line);
  const std::string key = record.at("key");
  if (key.find_first_not_of("0123456789abcdef-") != std::string::npos) return;
  if (record.contains("file")) {
    SavedFile saved{.name = normalize_file_name(record.at("file").get<std::string>()),
                    .modification_time = record.at("mtime"),
                    .response = {record.at("status"), record.at("bytes"), record.at("seconds"),
                                 record.at("content_encoding")}};
    JournalEntry& entry = entries_[key];
    // A replacement that was recorded and not renamed leaves the previous file valid.
    if (!entry.saved || is_unmodified(directory_, saved) ||
        !is_unmodified(directory_, *entry.saved))
      entry.saved = std::move(saved);
    entry.partial.reset();
    return;
  }
  http::BodyPosition end{.offset = record.at("synced_bytes"), .validator = record.at("validator")};
  if (!record.at("total_bytes").is_null())
    end.total_size = record.at("total_bytes").get<std::uint64_t>();
  if (!get_boot_id().empty() && record.at("boot_id") == get_boot_id()) end.offset = UINT64_MAX;
  entries_[key].partial = std::move(end);
}

void Journal::remove_stale_entries() {
  for (auto& [key, entry] : entries_) {
    if (entry.saved) {
      const auto status = get_contained_file_status(directory_, entry.saved->name);
      if (!status || status->size != entry.saved->response.byte_count) entry.saved.reset();
    }
    if (entry.partial) {
      http::BodyPosition& end = *entry.partial;
      end.offset =
          std::min(end.offset, get_file_status(get_partial_path(key)).value_or(FileStatus{}).size);
      // A range cannot be empty, so the last byte of a complete body is requested again.
      if (end.offset == end.total_size && end.offset > 0) --end.offset;
      if (end.offset < kMinResumableBytes || end.validator.empty()) entry.partial.reset();
    }
  }
  const std::string prefix = std::format("{}-", kReservedNamePrefix);
  for (const auto& file : std::filesystem::directory_iterator(directory_)) {
    const std::string name = file.path().filename();
    if (!name.starts_with(prefix) || !name.ends_with(kPartialSuffix)) continue;
    const auto entry = entries_.find(file.path().stem().string().substr(prefix.size()));
    if (entry == entries_.end() || !entry->second.partial) unlink(file.path().c_str());
  }
}

JournalEntry Journal::take_entry(const std::string& key) {
  auto node = entries_.extract(key);
  return node ? std::move(node.mapped()) : JournalEntry{};
}

std::filesystem::path Journal::get_partial_path(std::string_view key) const {
  return directory_ / std::format("{}-{}{}", kReservedNamePrefix, key, kPartialSuffix);
}

std::string Journal::format_record(const std::string& key, const SavedFile& file) {
  return std::format(
      R"({{"key":"{}","file":{},"mtime":{},"status":{},"bytes":{},"seconds":{:.6f},"content_encoding":{}}})"
      "\n",
      key, format_json_string(file.name), file.modification_time, file.response.status,
      file.response.byte_count, file.response.seconds,
      format_json_string(file.response.content_encoding));
}

std::string Journal::format_record(const std::string& key, const http::BodyPosition& synced_end) {
  return std::format(
      R"({{"key":"{}","validator":{},"total_bytes":{},"synced_bytes":{},"boot_id":{}}})"
      "\n",
      key, format_json_string(synced_end.validator),
      synced_end.total_size ? std::to_string(*synced_end.total_size) : "null", synced_end.offset,
      format_json_string(get_boot_id()));
}

void Journal::append(std::string_view records) {
  const std::scoped_lock lock(append_mutex_);
  file_->write(records);
}

void Journal::sync_file_system() const { file_->require(syncfs(file_->number()) == 0, "write"); }

}  // namespace minsalt::cli
