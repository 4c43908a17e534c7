// What the user is told to run after a stopped search that has no checkpoint.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "minsalt/format.hpp"

namespace minsalt::cli {

/// The options that search the rest of `job`, given that every salt below `next_salt` is checked
/// and `hit_count` hits are printed. For a `best` job, `last_hit` is the best so far, and the
/// options admit only a strictly lower digest, because a tie goes to the lesser salt.
std::string format_resume_hint(const PreparedJob& prepared, std::uint64_t next_salt,
                               std::uint64_t hit_count, const std::optional<Hit>& last_hit);

}  // namespace minsalt::cli
