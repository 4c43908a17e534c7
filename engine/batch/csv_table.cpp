#include "batch/csv_table.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <stdexcept>
#include <utility>

#include "minsalt/detail/text_encoding.hpp"
#include "minsalt/job_options.hpp"
#include "minsalt/parse.hpp"

namespace minsalt::detail {
namespace {

constexpr Field kIndexField{nullptr, "index"};

bool is_blank(const CsvCell& cell) { return trim(cell.text).empty(); }

bool is_padding(char byte) { return byte == ' ' || byte == '\t'; }

struct SpaceCharacter {
  std::string_view bytes;
  std::string_view name;
};

// What word processors, web pages and input methods put in place of a space, or beside one.
constexpr auto kUnicodeSpaces = std::to_array<SpaceCharacter>({
    {"\u00A0", "a no-break space (U+00A0)"},
    {"\u2002", "an en space (U+2002)"},
    {"\u2003", "an em space (U+2003)"},
    {"\u2007", "a figure space (U+2007)"},
    {"\u2009", "a thin space (U+2009)"},
    {"\u200A", "a hair space (U+200A)"},
    {"\u200B", "a zero-width space (U+200B)"},
    {"\u202F", "a narrow no-break space (U+202F)"},
    {"\u2060", "a word joiner (U+2060)"},
    {"\u3000", "an ideographic space (U+3000)"},
    {"\uFEFF", "a byte-order mark (U+FEFF)"},
});

constexpr auto kNonCsvQuotes =
    std::to_array<std::string_view>({"“", "”", "„", "‘", "’", "‚", "«", "»", "'"});

// The name of a whitespace character at either end of `text`, which must not be empty.
std::optional<std::string_view> find_outer_whitespace(std::string_view text) {
  for (const auto& [bytes, name] : kUnicodeSpaces) {
    if (text.starts_with(bytes) || text.ends_with(bytes)) return name;
  }
  if (text.front() == ' ' || text.back() == ' ') return "a space";
  if (text.front() == '\t' || text.back() == '\t') return "a tab";
  return std::nullopt;
}

bool has_non_csv_quotes(std::string_view text) {
  return std::ranges::any_of(kNonCsvQuotes, [&](auto mark) { return text.starts_with(mark); }) &&
         std::ranges::any_of(kNonCsvQuotes, [&](auto mark) { return text.ends_with(mark); });
}

bool has_space_after_separators(const std::vector<CsvCell>& cells) {
  return std::ranges::all_of(cells | std::views::drop(1), [](const CsvCell& cell) {
    return cell.is_indented || is_blank(cell);
  });
}

bool is_template_field(const Field& field) {
  return field.option != nullptr &&
         find_option(get_template_options(), field.option->name) != nullptr;
}

bool is_affix(const Field& field) {
  return is_template_field(field) && field.option->name != "template";
}

bool is_format_field(const Field& field) { return field.option == &kFormatOption; }

// pandas writes its index under no name, or under "Unnamed: 0" after a round trip, and renames a
// repeated column NAME.1, NAME.2 and so on.
std::vector<Field> find_fields(const std::vector<CsvCell>& cells, const RowSchema& schema) {
  const bool any_format = std::ranges::any_of(cells, [&](const CsvCell& cell) {
    return is_format_field(schema.find_field(cell.text, false));
  });
  std::vector<Field> fields;
  for (const CsvCell& cell : cells) {
    const std::string_view name = trim(cell.text);
    Field field = schema.find_field(name, any_format);
    const std::size_t dot = name.find_last_not_of("0123456789");
    if (!field && dot != std::string_view::npos && name[dot] == '.') {
      const Option* option = schema.find_field(name.substr(0, dot), any_format).option;
      if (option != nullptr && option->repeatable) field.option = option;
    }
    if (!field && fields.empty() && (name.empty() || name == "Unnamed: 0")) field = kIndexField;
    fields.push_back(field);
  }
  return fields;
}

// How many names are known, or 0 for a title. A header may have a misspelt name, and a title may
// happen to hold a known one.
std::size_t score_header(const std::vector<CsvCell>& cells, const RowSchema& schema) {
  std::size_t filled = 0;
  std::size_t known = 0;
  bool has_template = false;
  for (const auto& [cell, field] : std::views::zip(cells, find_fields(cells, schema))) {
    if (is_blank(cell)) continue;
    ++filled;
    known += static_cast<bool>(field);
    has_template |= is_template_field(field);
  }
  return has_template || (2 * known >= filled && (filled > 1 || !schema.requires_template()))
             ? known
             : 0;
}

std::vector<Field> read_header(const std::vector<CsvCell>& cells, const RowSchema& schema) {
  std::vector<Field> columns = find_fields(cells, schema);
  for (const auto& [cell, field] : std::views::zip(cells, columns)) {
    if (!field) {
      if (is_blank(cell)) continue;
      throw std::invalid_argument(RowSchema::format_unknown_field("column", cell.text));
    }
    const bool is_repeatable = field.column_name.empty() && field.option->repeatable;
    if (!is_repeatable && std::ranges::count(columns, field) > 1) {
      throw std::invalid_argument("the header has two columns named " + quote(trim(cell.text)));
    }
  }
  for (const std::string& name : schema.get_pass_through_names()) {
    if (std::ranges::contains(columns, name, &Field::column_name)) continue;
    throw_invalid_value("--pass-through", name, "the header has no such column");
  }
  if (std::ranges::any_of(columns, is_format_field)) return columns;
  schema.check_default_options();
  if (schema.requires_template() && std::ranges::none_of(columns, is_template_field)) {
    throw std::invalid_argument(
        "the header has no template column, and no before, after or format");
  }
  return columns;
}

}  // namespace

std::unique_ptr<CsvTable> CsvTable::parse_header(std::string_view line, const RowSchema& schema) {
  std::size_t best_score = 0;
  char separator = 0;
  std::vector<CsvCell> cells;
  for (const char candidate : {',', ';', '\t', '|'}) {
    CsvRecord record(candidate);
    const CsvRecord::State state = record.feed(line);
    if (state != CsvRecord::State::complete && state != CsvRecord::State::too_wide) continue;
    const std::size_t score = score_header(record.get_cells(), schema);
    if (score <= best_score) continue;
    if (state == CsvRecord::State::too_wide) {
      throw std::invalid_argument("the header exceeds the limit of " + std::to_string(kMaxColumns) +
                                  " columns");
    }
    best_score = score;
    separator = candidate;
    cells = record.get_cells();
  }
  if (best_score == 0) return nullptr;
  return std::make_unique<CsvTable>(separator, cells, schema);
}

CsvTable::CsvTable(char separator, const std::vector<CsvCell>& header, const RowSchema& schema)
    : record_(separator),
      columns_(read_header(header, schema)),
      schema_(schema),
      has_space_after_separators_(has_space_after_separators(header)) {
  for (const CsvCell& cell : header) {
    if (is_blank(cell)) continue;
    is_header_padded_ |=
        cell.is_indented ||
        (!cell.is_quoted && (is_padding(cell.text.front()) || is_padding(cell.text.back())));
  }
}

std::optional<BatchRow> CsvTable::feed(std::string_view line, std::uint64_t number) {
  if (open_bytes_ == 0) first_line_ = number;
  last_line_ = number;
  const CsvRecord::State state = record_.feed(line);
  open_bytes_ = state == CsvRecord::State::open ? open_bytes_ + line.size() : 0;
  switch (state) {
    case CsvRecord::State::open:
      return std::nullopt;
    case CsvRecord::State::stray_quote:
      return make_row(get_column_name(record_.get_cells().size()) +
                      ": a stray quote; put the whole cell in quotes and double those inside it");
    case CsvRecord::State::too_wide:
      return make_row("the row has more cells than the header");
    case CsvRecord::State::complete:
      break;
  }
  if (std::ranges::all_of(record_.get_cells(), is_blank)) return std::nullopt;
  return make_row(std::nullopt);
}

std::optional<BatchRow> CsvTable::finish() {
  if (std::exchange(open_bytes_, 0) == 0) return std::nullopt;
  return make_row(get_column_name(record_.get_cells().size()) + ": the quote is never closed");
}

BatchRow CsvTable::make_row(const std::optional<std::string>& error) const {
  RowBuilder row(schema_, first_line_);
  if (error) {
    row.set_error(last_line_ == first_line_
                      ? *error
                      : *error + " (the row continues to line " + std::to_string(last_line_) + ')');
  }
  const std::vector<CsvCell>& cells = record_.get_cells();
  // A separator inside an unquoted template shifts the cells, so this cause comes before theirs.
  // A header of one cell shows no separator, so even a comma at the row's end may be its text.
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if ((i >= columns_.size() || !columns_[i]) && (!is_blank(cells[i]) || columns_.size() == 1)) {
      row.set_error(get_column_name(i) + ": the header has no name for it; a cell that holds the " +
                    "separator must be in quotes");
    }
  }
  for (std::size_t i = 0; i < std::min(cells.size(), columns_.size()); ++i) {
    if (!columns_[i]) continue;
    // Saved in a legacy code page, the same text is other bytes, with another answer.
    if (!is_utf8(cells[i].text)) {
      row.set_error(get_column_name(i) +
                    ": not UTF-8; save the file as UTF-8, or specify the bytes with --hex");
    }
    const auto& [option, column_name] = columns_[i];
    if (!column_name.empty() && (columns_[i] != kIndexField || !is_blank(cells[i]))) {
      const bool is_trimmed = is_header_padded_ && !cells[i].is_quoted;
      row.add_column(column_name, is_trimmed ? trim(cells[i].text) : cells[i].text, false);
    }
    if (option == nullptr) continue;
    if (is_verbatim(*option)) {
      set_verbatim_cell(row, i);
    } else if (!is_blank(cells[i])) {
      row.set_option(*option, trim(cells[i].text));
    }
  }
  return row.take_row();
}

void CsvTable::set_verbatim_cell(RowBuilder& row, std::size_t index) const {
  const CsvCell& cell = record_.get_cells()[index];
  std::string_view text = cell.text;
  // Other whitespace is a value: a space and a tab are an alphabet.
  const bool keeps_spaces = cell.is_quoted && is_affix(columns_[index]) && !text.empty();
  if (text.find_first_not_of(' ') == std::string_view::npos && !keeps_spaces) return;
  if (!cell.is_quoted) {
    if (index != 0 && has_space_after_separators_ && is_header_padded_ &&
        has_space_after_separators(record_.get_cells()) && cell.is_indented) {
      text.remove_prefix(1);
    }
    if (const auto whitespace = is_header_padded_ ? find_outer_whitespace(text) : std::nullopt) {
      row.set_error(std::format(
          "{}: ambiguous whitespace in {}: the header's names are padded, so {} at its start or "
          "end may be padding or data; remove it, or put the cell in quotes",
          get_column_name(index), quote(cell.text), *whitespace));
    }
    if (has_non_csv_quotes(trim(text))) {
      row.set_error(std::format(
          "{}: ambiguous quotes in {}: CSV does not take curly or single quotes as quoting; "
          "replace them with straight double quotes, or add those around them if they are data",
          get_column_name(index), quote(cell.text)));
    }
  }
  row.set_option(*columns_[index].option, text);
}

std::string CsvTable::get_column_name(std::size_t index) const {
  return index < columns_.size() && columns_[index] ? columns_[index].get_name()
                                                    : "column " + std::to_string(index + 1);
}

}  // namespace minsalt::detail
