#include "batch/row_builder.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "minsalt/parse.hpp"

namespace minsalt::detail {
namespace {

// A data frame writes 8 as 8.0 in a column that has gaps. Past 15 digits it has rounded, too.
std::string_view strip_zero_fraction(std::string_view number) {
  const std::size_t point = number.find_first_not_of("0123456789");
  return point <= 15 && number.substr(point) == ".0" ? number.substr(0, point) : number;
}

// A spreadsheet takes hex without letters for a number too.
bool is_spreadsheet_exponent(std::string_view text) {
  return (text.contains("E+") || text.contains("e+")) &&
         text.find_first_not_of("0123456789.,Ee+") == std::string_view::npos;
}

}  // namespace

void RowBuilder::set_option(const Option& option, std::string_view value) {
  if (&option == &kIdOption) {
    set_id(std::string(value));
    return;
  }
  if (!row_.job) return;
  if (values_.get_entries().size() == kMaxRowValues) {
    set_error(std::format("the row exceeds the limit of {} values", kMaxRowValues));
    return;
  }
  try {
    if (!is_verbatim(option)) {
      value = trim(value);
      if (is_spreadsheet_exponent(value)) {
        throw_invalid_value(
            Field{&option}.get_name(), value,
            "it has an exponent, so a spreadsheet may have rounded it; write every digit");
      }
    }
    values_.add(option, std::string(option.value == "N" ? strip_zero_fraction(value) : value));
  } catch (const std::invalid_argument& error) {
    set_error(error.what());
  }
}

void RowBuilder::set_id(RowId id) {
  if (!std::holds_alternative<std::monostate>(row_.id)) set_error("id is specified twice");
  row_.id = std::move(id);
}

void RowBuilder::add_column(std::string_view name, std::string_view value, bool is_json) {
  if (std::ranges::contains(row_.columns, name, &RowColumn::name)) {
    set_error(std::format("key {} is specified twice", quote(name)));
    return;
  }
  row_.columns.push_back({std::string(name), std::string(value), is_json});
}

void RowBuilder::set_error(std::string error) {
  if (row_.job) row_.job = std::unexpected(std::move(error));
}

BatchRow RowBuilder::take_row() {
  try {
    if (row_.job) schema_.prepare_row(row_, std::move(values_));
  } catch (const std::invalid_argument& error) {
    set_error(error.what());
  } catch (const std::system_error& error) {
    set_error(error.what());
  }
  return std::move(row_);
}

}  // namespace minsalt::detail
