#pragma once

#include <optional>
#include <string>

namespace minsalt::cli {

/// A file that holds a limit, and that someone may write at any time.
class LimitFile {
 public:
  explicit LimitFile(std::string path) : path_(std::move(path)) {}

  /// The limit, if the text has changed since the last call. A missing or empty file says nothing,
  /// since that is how one looks while it is being saved. Throws, once for each change,
  /// std::invalid_argument if the text is no limit and std::system_error if it cannot be read.
  std::optional<int> poll();

 private:
  std::string path_;
  std::string text_;
  int error_ = 0;
};

}  // namespace minsalt::cli
