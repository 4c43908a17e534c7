// The git program does all reading and writing, so that every kind of repository and ref store
// that the user's git knows will work.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace minsalt::detail {

/// Runs git in `directory`, with no shell, and returns its stdout. Throws std::system_error if it
/// cannot be started, and std::runtime_error with its own words if it fails.
std::string run_git(const std::string& directory, const std::vector<std::string>& arguments,
                    std::string_view input = {});

}  // namespace minsalt::detail
