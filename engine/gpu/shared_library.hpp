#pragma once

#include <dlfcn.h>

#include <format>
#include <stdexcept>

namespace minsalt::detail {

/// A library opened at run time. It is never closed, since a driver keeps threads of its own.
class SharedLibrary {
 public:
  /// Throws std::runtime_error if the library cannot be loaded.
  explicit SharedLibrary(const char* file_name)
      : file_name_(file_name), handle_(dlopen(file_name, RTLD_NOW | RTLD_LOCAL)) {
    // glibc keeps dlerror()'s message for each thread.
    if (!handle_) throw std::runtime_error(dlerror());  // NOLINT(concurrency-mt-unsafe)
  }

  /// Throws std::runtime_error if the library has no function `name`.
  template <class Signature>
  Signature* find_function(const char* name) const {
    void* address = dlsym(handle_, name);
    if (!address) throw std::runtime_error(std::format("{} has no function {}", file_name_, name));
    return reinterpret_cast<Signature*>(address);
  }

 private:
  const char* file_name_;
  void* handle_;
};

}  // namespace minsalt::detail
