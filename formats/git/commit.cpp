#include <stdexcept>

#include "git/commit_size.hpp"
#include "git/padding.hpp"
#include "minsalt/git.hpp"
#include "minsalt/valid_job.hpp"
#include "salt_width.hpp"

namespace minsalt {
namespace {

// The line ends that separate the padding from a message without a final one.
constexpr std::size_t kMaxSeparatorSize = 3;

Hash detect_hash(std::string_view object) {
  constexpr std::string_view kTree = "tree ";
  if (object.starts_with(kTree)) {
    object.remove_prefix(kTree.size());
    const std::size_t digits = object.find_first_not_of("0123456789abcdef");
    if (digits == 40 && object[digits] == '\n') return Hash::sha1;
    if (digits == 64 && object[digits] == '\n') return Hash::sha256;
  }
  throw std::invalid_argument(
      "invalid commit: the first line is not `tree` and a SHA-1 or SHA-256 id");
}

}  // namespace

GitCommit::GitCommit(std::string_view object, std::string_view prefix) {
  detail::check_commit_size(object.size(), detail::kRoomForPadding);
  const Hash hash = detect_hash(object);
  const detail::CommitParts parts = detail::split_commit(object);
  const std::size_t bare_size = parts.before_padding.size() + parts.after_padding.size();
  detail::check_commit_size(bare_size, kMaxSeparatorSize);
  if (prefix.empty()) throw std::invalid_argument(R"(invalid --prefix "": the value is empty)");

  const auto type_and_size = [&](unsigned width) {
    return "commit " + std::to_string(bare_size + width) + '\0';
  };
  const unsigned width = detail::fastest_width(
      detail::kMinPaddingWidth,
      [&](unsigned candidate) {
        return type_and_size(candidate).size() + parts.before_padding.size();
      },
      parts.after_padding.size());
  job_ = {
      .message = make_template(type_and_size(width) + parts.before_padding, parts.after_padding),
      .hash = hash,
      .alphabet = std::string(detail::kPaddingAlphabet),
      .width = width,
      .prefix = std::string(prefix)};
  const ValidJob checked(job_);
}

std::string GitCommit::object(const Hit& hit) const {
  const std::string hashed = ValidJob(job_).message(hit.salt);
  return hashed.substr(hashed.find('\0') + 1);
}

}  // namespace minsalt
