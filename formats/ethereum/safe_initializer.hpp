// The calldata with which SafeProxyFactory initializes a new Safe.
#pragma once

#include <optional>
#include <string>

#include "minsalt/safe.hpp"

namespace minsalt::detail {

/// The first 4 bytes of a call of Safe's `setup`.
std::string get_setup_selector();

/// The bytes of `options.initializer`, or of the `setup` call for `options.owners`; nothing if only
/// the hash is specified. Throws std::invalid_argument, also for owners with which `setup` reverts.
std::optional<std::string> make_safe_initializer(const SafeOptions& options);

}  // namespace minsalt::detail
