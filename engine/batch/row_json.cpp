#include "batch/row_json.hpp"

#include <algorithm>
#include <cstring>
#include <format>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "batch/row_builder.hpp"
#include "minsalt/parse.hpp"
#include "minsalt/result_json.hpp"
#include "result_members.hpp"

namespace minsalt {
namespace detail {
namespace {

std::string format_json_string(std::string_view text) {
  // Constructing a serializer costs more than formatting a short row.
  const bool is_plain = std::ranges::all_of(
      text, [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; });
  if (is_plain) return std::string(1, '"').append(text) += '"';
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Takes the parser's events, since a tree would drop a repeated key and round a long number.
class RowSaxHandler final : public nlohmann::json::json_sax_t {
 public:
  RowSaxHandler(const RowSchema& schema, RowBuilder& row) : schema_(schema), row_(row) {}

  bool null() override {
    copy_token("null");
    return end_value();
  }
  bool boolean(bool value) override { return set_literal(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return set_integer(value); }
  bool number_unsigned(number_unsigned_t value) override { return set_integer(value); }
  bool number_float(number_float_t, const string_t& text) override { return set_literal(text); }
  bool string(string_t& value) override {
    if (is_copying_) copy_token(format_json_string(value));
    return set_option(value);
  }
  bool binary(binary_t&) override { return false; }

  bool start_object(std::size_t) override { return ++depth_ == 1 || start_nested_value("{"); }
  bool start_array(std::size_t) override {
    return require_object() && ++depth_ > 1 && start_nested_value("[");
  }
  bool end_object() override { return --depth_ == 0 || end_nested_value('}'); }
  bool end_array() override { return --depth_ == 0 || end_nested_value(']'); }

  bool key(string_t& spelling) override {
    if (depth_ != 1) {
      if (is_copying_) copy_token(format_json_string(spelling) + ':');
      return true;
    }
    field_ = schema_.find_field(spelling, true);
    if (!field_) row_.set_error(RowSchema::format_unknown_field("key", spelling));
    is_copying_ = !field_.column_name.empty() || takes_json();
    json_.clear();
    // One error is enough, and a row has few keys: a flood of them is not read to its end.
    if (++key_count_ <= kMaxColumns) return true;
    row_.set_error(std::format("the row exceeds the limit of {} keys", kMaxColumns));
    return false;
  }

  bool parse_error(std::size_t byte, const std::string&,
                   const nlohmann::json::exception& error) override {
    // The library's text goes on to repeat the input, which may be long.
    std::string_view cause = error.what();
    if (const auto dash = cause.find(" - "); dash != std::string_view::npos) {
      cause.remove_prefix(dash + 3);
    }
    row_.set_error("invalid JSON at byte " + std::to_string(byte) + ": " +
                   std::string(cause.substr(0, std::min<std::size_t>(cause.find(';'), 120))));
    return false;
  }

 private:
  bool takes_json() const { return field_.option != nullptr && field_.option->value == "JSON"; }

  bool require_object() {
    if (depth_ == 0) row_.set_error("a row must be one JSON object on one line");
    return depth_ != 0;
  }

  void copy_token(std::string_view token) {
    if (!is_copying_) return;
    if (!json_.empty() && !std::string_view("[{:").contains(json_.back())) json_ += ',';
    json_ += token;
  }

  // After an error a shallow value is still passed over, since the id may follow it.
  bool start_nested_value(std::string_view bracket) {
    copy_token(bracket);
    const Option* option = field_.option;
    const bool is_value_list =
        option != nullptr && option->repeatable && depth_ == 2 && bracket == "[";
    if (option != nullptr && !takes_json() && !is_value_list) {
      row_.set_error(std::format("invalid {}: expected a string, a number or a boolean{}",
                                 field_.get_name(),
                                 option->repeatable ? ", or an array of those" : ""));
    }
    if (depth_ <= kMaxRowNesting) return true;
    row_.set_error(
        std::format("the row exceeds the limit of {} levels of nesting", kMaxRowNesting));
    return false;
  }

  bool end_nested_value(char bracket) {
    if (is_copying_) json_ += bracket;
    if (depth_ == 1 && takes_json()) row_.set_option(*field_.option, json_);
    return end_value();
  }

  bool end_value() {
    if (depth_ == 1 && !field_.column_name.empty())
      row_.add_column(field_.column_name, json_, true);
    return require_object();
  }

  bool set_option(std::string_view value) {
    if (field_.option != nullptr && (depth_ == 1 || (depth_ == 2 && field_.option->repeatable))) {
      row_.set_option(*field_.option, value);
    }
    return end_value();
  }

  bool set_literal(std::string_view text) {
    copy_token(text);
    return set_option(text);
  }

  bool set_integer(auto number) {
    if (depth_ != 1 || field_.option != &kIdOption || !std::in_range<std::int64_t>(number)) {
      return set_literal(std::to_string(number));
    }
    row_.set_id(static_cast<std::int64_t>(number));
    return true;
  }

  const RowSchema& schema_;
  RowBuilder& row_;
  Field field_;
  // Whether the field's value is needed as JSON, and its text so far.
  bool is_copying_ = false;
  std::string json_;
  unsigned depth_ = 0;
  std::size_t key_count_ = 0;
};

std::string format_result_hit(const BatchResult& result, const Hit& hit) {
  static const FormatOutput kSearchOutput;
  return format_hit(hit, [&](const Hit&) {
    if (!result.valid_job) return JsonFields{};
    return get_hit_fields(result.output ? *result.output : kSearchOutput, *result.valid_job, hit);
  });
}

// Quotes inside a JSON string are escaped, so these patterns match only keys.
constexpr std::string_view kHitsKey = R"("hits":[)";
constexpr std::string_view kNextKey = R"(],"next":)";
constexpr std::string_view kStatusKey = R"("status":")";
constexpr std::size_t kPieceSize = std::size_t{1} << 16;

}  // namespace

BatchRow parse_json_row(std::string_view text, const RowSchema& schema, std::uint64_t line) {
  RowBuilder row(schema, line);
  RowSaxHandler handler(schema, row);
  // The parser takes a zero byte for the end of its input.
  if (text.contains('\0')) row.set_error("invalid JSON: the row has a NUL byte");
  nlohmann::json::sax_parse(text, &handler);
  return row.take_row();
}

std::string format_result_key(const RowId& id, std::string_view job) {
  std::string text;
  text.reserve(256);
  text += R"({"id":)";
  if (const auto* name = std::get_if<std::string>(&id)) {
    text += format_json_string(*name);
  } else if (const auto* number = std::get_if<std::int64_t>(&id)) {
    text += std::to_string(*number);
  } else {
    text += "null";
  }
  return text.append(R"(,"job":")").append(job).append("\",").append(kStatusKey);
}

std::string format_row_error(const BatchResult& result) {
  const std::string& error = result.search.error();
  return result.line == 0 ? error : "line " + std::to_string(result.line) + ": " + error;
}

std::optional<ResultLine> parse_result_line(std::string_view text) {
  std::size_t position = 0;
  // A `?` matches any byte, and the end of the text matches any pattern.
  const auto skip_pattern = [&](std::string_view pattern) {
    const std::string_view part = text.substr(position, pattern.size());
    const auto matches = [](char byte, char expected) {
      return byte == expected || expected == '?';
    };
    if (!std::equal(part.begin(), part.end(), pattern.begin(), matches)) return false;
    position += part.size();
    return true;
  };
  if (!skip_pattern(R"({"id":)")) return std::nullopt;
  const std::size_t id_begin = position;
  if (skip_pattern("\"")) {
    while (!skip_pattern("\""))
      position += text[position] == '\\' && position + 1 < text.size() ? 2 : 1;
  } else if (!skip_pattern("null")) {
    position = std::min(text.find_first_not_of("-0123456789", position), text.size());
  }
  ResultLine line{text, text.substr(id_begin, position - id_begin)};
  if (!skip_pattern(R"(,"job":"1-????????????????","status":")")) return std::nullopt;
  line.key = text.substr(0, position);
  const std::size_t status_end = text.find('"', position);
  line.is_complete = status_end != std::string_view::npos;
  const std::string_view status_name = text.substr(position, status_end - position);
  for (const Status status : {Status::found, Status::exhausted, Status::stopped}) {
    if (status_name == name(status)) line.status = status;
  }
  if (line.is_complete && !line.status && status_name != "error") return std::nullopt;
  return line;
}

std::string format_hits(const BatchResult& result) {
  std::string text;
  for (const Hit& hit : result.search->hits) {
    text.append(text.empty() ? "" : ",").append(format_result_hit(result, hit));
  }
  return text;
}

std::string format_columns(const BatchResult& result) {
  std::string text;
  for (const auto& [name, value, is_json] : result.columns) {
    text.append(",").append(format_json_string(name)).append(":");
    text.append(is_json ? value : format_json_string(value));
  }
  return text;
}

ResultSections split_result_line(const ResultLine& line) {
  std::string_view rest = line.text.substr(line.key.size());
  // Returns the text before `pattern`, and removes both from `rest`.
  const auto take_until = [&](std::string_view pattern) {
    // string_view::find stops at each of the many quotes.
    const void* match = memmem(rest.data(), rest.size(), pattern.data(), pattern.size());
    const std::string_view text(rest.begin(),
                                match != nullptr ? static_cast<const char*>(match) : rest.end());
    rest.remove_prefix(std::min(text.size() + pattern.size(), rest.size()));
    return text;
  };
  take_until(kHitsKey);
  const std::string_view hits = take_until(kNextKey);
  take_until(R"("backend":")");
  take_until("\"");
  // Lines of release 0.1.0 have no devices.
  if (rest.starts_with(R"(,"devices":[)")) take_until("]");
  return {hits, rest.empty() ? rest : rest.substr(0, rest.rfind('}'))};
}

Checkpoint parse_stored_position(const ResultLine& line) {
  // A parsed tree of millions of hits would take several times the memory of their text.
  const auto parse_value = [](std::string_view text) {
    return parse_number("salt", text.substr(0, text.find('"')));
  };
  constexpr std::string_view kSaltKey = R"({"salt":")";
  const std::string_view hits = split_result_line(line).hits;
  const std::string_view rest(hits.end(), line.text.end());
  Checkpoint saved;
  try {
    for (auto at = hits.find(kSaltKey); at != std::string_view::npos;
         at = hits.find(kSaltKey, at + 1)) {
      saved.salts.push_back(parse_value(hits.substr(at + kSaltKey.size())));
    }
    if (rest.starts_with(kNextKey) && rest.substr(kNextKey.size()).starts_with('"')) {
      saved.next = parse_value(rest.substr(kNextKey.size() + 1));
    }
  } catch (const std::invalid_argument&) {
    return {};
  }
  return saved;
}

bool is_intact(const ResultLine& line) {
  if (!line.is_complete || line.text.contains('\0')) return false;
  if (line.text.size() > kPieceSize) return nlohmann::json::accept(line.text);
  // Parsing takes most of a resume's time, so a short line is copied without its key.
  return nlohmann::json::accept(
      std::string("{").append(line.text.substr(line.key.size() - kStatusKey.size())));
}

}  // namespace detail

bool write_json_lines(std::span<const BatchResult> results,
                      const std::function<bool(std::string_view)>& sink) {
  std::string text;
  const auto flush_text = [&] {
    const bool is_accepted = sink(text);
    text.clear();
    return is_accepted;
  };
  for (const BatchResult& result : results) {
    std::size_t line_start = text.size();
    text += detail::format_result_key(result.id, result.job);
    if (result.search) {
      text.append(name(result.search->status)).append(R"(","hits":[)");
      for (const Hit& hit : result.search->hits) {
        if (&hit != result.search->hits.data()) text += ',';
        text += detail::format_result_hit(result, hit);
        if (text.size() - line_start < detail::kPieceSize) continue;
        if (!flush_text()) return false;
        line_start = 0;
      }
      text.append("],").append(detail::format_trailing_members(*result.search));
    } else {
      text.append(R"(error","error":)")
          .append(detail::format_json_string(detail::format_row_error(result)));
      if (result.line != 0) text.append(R"(,"line":)").append(std::to_string(result.line));
    }
    text.append(detail::format_columns(result)).append("}\n");
    if (text.size() >= detail::kPieceSize && !flush_text()) return false;
  }
  return text.empty() || flush_text();
}

std::string to_json(const BatchResult& result) {
  std::string text;
  write_json_lines({&result, 1}, [&](std::string_view piece) {
    text += piece;
    return true;
  });
  text.pop_back();
  return text;
}

}  // namespace minsalt
