#include <array>
#include <cerrno>
#include <cstdio>
#include <format>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "minsalt/options.hpp"
#include "minsalt/parse.hpp"

namespace minsalt {
namespace {

// `file` is null if it could not be opened.
std::string read_stream(std::FILE* file, const std::string& name, std::size_t max_bytes) {
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  while (file != nullptr && !std::feof(file) && !std::ferror(file)) {
    bytes.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file));
    if (bytes.size() > max_bytes) {
      throw std::invalid_argument(std::format("{} exceeds the limit of {} bytes", name, max_bytes));
    }
  }
  if (file == nullptr || std::ferror(file)) {
    throw std::system_error(errno, std::generic_category(), "cannot read " + name);
  }
  return bytes;
}

}  // namespace

std::string read_file(const std::string& path, std::size_t max_bytes) {
  const std::string name = quote_path(path);
  if (path.contains('\0')) throw std::invalid_argument("invalid path " + name + ": it has a NUL");
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  return read_stream(file.get(), name, max_bytes);
}

std::string read_file_or_standard_input(const std::string& path, std::size_t max_bytes) {
  return path == "-" ? read_stream(stdin, "standard input", max_bytes) : read_file(path, max_bytes);
}

}  // namespace minsalt
