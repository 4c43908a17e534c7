#include "minsalt/options.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <stdexcept>

#include "minsalt/detail/text_encoding.hpp"
#include "minsalt/parse.hpp"

namespace minsalt {
namespace {

std::string add_dashes(std::string_view name) { return std::string("--").append(name); }

char normalize_name_character(char character) {
  if (character == '_' || character == ' ') return '-';
  return character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a')
                                              : character;
}

}  // namespace

std::vector<std::string_view> Option::get_aliases() const {
  std::vector<std::string_view> names;
  for (const auto alias : std::views::split(aliases, ' ')) names.emplace_back(alias);
  return names;
}

bool Option::matches(std::string_view spelling) const {
  if (spelling.starts_with("--")) spelling.remove_prefix(2);
  const auto is_spelling = [&](auto candidate) {
    return std::ranges::equal(spelling, candidate, {}, normalize_name_character);
  };
  return is_spelling(name) || (!aliases.empty() && spelling.size() > 1 &&
                               std::ranges::any_of(std::views::split(aliases, ' '), is_spelling));
}

std::string normalize_option_name(std::string_view spelling) {
  std::string name(spelling);
  std::ranges::transform(name, name.begin(), normalize_name_character);
  return name;
}

std::vector<Option> select_options(std::span<const Option> options,
                                   std::initializer_list<std::string_view> names) {
  std::vector<Option> selected;
  for (const Option& option : options) {
    if (names.size() == 0 || std::ranges::contains(names, option.name)) selected.push_back(option);
  }
  return selected;
}

const Option* find_option(std::span<const Option> options, std::string_view spelling) {
  for (const Option& option : options) {
    if (option.matches(spelling)) return &option;
  }
  return nullptr;
}

const Option* find_option(std::span<const OptionGroup> groups, std::string_view spelling) {
  for (const OptionGroup& group : groups) {
    if (const Option* option = find_option(group.options, spelling)) return option;
  }
  return nullptr;
}

void OptionValues::add(const Option& option, std::string value) {
  if (const auto previous = option.repeatable ? std::nullopt : get(option.name)) {
    throw std::invalid_argument(
        std::format("--{} is specified twice, as {} and {}; it takes one value", option.name,
                    quote(*previous), quote(value)));
  }
  append(std::string(option.name), std::move(value));
}

void OptionValues::append(std::string name, std::string value) {
  if (entries_.empty()) entries_.reserve(4);
  entries_.emplace_back(std::move(name), std::move(value));
}

void OptionValues::erase(std::string_view name) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.first == name; });
}

bool OptionValues::has(std::string_view name) const {
  return std::ranges::contains(entries_, name, &Entry::first);
}

std::optional<std::string> OptionValues::get(std::string_view name) const {
  const auto entry = std::ranges::find(entries_, name, &Entry::first);
  return entry == entries_.end() ? std::nullopt : std::optional(entry->second);
}

std::vector<std::string> OptionValues::get_all(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [entry_name, value] : entries_) {
    if (entry_name == name) values.push_back(value);
  }
  return values;
}

std::optional<std::string> OptionValues::get_nonempty(std::string_view name) const {
  auto value = get(name);
  if (value == "") throw_invalid_value(add_dashes(name), "", "the value is empty");
  return value;
}

bool OptionValues::get_flag(std::string_view name) const {
  const auto value = get(name);
  return value && parse_flag(add_dashes(name), *value);
}

std::optional<std::uint64_t> OptionValues::get_number(std::string_view name,
                                                      std::uint64_t min_value,
                                                      std::uint64_t max_value) const {
  return get(name).transform([&](const std::string& value) {
    return parse_number(add_dashes(name), value, min_value, max_value);
  });
}

std::optional<std::string> OptionValues::read_bytes(std::string_view name,
                                                    std::size_t max_bytes) const {
  return get_nonempty(name).transform([&](const std::string& path) {
    return file_reader ? file_reader(path, max_bytes) : read_file(path, max_bytes);
  });
}

std::optional<std::string> OptionValues::read_text(std::string_view name,
                                                   std::size_t max_bytes) const {
  return read_bytes(name, max_bytes).transform([&](std::string bytes) {
    return detail::decode_text(add_dashes(name), std::move(bytes));
  });
}

void OptionValues::check_required(std::span<const OptionGroup> groups) const {
  for (const OptionGroup& group : groups) {
    for (const Option& option : group.options) {
      if (!option.required || has(option.name)) continue;
      throw std::invalid_argument(
          std::format("missing required option --{} {}", option.name, option.value));
    }
  }
}

void OptionValues::check_exclusive(std::initializer_list<std::string_view> names) const {
  std::string_view first_name;
  for (const std::string_view name : names) {
    if (!has(name)) continue;
    if (!first_name.empty()) {
      throw std::invalid_argument(
          std::format("--{} and --{} are mutually exclusive", first_name, name));
    }
    first_name = name;
  }
}

}  // namespace minsalt
