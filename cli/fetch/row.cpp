#include "fetch/row.hpp"

#include <array>
#include <charconv>

#include "fetch/json_string.hpp"

namespace minsalt::cli {

bool Row::wait_for(std::chrono::milliseconds timeout) try {
  if (task) {
    if (!task->ready() && (timeout.count() == 0 || !task->wait_for(timeout))) return false;
    std::exchange(task, std::nullopt)->get();
  }
  if (pending_file_name.valid()) {
    if (pending_file_name.wait_for(timeout) != std::future_status::ready) return false;
    file_name = pending_file_name.get();
  }
  return true;
} catch (...) {
  error = std::current_exception();
  return true;
}

void append_row(std::string& text, const Row& row, std::string_view error_message,
                const std::filesystem::path* output_directory) {
  const auto append_string = [&](std::string_view key, std::string_view value) {
    text.append(key).append(format_json_string(value));
  };
  append_string(R"({"url":)", http::without_credentials(row.entry.url));
  const auto append_number = [&](std::string_view key, auto value, auto... format) {
    std::array<char, 32> digits;
    text.append(key).append(digits.begin(),
                            std::to_chars(digits.begin(), digits.end(), value, format...).ptr);
  };
  append_number(R"(,"status":)", row.response.status);
  append_number(R"(,"bytes":)", row.response.byte_count);
  append_number(R"(,"seconds":)", row.response.seconds, std::chars_format::fixed, 6);
  if (!row.response.content_encoding.empty())
    append_string(R"(,"content_encoding":)", row.response.content_encoding);
  if (row.error) {
    append_string(R"(,"error":)", error_message);
  } else if (output_directory != nullptr) {
    append_string(R"(,"file":)", (*output_directory / row.file_name).native());
  }
  text += "}\n";
}

}  // namespace minsalt::cli
