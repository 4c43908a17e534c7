#pragma once

#include <filesystem>
#include <string>
#include <unordered_map>
#include <unordered_set>

namespace minsalt::cli {

/// Chooses unused names in a directory tree, for files that are created together afterwards.
class NameAllocator {
 public:
  explicit NameAllocator(const std::filesystem::path& root) : root_(root) {}

  /// `name`, with ".2", ".3" and so on before the extension of each segment that is taken. Creates
  /// its directories, and never follows a symbolic link. Throws std::system_error.
  std::string allocate(const std::filesystem::path& name);

 private:
  std::filesystem::path allocate_segment(const std::filesystem::path& name, bool is_directory);

  const std::filesystem::path& root_;
  std::unordered_set<std::string> allocated_;
  /// For each name that was taken, the number of the last copy.
  std::unordered_map<std::string, int> copy_numbers_;
};

}  // namespace minsalt::cli
