#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "batch/row_schema.hpp"

namespace minsalt::detail {

/// Collects one row. It keeps the first error and reads on, so that a bad row still has its id and
/// its pass-through columns.
class RowBuilder {
 public:
  RowBuilder(const RowSchema& schema, std::uint64_t line) : schema_(schema), row_{.line = line} {}

  void set_option(const Option& option, std::string_view value);
  void set_id(RowId id);
  void add_column(std::string_view name, std::string_view value, bool is_json);
  void set_error(std::string error);
  BatchRow take_row();

 private:
  const RowSchema& schema_;
  BatchRow row_;
  OptionValues values_;
};

}  // namespace minsalt::detail
