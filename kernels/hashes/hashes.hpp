// The list of hashes. Names, shapes, references, portable kernels and traces all derive from it.
#pragma once

#include <tuple>

#include "hashes/blake2b.hpp"
#include "hashes/keccak.hpp"
#include "hashes/md5.hpp"
#include "hashes/sha1.hpp"
#include "hashes/sha2.hpp"

namespace minsalt::detail {

/// Hash::sha256d is absent: a parsed job holds it as two stages of SHA-256.
using HashList = std::tuple<Md5, Sha1, Sha256, Keccak256, Sha512, Sha3, Blake2b>;

template <class H, class W>
using State = std::array<W, H::kInitial.size()>;

template <class H, class W>
using Block = std::array<W, H::kBlockWords>;

/// An array of `function(H{})` for each H of HashList. HashShape::index is an index into it.
constexpr auto map_hashes(const auto& function) {
  return std::apply([&](auto... hashes) { return std::array{function(hashes)...}; }, HashList{});
}

}  // namespace minsalt::detail
