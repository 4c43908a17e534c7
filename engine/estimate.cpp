#include "minsalt/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace minsalt {
namespace {

double normal_quantile(double chance) {
  double low = -10;
  double high = 10;
  for (int i = 0; i < 50; ++i) {
    const double middle = (low + high) / 2;
    (std::erfc(-middle / std::numbers::sqrt2) / 2 < chance ? low : high) = middle;
  }
  return low;
}

}  // namespace

double salts_needed(double probability, std::uint64_t hits, double chance) {
  const auto k = static_cast<double>(hits);
  if (hits <= 1) return std::max(k, std::ceil(k * std::log1p(-chance) / std::log1p(-probability)));
  // A sum of geometric waits is close to a gamma distribution, whose cube root is close to normal
  // (Wilson and Hilferty).
  const double variance = (1 - probability) / (9 * k);
  return std::max(k, k / probability *
                         std::pow(1 - variance + normal_quantile(chance) * std::sqrt(variance), 3));
}

double chance_of_hit(double probability, double salts) {
  return salts > 0 ? -std::expm1(salts * std::log1p(-probability)) : 0;
}

}  // namespace minsalt
