#pragma once

#include <filesystem>
#include <minsalt/http.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "fetch/journal.hpp"
#include "posix/descriptor.hpp"

namespace minsalt::cli {

/// A body on its way to the disk, under a name of the journal's. A failed write throws
/// std::system_error. One thread at a time may use it.
class PartialFile {
 public:
  /// `end` is that of the bytes which an earlier run left in the file, if any.
  PartialFile(Journal& journal, std::string key, http::BodyPosition end);

  const std::string& get_key() const { return key_; }
  std::filesystem::path get_path() const { return journal_.get_partial_path(key_); }
  const http::BodyPosition& get_end() const { return end_; }
  /// Whether a later run can continue it.
  bool is_resumable() const;

  /// Opens the file, and cuts it at `position`, where append() continues.
  void seek(const http::BodyPosition& position);
  void append(std::string_view piece);
  /// Does nothing if the file is not open.
  void close();
  /// Closes and deletes the file, if there is one.
  void remove() noexcept;

 private:
  Journal& journal_;
  std::string key_;
  http::BodyPosition end_;
  bool exists_;
  std::optional<detail::Descriptor> file_;
};

}  // namespace minsalt::cli
