#include <unistd.h>

#include <array>
#include <format>
#include <ranges>
#include <stdexcept>
#include <vector>

#include "git/commit_size.hpp"
#include "git/run_git.hpp"
#include "minsalt/git.hpp"
#include "minsalt/parse.hpp"

namespace minsalt {
namespace {

using detail::run_git;

// What git leaves while an operation waits for the user: a file, or a ref, which need not be one.
struct Marker {
  std::string_view name;
  std::string_view operation;
};

constexpr auto kMarkerFiles = std::to_array<Marker>({{"rebase-merge", "rebase"},
                                                     {"rebase-apply", "rebase or `git am`"},
                                                     {"MERGE_HEAD", "merge"},
                                                     {"sequencer", "cherry-pick or revert"},
                                                     {"BISECT_START", "bisection"}});
constexpr auto kMarkerRefs =
    std::to_array<Marker>({{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}});

[[noreturn]] void refuse_during(const Marker& marker) {
  throw std::invalid_argument("a " + std::string(marker.operation) +
                              " is in progress; finish or abort it first");
}

std::string one_line(std::string output) {
  if (output.ends_with('\n')) output.pop_back();
  return output;
}

std::vector<std::string> split(std::string_view text, char separator) {
  return text | std::views::split(separator) | std::ranges::to<std::vector<std::string>>();
}

// All but the object.
GitHead locate_head(const std::string& directory) {
  const std::string store = one_line(run_git(directory, {"rev-parse", "--absolute-git-dir"})) + '/';
  for (const Marker& marker : kMarkerFiles) {
    if (access((store + std::string(marker.name)).c_str(), F_OK) == 0) refuse_during(marker);
  }

  // Each answer is "ID TYPE SIZE" or "NAME missing".
  std::string names = "HEAD\n";
  for (const Marker& marker : kMarkerRefs) names.append(marker.name) += '\n';
  const auto answers = split(run_git(directory, {"cat-file", "--batch-check"}, names), '\n');
  for (std::size_t line = 1; const Marker& marker : kMarkerRefs) {
    if (!answers.at(line++).ends_with(" missing")) refuse_during(marker);
  }
  const auto head = split(answers.at(0), ' ');
  if (head.at(1) != "commit") throw std::invalid_argument("HEAD has no commit yet");
  detail::check_commit_size(parse_number("commit size", head.at(2)), detail::kRoomForPadding);

  const std::string branch = one_line(run_git(directory, {"branch", "--show-current"}));
  return {.directory = directory,
          .ref = branch.empty() ? "HEAD" : "refs/heads/" + branch,
          .id = head.at(0)};
}

// The shallow list, grafts and replace refs are keyed by commit id, so none applies to the new id.
void require_plain_history(const GitHead& head) {
  if (!run_git(head.directory, {"replace", "--list", head.id}).empty()) {
    throw std::invalid_argument(std::format(
        "HEAD is replaced by a replace ref, which would not apply to a new id; remove it with "
        "`git replace -d {}`",
        head.id));
  }
  constexpr std::string_view kParent = "parent ";
  std::string stored_parents;
  for (const auto range : head.object | std::views::split('\n') | std::views::drop(1)) {
    const std::string_view line(range);
    if (!line.starts_with(kParent)) break;
    stored_parents.append(line.substr(kParent.size())) += '\n';
  }
  const std::string effective_parents = run_git(head.directory, {"rev-parse", head.id + "^@"});
  if (effective_parents == stored_parents) return;
  if (effective_parents.empty() &&
      run_git(head.directory, {"rev-parse", "--is-shallow-repository"}) == "true\n") {
    throw std::invalid_argument(
        "HEAD is the boundary of a shallow clone, so a new id would refer to missing parents; run "
        "`git fetch --deepen=1` first");
  }
  throw std::invalid_argument(
      "HEAD is grafted, and the graft would not apply to a new id; remove its line from "
      ".git/info/grafts");
}

}  // namespace

GitHead read_git_head(const std::string& directory) {
  GitHead head = locate_head(directory);
  head.object = run_git(directory, {"cat-file", "commit", head.id});
  require_plain_history(head);
  return head;
}

std::string replace_git_head(const GitHead& head, std::string_view object) {
  // A search can take hours. The swap below guards the id alone, and would not notice a rebase
  // that has begun or a branch that has been checked out at the same commit.
  const GitHead now = locate_head(head.directory);
  if (now.ref != head.ref || now.id != head.id) {
    throw std::runtime_error("HEAD has moved since it was read, so nothing was changed");
  }
  require_plain_history(head);
  std::string id =
      one_line(run_git(head.directory, {"hash-object", "-t", "commit", "-w", "--stdin"}, object));
  if (id == head.id) return id;
  run_git(head.directory, {"update-ref", "--no-deref", "--create-reflog", "-m",
                           "minsalt: new id for " + head.id, head.ref, id, head.id});
  return id;
}

}  // namespace minsalt
