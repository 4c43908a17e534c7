#include "batch/csv_record.hpp"

#include <algorithm>
#include <new>

#include "minsalt/batch_reader.hpp"

namespace minsalt::detail {

CsvRecord::CsvRecord(char separator) : separator_(separator) {
  csv_init(&parser_, CSV_STRICT | CSV_REPALL_NL);
  csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  // libcsv trims whatever it takes for a space.
  csv_set_space_func(&parser_, [](unsigned char) { return 0; });
  // Its buffer grows by this step, and not by a factor.
  csv_set_blk_size(&parser_, std::size_t{1} << 20);
}

CsvRecord::~CsvRecord() { csv_free(&parser_); }

CsvRecord::State CsvRecord::feed(std::string_view line) {
  if (state_ != State::open) {
    cells_.clear();
    open_cell_.reset();
    is_too_wide_ = false;
    state_ = State::open;
  }
  const auto on_cell = [](void* bytes, std::size_t size, void* record) {
    auto& self = *static_cast<CsvRecord*>(record);
    if (self.cells_.size() < kMaxColumns) {
      self.cells_.emplace_back(*self.open_cell_).text.assign(static_cast<const char*>(bytes), size);
    } else if (size != 0) {
      self.is_too_wide_ = true;
    }
    self.open_cell_.reset();
  };
  const auto on_end = [](int, void* record) {
    auto& self = *static_cast<CsvRecord*>(record);
    self.state_ = self.is_too_wide_ ? State::too_wide : State::complete;
  };
  // libcsv does not report quoting, so it is fed up to each separator, where a cell may start.
  while (!line.empty() && state_ == State::open) {
    if (!open_cell_) {
      const std::size_t indent = line.find_first_not_of(' ');
      open_cell_ = {.is_quoted = line[indent] == '"', .is_indented = indent != 0};
      if (open_cell_->is_quoted) line.remove_prefix(indent);
    }
    const std::size_t size = std::min(line.find(separator_), line.size() - 1) + 1;
    if (csv_parse(&parser_, line.data(), size, on_cell, on_end, this) != size) {
      if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
      csv_fini(&parser_, nullptr, nullptr, nullptr);
      state_ = State::stray_quote;
    }
    line.remove_prefix(size);
  }
  return state_;
}

}  // namespace minsalt::detail
