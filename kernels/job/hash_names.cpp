#include "job/hash_names.hpp"

#include "hashes/hash_shape.hpp"
#include "minsalt/parse.hpp"

namespace minsalt {

std::string_view name(Hash hash) {
  return hash == Hash::sha256d ? "sha256d" : detail::shape_of(hash).name;
}

std::vector<Hash> detail::get_hashes() {
  std::vector<Hash> hashes;
  for (const HashShape& shape : get_hash_shapes()) {
    hashes.push_back(shape.hash);
    if (shape.hash == Hash::sha256) hashes.push_back(Hash::sha256d);
  }
  return hashes;
}

Hash detail::parse_hash(std::string_view option_name, std::string_view text) {
  const std::vector<Hash> hashes = get_hashes();
  std::vector<std::string_view> names;
  names.reserve(hashes.size());
  for (const Hash hash : hashes) names.push_back(name(hash));
  return hashes[parse_choice(option_name, text, names)];
}

}  // namespace minsalt
