// Builds the portable kernels once for each instruction set.

// Chains needs vectors whose size is known when compiling, which SVE's and RVV's are not.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#define HWY_TARGET_INCLUDE "portable/targets.cpp"
#include <hwy/foreach_target.h>

#include "portable/find_candidate-inl.hpp"
#include "portable/hash_strip-inl.hpp"
#include "portable/sha_ni.hpp"

HWY_BEFORE_NAMESPACE();
namespace minsalt::detail::HWY_NAMESPACE {
namespace {

constexpr auto kHashers = map_hashes([]<class H>(H) { return make_hasher<H>(); });
constexpr Target kTarget{kHashers, find_candidate};

#if HWY_TARGET == HWY_SSE4
using FourWords = Chains<std::uint32_t, 1>;

void compress_ni(State<Sha256, FourWords>& state, const Block<Sha256, FourWords>& block) {
  compress_sha256_ni(reinterpret_cast<std::uint32_t*>(state.data()),
                     reinterpret_cast<const std::uint32_t*>(block.data()));
}

constexpr auto kShaNiHashers = map_hashes([]<class H>(H) {
  return H::kId == Hash::sha256 ? Target::Hasher{4, 1, hash_strip<Sha256, 1, compress_ni>}
                                : make_hasher<H>();
});
constexpr Target kShaNi{kShaNiHashers, find_candidate};
#endif

}  // namespace
}  // namespace minsalt::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minsalt::detail {

const Targets& portable_targets() {
  static constexpr Targets kTargets{.avx512 = HWY_CHOOSE_AVX3(kTarget),
                                    .avx2 = HWY_CHOOSE_AVX2(kTarget),
                                    .sha_ni = HWY_CHOOSE_SSE4(kShaNi),
                                    .sse4 = HWY_CHOOSE_SSE4(kTarget),
                                    .neon = HWY_CHOOSE_NEON(kTarget),
                                    .scalar = HWY_CHOOSE_FALLBACK(kTarget)};
  return kTargets;
}

}  // namespace minsalt::detail
#endif
