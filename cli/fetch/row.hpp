#pragma once

#include <chrono>
#include <exception>
#include <filesystem>
#include <future>
#include <memory>
#include <minsalt/future.hpp>
#include <optional>
#include <string>

#include "fetch/output_directory.hpp"
#include "fetch/url_list.hpp"

namespace minsalt::cli {

/// One line of the output. Its task fills it in, and no other thread uses it until that has ended.
struct Row {
  UrlListEntry entry;
  std::unique_ptr<Download> download{};
  ResponseSummary response{};
  bool is_started = false;
  bool is_reused = false;
  /// Valid from the file's commit until wait_for() returns true.
  std::future<std::string> pending_file_name{};
  std::string file_name{};
  std::exception_ptr error{};
  /// Set from the task's submission until wait_for() has seen its end.
  std::optional<Future<void>> task{};

  /// Waits for the task, and then for the file's commit, for at most `timeout` each. Returns
  /// whether the row is final.
  bool wait_for(std::chrono::milliseconds timeout);
};

/// Appends a final row as a line of JSON. `error_message` is empty for a success, and
/// `output_directory` is null if there is none.
void append_row(std::string& text, const Row& row, std::string_view error_message,
                const std::filesystem::path* output_directory);

}  // namespace minsalt::cli
