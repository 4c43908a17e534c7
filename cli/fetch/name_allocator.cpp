#include "fetch/name_allocator.hpp"

#include <format>

namespace minsalt::cli {

std::string NameAllocator::allocate(const std::filesystem::path& name) {
  std::filesystem::path directory;
  for (const std::filesystem::path& segment : name.parent_path())
    directory = allocate_segment(directory / segment, true);
  return *allocated_.insert(allocate_segment(directory / name.filename(), false)).first;
}

std::filesystem::path NameAllocator::allocate_segment(const std::filesystem::path& name,
                                                      bool is_directory) {
  using std::filesystem::file_type;
  std::filesystem::path candidate = name;
  for (int directory_number = 1;;) {
    if (!allocated_.contains(candidate)) {
      const file_type type = symlink_status(root_ / candidate).type();
      if (is_directory && type == file_type::not_found) create_directory(root_ / candidate);
      if (type == file_type::not_found || (is_directory && type == file_type::directory))
        return candidate;
    }
    const int number =
        is_directory ? ++directory_number : ++copy_numbers_.try_emplace(name, 1).first->second;
    candidate.replace_filename(
        std::format("{}.{}{}", name.stem().native(), number, name.extension().native()));
  }
}

}  // namespace minsalt::cli
