// Options by name, as the command line, batch rows and the bindings pass them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "minsalt/detail/require_cxx20.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// The declaration of an option. Its views refer to static storage.
struct Option {
  /// Without the dashes.
  std::string_view name;
  /// The value's placeholder in help; empty for a flag. A batch file keeps the whitespace around a
  /// TEXT or CHARS value, and reads 8.0 as 8 for an N.
  std::string_view value;
  std::string_view help;
  bool required = false;
  bool repeatable = false;
  /// Alternative names, separated by spaces. One of a single letter is a short flag, as in `-j`.
  std::string_view aliases{};

  bool is_flag() const { return value.empty(); }
  std::vector<std::string_view> get_aliases() const;
  /// Whether `spelling` is its name or a long alias. Ignores letter case and two leading dashes,
  /// and takes `_` or a space for `-`.
  bool matches(std::string_view spelling) const;
};

/// `spelling` in lower case, with `-` for each `_` or space.
std::string normalize_option_name(std::string_view spelling);

/// Options that help lists under one title.
struct OptionGroup {
  std::string_view title;
  std::vector<Option> options;
};

/// The options with these `names`, in the order of `options`; all of them if `names` is empty.
std::vector<Option> select_options(std::span<const Option> options,
                                   std::initializer_list<std::string_view> names = {});

/// The option that matches `spelling`, or null.
const Option* find_option(std::span<const Option> options, std::string_view spelling);

/// The option in `groups` that matches `spelling`, or null.
const Option* find_option(std::span<const OptionGroup> groups, std::string_view spelling);

/// Returns the bytes of the file at `path`. Throws if there are more than `max_bytes`.
using FileReader = std::function<std::string(const std::string& path, std::size_t max_bytes)>;

/// The FileReader of the file system. Stops reading at `max_bytes` and throws
/// std::invalid_argument; throws std::system_error if the file cannot be read.
std::string read_file(const std::string& path, std::size_t max_bytes);
/// The same, except that the path "-" is standard input.
std::string read_file_or_standard_input(const std::string& path, std::size_t max_bytes);

/// The text values of options, by Option::name. Each getter returns nothing for an option that was
/// not given, and throws std::invalid_argument, naming the option and the value, for an invalid
/// one. Any number of threads may read one.
class OptionValues {
 public:
  using Entry = std::pair<std::string, std::string>;

  OptionValues() = default;
  /// The names are not checked.
  OptionValues(std::initializer_list<Entry> entries) : entries_(entries) {}

  /// Throws std::invalid_argument for a second value of an option that is not repeatable.
  void add(const Option& option, std::string value);
  /// Appends a value without any check.
  void append(std::string name, std::string value);
  void erase(std::string_view name);
  /// In the order in which they were added.
  std::span<const Entry> get_entries() const { return entries_; }

  bool has(std::string_view name) const;
  std::optional<std::string> get(std::string_view name) const;
  std::vector<std::string> get_all(std::string_view name) const;
  /// Refuses an empty value, which is what an unset shell variable leaves.
  std::optional<std::string> get_nonempty(std::string_view name) const;
  /// As parse_flag(); false if the flag was not given.
  bool get_flag(std::string_view name) const;
  /// As parse_number().
  std::optional<std::uint64_t> get_number(
      std::string_view name, std::uint64_t min_value = 0,
      std::uint64_t max_value = std::numeric_limits<std::uint64_t>::max()) const;

  /// The bytes of the file that the option's value names, from `file_reader`.
  std::optional<std::string> read_bytes(std::string_view name, std::size_t max_bytes) const;
  /// The same without a byte-order mark, and converted to UTF-8 from the encoding that one names.
  std::optional<std::string> read_text(std::string_view name, std::size_t max_bytes) const;

  /// Throws std::invalid_argument for a required option that was not given.
  void check_required(std::span<const OptionGroup> groups) const;
  /// Throws std::invalid_argument if more than one of the options was given.
  void check_exclusive(std::initializer_list<std::string_view> names) const;

  /// Opens every file that an option names, so the owner of the values decides what may be read.
  /// Empty means read_file().
  FileReader file_reader{};
  /// Whether `file_reader` takes the path "-" for standard input.
  bool has_standard_input = false;

 private:
  std::vector<Entry> entries_;
};

}  // namespace minsalt
