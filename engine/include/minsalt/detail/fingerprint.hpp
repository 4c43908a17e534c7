// Shared between minsalt's libraries. Not part of the API.
#pragma once

#include <string>
#include <string_view>

#include "minsalt/valid_job.hpp"

namespace [[gnu::visibility("default")]] minsalt {
namespace detail {

/// The SHA-256 of `bytes`, in hex.
std::string fingerprint(std::string_view bytes);

/// A fingerprint of all that decides the job's answer, however it was spelt. Stored files hold it,
/// so a change to it is a new version of their formats.
std::string fingerprint(const ValidJob& job);

}  // namespace detail
}  // namespace minsalt
