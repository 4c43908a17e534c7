// The portable word type. Highway includes this once for each target.
#if defined(MINSALT_CHAINS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MINSALT_CHAINS_INL
#undef MINSALT_CHAINS_INL
#else
#define MINSALT_CHAINS_INL
#endif

#include <hwy/highway.h>

#include <cstddef>

HWY_BEFORE_NAMESPACE();
namespace minsalt::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// kCount vectors that go through the same operations. A vector operation takes several cycles
/// but several can start each cycle, so one chain of dependent steps leaves most of a core idle.
template <class T, std::size_t kCount>
struct Chains {
  using Tag = hn::ScalableTag<T>;
  using Vector = hn::Vec<Tag>;
  static constexpr std::size_t kLanes = hn::MaxLanes(Tag());

  Vector v[kCount];  // NOLINT(*-avoid-c-arrays): std::array's members are not built per target.

  Chains() = default;
  explicit Chains(T word) {
#pragma GCC unroll 8
    for (Vector& chain : v) chain = hn::Set(Tag(), word);
  }
  // The rounds are compiled for the baseline processor until they are inlined. A destructor makes
  // them pass this type through memory, on which every instruction set agrees.
  ~Chains() {}  // NOLINT(modernize-use-equals-default)
};

#define MINSALT_EACH_CHAIN(expression)                                                       \
  Chains<T, kCount> result;                                                                  \
  _Pragma("GCC unroll 8") for (std::size_t i = 0; i < kCount; ++i) result.v[i] = expression; \
  return result

template <class T, std::size_t kCount>
Chains<T, kCount> operator+(const Chains<T, kCount>& a, const Chains<T, kCount>& b) {
  MINSALT_EACH_CHAIN(hn::Add(a.v[i], b.v[i]));
}

template <class T, std::size_t kCount>
Chains<T, kCount> operator&(const Chains<T, kCount>& a, const Chains<T, kCount>& b) {
  MINSALT_EACH_CHAIN(hn::And(a.v[i], b.v[i]));
}

template <class T, std::size_t kCount>
Chains<T, kCount> operator|(const Chains<T, kCount>& a, const Chains<T, kCount>& b) {
  MINSALT_EACH_CHAIN(hn::Or(a.v[i], b.v[i]));
}

template <class T, std::size_t kCount>
Chains<T, kCount> operator^(const Chains<T, kCount>& a, const Chains<T, kCount>& b) {
  MINSALT_EACH_CHAIN(hn::Xor(a.v[i], b.v[i]));
}

// Highway's Not is an intrinsic that the compiler does not merge with the logic around it.
template <class T, std::size_t kCount>
Chains<T, kCount> operator~(const Chains<T, kCount>& a) {
  return a ^ Chains<T, kCount>(~T{0});
}

template <int kBits, class T, std::size_t kCount>
Chains<T, kCount> rotl(const Chains<T, kCount>& a) {
  if constexpr (kBits == 0) {
    return a;
  } else {
    MINSALT_EACH_CHAIN(hn::RotateRight<int{8 * sizeof(T)} - kBits>(a.v[i]));
  }
}

template <int kBits, class T, std::size_t kCount>
Chains<T, kCount> shr(const Chains<T, kCount>& a) {
  MINSALT_EACH_CHAIN(hn::ShiftRight<kBits>(a.v[i]));
}

#undef MINSALT_EACH_CHAIN

}  // namespace minsalt::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
