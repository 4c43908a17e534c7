#include "job/reference.hpp"

#include <array>

#include "hashes/hash_shape.hpp"
#include "hashes/hashes.hpp"

namespace minsalt::detail {
namespace {

template <class Algorithm>
class CryptoppReference final : public Reference {
 public:
  explicit CryptoppReference(std::string_view start) { update(started_, start); }

  Digest digest(std::string_view salt, std::string_view after) const override {
    Algorithm hash = started_;
    update(hash, salt);
    update(hash, after);
    std::array<CryptoPP::byte, Algorithm::DIGESTSIZE> bytes{};
    hash.Final(bytes.data());
    return Digest({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }

 private:
  static void update(Algorithm& hash, std::string_view bytes) {
    if (!bytes.empty())
      hash.Update(reinterpret_cast<const CryptoPP::byte*>(bytes.data()), bytes.size());
  }

  Algorithm started_;
};

}  // namespace

std::unique_ptr<const Reference> make_reference(Hash hash, std::string_view start) {
  static constexpr auto kFactories = map_hashes([]<class H>(H) {
    return +[](std::string_view bytes) -> std::unique_ptr<const Reference> {
      return std::make_unique<CryptoppReference<typename H::Reference>>(bytes);
    };
  });
  return kFactories[shape_of(hash).index](start);
}

}  // namespace minsalt::detail
