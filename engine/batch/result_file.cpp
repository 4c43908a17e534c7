#include "batch/result_file.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace minsalt::detail {
namespace {

constexpr std::hash<std::string_view> kHashKey;
constexpr std::uint64_t kMaxOffset = (std::uint64_t{1} << 62) - 1;

// Whether the row's final `line` has the columns and hit members that the row would now write. If
// not, the row has taken the line's result, so that it is written again without a search.
bool is_line_current(const ResultLine& line, RowSearch& row) {
  const BatchResult& result = row.validate();
  const ResultSections sections = split_result_line(line);
  const bool has_same_columns = sections.columns == format_columns(result);
  if (has_same_columns && !result.output) return true;
  row.restore_result(*line.status, parse_stored_position(line));
  return has_same_columns && row.is_finished() && sections.hits == format_hits(result);
}

}  // namespace

ResultFile::ResultFile(const std::filesystem::path& path)
    : file_(path, "output"), readable_size_(file_->size()) {
  file_.sync_folder();
}

std::optional<Status> ResultFile::restore_row(RowSearch& row) {
  if (prefix_size_ == readable_size_) return std::nullopt;
  const BatchResult& result = row.validate();
  const std::string key = format_result_key(result.id, result.job);
  if (!is_indexed_) {
    const std::optional<ResultLine> line = scan_line(prefix_size_);
    if (!line) return std::nullopt;
    if (line->key == key && line->is_final() && is_line_current(*line, row)) {
      prefix_size_ += line->text.size();
      return line->status;
    }
    --scanned_line_count_;
    build_index();
  }

  const auto entry = std::ranges::lower_bound(index_, kHashKey(key), {}, &IndexEntry::key_hash);
  if (result.search && entry != index_.end() && entry->key_hash == kHashKey(key)) {
    const ResultLine line = *parse_result_line(read_line(entry->offset));
    if (line.key == key) {
      entry->is_matched = true;
      const bool is_kept = line.is_final() && is_line_current(line, row);
      row_sources_.push_back({entry->offset, true, !is_kept});
      if (!line.is_final()) row.restore_position(parse_stored_position(line));
      record_next_line(entry->offset + line.text.size());
      return is_kept ? line.status : std::nullopt;
    }
  }
  // An id shows now what finish() would find only after every changed row had been searched.
  if (!next_final_id_.empty() && parse_result_line(key)->id == next_final_id_) {
    row.validate_workload();
    if (!result.search) {
      throw std::invalid_argument(
          std::format("{}; correct the row or the options, since {} has a result with its id {}",
                      format_row_error(result), file_->name(), next_final_id_));
    }
    throw std::invalid_argument(std::format(
        "{}: the result with id {} belongs to another job: the input or the options have changed; "
        "delete that result to recompute it, or use another id or output file",
        file_->name(), next_final_id_));
  }
  row_sources_.push_back({0, false, true});
  return std::nullopt;
}

// Includes the line feed, if there is one. Valid until the next call.
std::string_view ResultFile::read_line(std::uint64_t offset) {
  for (std::size_t read_size = 8192;; read_size *= 2) {
    if (offset >= buffer_offset_ && offset <= buffer_offset_ + buffer_.size()) {
      const std::string_view text = std::string_view(buffer_).substr(offset - buffer_offset_);
      if (const auto end = text.find('\n'); end != std::string_view::npos) {
        return text.substr(0, end + 1);
      }
      // A line has no length limit, so one that cannot be a result is not read to its end.
      if (offset + text.size() == readable_size_ || text.contains('\0') ||
          !parse_result_line(text)) {
        return text;
      }
    }
    const std::size_t size = std::min(read_size, readable_size_ - offset);
    // Frees the shorter read first, since one line may hold millions of hits.
    std::string().swap(buffer_);
    buffer_ = file_->read(offset, size);
    buffer_offset_ = offset;
    if (buffer_.size() != size) throw std::runtime_error(file_->name() + " shrank while in use");
  }
}

// Validates the next stored line. A last line without a line feed is completed or, if a kill
// truncated it, removed. No result is appended before the scan has reached it.
std::optional<ResultLine> ResultFile::scan_line(std::uint64_t offset) {
  if (offset == readable_size_) return std::nullopt;
  const std::string_view text = read_line(offset);
  const std::optional<ResultLine> line = parse_result_line(text);
  const bool is_valid = line && is_intact(*line);
  if (line && !text.ends_with('\n') && offset + text.size() == readable_size_) {
    is_valid ? file_->write("\n") : file_->truncate(offset);
    readable_size_ = file_->size();
    buffer_.clear();
    return scan_line(offset);
  }
  ++scanned_line_count_;
  if (is_valid) return line;
  throw std::invalid_argument(
      std::format("{}: line {} {}; the file is unchanged", file_->name(), scanned_line_count_,
                  line ? "is corrupt" : "was not written by minsalt batch"));
}

// Keeps one entry for each key: a final result if there is one, and otherwise the latest.
void ResultFile::build_index() {
  std::uint64_t offset = prefix_size_;
  for (; const auto line = scan_line(offset); offset += line->text.size()) {
    if (line->status)
      index_.push_back({kHashKey(line->key), offset & kMaxOffset, line->is_final(), false});
  }
  std::ranges::sort(index_, {}, [](const IndexEntry& entry) {
    return std::tuple(entry.key_hash, !entry.is_final, ~std::uint64_t{entry.offset});
  });
  index_.erase(std::ranges::unique(index_, {}, &IndexEntry::key_hash).begin(), index_.end());
  is_indexed_ = offset != prefix_size_;
  record_next_line(prefix_size_);
}

void ResultFile::record_next_line(std::uint64_t offset) {
  const std::optional<ResultLine> line = parse_result_line(read_line(offset));
  next_final_id_ = line && line->is_final() && line->id != "null" ? line->id : "";
}

void ResultFile::append_results(std::span<const BatchResult> results) {
  write_json_lines(results, [this](std::string_view text) {
    file_->write(text);
    return true;
  });
  for (const BatchResult& result : results) {
    if (!result.search && first_row_error_.empty()) first_row_error_ = format_row_error(result);
  }
  if (std::chrono::steady_clock::now() - last_sync_time_ >= CheckpointOptions{}.interval) sync();
}

void ResultFile::sync() {
  file_->sync();
  last_sync_time_ = std::chrono::steady_clock::now();
}

void ResultFile::finish(bool is_input_complete) {
  sync();
  if (is_input_complete && !is_indexed_) build_index();
  if (!is_indexed_) return;
  std::erase_if(index_, [](const IndexEntry& entry) { return entry.is_matched; });
  std::ranges::sort(index_, {}, [](const IndexEntry& entry) { return entry.offset; });
  file_.replace([this](const Descriptor& destination) { write_in_order(destination); });
  if (!is_input_complete || index_.empty()) return;
  // A bad row matches no result, so advice to delete one would discard the work of a mistyped row.
  if (!first_row_error_.empty()) {
    throw std::invalid_argument(std::format(
        "{}; correct the row or the options and run again: {} keeps {} earlier result(s) with no "
        "valid row in the input",
        first_row_error_, file_->name(), index_.size()));
  }
  throw std::invalid_argument(std::format(
      "{}: its last {} line(s) are earlier results with no row in the input: the input or the "
      "options have changed; delete those lines, or restore their rows; the lines above them are "
      "the results of this input",
      file_->name(), index_.size()));
}

void ResultFile::write_in_order(const Descriptor& destination) {
  std::uint64_t appended_offset = std::exchange(readable_size_, file_->size());
  std::string text;
  const auto copy_line = [&](std::uint64_t offset) {
    const std::string_view line = read_line(offset);
    if (text.size() + line.size() < 1 << 16) {
      text += line;
    } else {
      destination.write(std::exchange(text, {}));
      destination.write(line);
    }
    return offset + line.size();
  };
  for (std::uint64_t offset = 0; offset < prefix_size_;) offset = copy_line(offset);
  for (const RowSource& source : row_sources_) {
    // After a stop request, the last rows to recompute have no new result.
    if (source.is_recomputed && appended_offset < readable_size_) {
      appended_offset = copy_line(appended_offset);
    } else if (source.is_stored) {
      copy_line(source.stored_offset);
    }
  }
  for (const IndexEntry& entry : index_) copy_line(entry.offset);
  destination.write(text);
}

}  // namespace minsalt::detail
