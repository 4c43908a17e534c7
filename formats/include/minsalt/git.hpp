// Git commits whose id starts with digits of your choice.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "minsalt/job.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// For a commit object, not counting the padding that minsalt adds.
inline constexpr std::size_t kMaxCommitBytes = std::size_t{4} << 20;

/// A commit object that lacks its padding of spaces and tabs. The padding is in the signature of a
/// signed commit; otherwise it is a header or, for speed, late in a long message, outside the
/// subject and the trailers. It replaces earlier padding. This touches no repository, and any
/// thread may use one.
class GitCommit {
 public:
  /// `object` is what `git cat-file commit` prints; the length of its tree's id tells SHA-1 from
  /// SHA-256. Throws std::invalid_argument if it is no commit, or `prefix` is no start of an id.
  GitCommit(std::string_view object, std::string_view prefix);

  /// A hit's salt is the padding, read as a binary number, and its digest is the commit's id.
  const Job& job() const { return job_; }

  /// The object with the hit's padding, for `git hash-object -t commit`.
  std::string object(const Hit& hit) const;

 private:
  Job job_;
};

/// The commit that a repository has checked out.
struct GitHead {
  std::string directory;
  /// The branch's full name, or "HEAD" if that is detached.
  std::string ref;
  std::string id;
  std::string object;
};

/// Reads HEAD of the repository at or above `directory`, with the `git` program on PATH. Throws
/// std::invalid_argument if there is no commit, if it is too long, grafted, replaced or the
/// boundary of a shallow clone, or in the middle of a rebase, merge, cherry-pick, revert or
/// bisection; and std::runtime_error with git's words if git fails.
GitHead read_git_head(const std::string& directory = ".");

/// Stores the commit object and moves `head.ref` to it, with a reflog entry. Returns its id. The
/// index and the work tree are not touched. Throws as read_git_head does, and std::runtime_error
/// if HEAD is no longer what `head` says; the ref has not moved then.
std::string replace_git_head(const GitHead& head, std::string_view object);

}  // namespace minsalt
