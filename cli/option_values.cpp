#include "option_values.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <stdexcept>
#include <string_view>

#include "minsalt/parse.hpp"

namespace minsalt::cli {
namespace {

// The option that `word` names as --name, --name=value, -x or -xvalue, or null.
const Option* find_named_option(const Command& command, std::string_view word) {
  if (!word.starts_with('-')) return nullptr;
  const bool is_long = word.starts_with("--");
  const std::string_view name = is_long ? word.substr(2, word.find('=') - 2) : word.substr(1, 1);
  if (is_long && name.size() == 1) return nullptr;
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) {
      if (option.name == name || std::ranges::contains(option.get_aliases(), name)) return &option;
    }
  }
  return nullptr;
}

// What follows the option's name in `word`: nothing, or "=" and a value.
std::string get_attached_value(std::string_view word) {
  if (word.starts_with("--"))
    return std::string(word.substr(std::min(word.find('='), word.size())));
  word.remove_prefix(2);
  return (word.empty() || word.starts_with('=') ? "" : "=") + std::string(word);
}

// Whether `word` has the form of an option, which may be mistyped, or ends the options.
bool has_option_syntax(std::string_view word) {
  return word == "-h" || word == "--" ||
         (word.starts_with("--") && std::isalpha(static_cast<unsigned char>(word[2])) != 0);
}

}  // namespace

std::vector<std::string> bind_option_values(std::span<const Command> commands,
                                            std::span<const char* const> words) {
  std::vector<std::string> bound;
  auto command = commands.end();
  std::size_t index = 0;
  while (index < words.size() && command == commands.end()) {
    command = std::ranges::find(commands, bound.emplace_back(words[index++]), &Command::name);
  }
  while (index < words.size() && std::string_view(words[index]) != "--") {
    const std::string_view word = words[index++];
    bound.emplace_back(word);
    const Option* option = find_named_option(*command, word);
    if (option == nullptr) continue;
    const std::string name = "--" + std::string(option->name);
    const std::string suffix = get_attached_value(word);
    if (option->is_flag()) {
      // CLI11 splits combined short flags, such as -cj4.
      if (suffix.empty() || !word.starts_with("--")) continue;
      bound.back() = name + (parse_flag(name, suffix.substr(1)) ? "=true" : "=false");
    } else if (suffix == "=") {
      bound.back() = name;
      bound.emplace_back();
    } else if (!suffix.empty()) {
      bound.back() = name + suffix;
    } else if (index == words.size()) {
      throw std::invalid_argument(
          std::format("missing value: expected {} {}", word, option->value));
    } else if (const std::string& value = bound.emplace_back(words[index++]);
               has_option_syntax(value)) {
      throw std::invalid_argument(
          std::format("missing value for {0} before {1}; if that is the value, write {2}={1}", word,
                      value, name));
    }
  }
  bound.insert_range(bound.end(), words.subspan(index));
  return bound;
}

}  // namespace minsalt::cli
