#include "user_profile.hpp"

#include <exception>

#include "terminal.hpp"

namespace minsalt::cli {

Profile user_profile(const OptionValues& arguments) {
  try {
    if (const auto path = default_profile_path()) return load_profile(*path);
  } catch (const std::exception& error) {
    if (!arguments.has(kQuiet.name))
      write_message("warning: " + std::string(error.what()) + "; the profile is not used");
  }
  return {};
}

}  // namespace minsalt::cli
