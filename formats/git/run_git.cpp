#include "git/run_git.hpp"

#include <stdexcept>

#include "posix/run_child.hpp"

namespace minsalt::detail {
namespace {

// Warnings and a hook's output may come before the line that says why git gave up.
std::string cause(std::string_view errors) {
  const std::size_t fatal = errors.find("fatal: ");
  if (fatal != std::string_view::npos) errors.remove_prefix(fatal);
  return errors.empty() ? "it gave no reason" : std::string(errors.substr(0, errors.find('\n')));
}

}  // namespace

std::string run_git(const std::string& directory, const std::vector<std::string>& arguments,
                    std::string_view input) {
  // A replace ref would show another commit's bytes under HEAD's id.
  std::vector<std::string> words{"git", "-C", directory, "--no-replace-objects"};
  words.append_range(arguments);
  ChildResult git = run_child(std::move(words), input);
  if (git.succeeded) return std::move(git.output);
  throw std::runtime_error("git " + arguments.front() + " failed: " + cause(git.errors));
}

}  // namespace minsalt::detail
