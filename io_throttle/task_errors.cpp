#include <minsalt/task_errors.hpp>

namespace minsalt {
namespace {

std::string summary(const std::vector<std::exception_ptr>& errors) {
  std::string text = std::to_string(errors.size()) + " of the group's tasks failed";
  try {
    if (!errors.empty()) std::rethrow_exception(errors.front());
  } catch (const std::exception& first) {
    return text + "; the first: " + first.what();
  } catch (...) {
    return text;
  }
  return text;
}

}  // namespace

GroupError::GroupError(std::vector<std::exception_ptr> errors)
    : std::runtime_error(summary(errors)), errors_(std::move(errors)) {}

}  // namespace minsalt
