// Each salt is an independent try, so the wait for a hit is geometric: what has been tried so far
// says nothing about what is left, and only quantiles are honest.
#pragma once

#include <cstdint>

#include "minsalt/detail/require_cxx20.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// The number of further salts within which `hits` more hits come with the given `chance`, when
/// one salt is a hit with the given `probability` (see ValidJob::probability).
double salts_needed(double probability, std::uint64_t hits, double chance);

/// The chance of at least one hit among that many salts.
double chance_of_hit(double probability, double salts);

}  // namespace minsalt
