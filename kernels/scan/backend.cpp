#include "scan/backend.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

#include "minsalt/backends.hpp"
#include "minsalt/detail/scanner.hpp"
#include "minsalt/parse.hpp"
#include "x86/emitters.hpp"

namespace minsalt {
namespace detail {
namespace {

// Highway's own detection is in its shared library, which takes 5 ms to load.
std::vector<Backend> detect() {
  const Targets& targets = portable_targets();
  std::vector<Backend> found;
#ifdef __x86_64__
  __builtin_cpu_init();
  // Highway builds each of its x86 vector targets with AES and carry-less multiplication.
  const bool crypto = __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul");
  const bool sse4 = crypto && __builtin_cpu_supports("x86-64-v2");
  const bool avx2 = crypto && __builtin_cpu_supports("x86-64-v3");
  const bool avx512 = crypto && __builtin_cpu_supports("x86-64-v4");
  if (avx512) found.push_back({"avx512-jit", targets.avx512, &kAvx512Emitter, "avx512"});
  if (avx512) found.push_back({"avx512", targets.avx512});
  // The SHA extensions beat AVX2 for SHA-256, but not for SHA-1.
  if (sse4 && __builtin_cpu_supports("sha")) {
    found.push_back({.name = "sha-ni", .target = targets.sha_ni, .sha256_only = true});
  }
  if (avx2) found.push_back({"avx2-jit", targets.avx2, &kAvx2Emitter, "avx2"});
  if (avx2) found.push_back({"avx2", targets.avx2});
  if (sse4) found.push_back({"sse4", targets.sse4});
#else
  found.push_back({"neon", targets.neon});
#endif
  found.push_back({"scalar", targets.scalar});
  // A build for one processor (-march) has no target below that processor's.
  std::erase_if(found, [](const Backend& backend) { return backend.target == nullptr; });
  return found;
}

bool may_run(const Backend& backend) {
  try {
    return backend.emitter == nullptr || backend.emitter->emit({}) != nullptr;
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace

std::span<const Backend> processor_backends() {
  // Never destroyed, since other threads may still search while the process exits.
  static const auto& found = *new std::vector<Backend>(detect());
  return found;
}

const Backend& choose_backend(std::span<const Backend> backends, std::string_view name,
                              const ParsedJob& parsed) {
  auto chosen = name.empty() ? backends.begin() : std::ranges::find(backends, name, &Backend::name);
  if (chosen == backends.end()) {
    std::string names;
    for (const Backend& backend : backends) names.append(backend.name).append(", ");
    names += kReferenceBackend;
    throw_invalid_value("--backend", name, "expected one of this machine's: " + names);
  }
  const auto is_sha256 = [](Hash hash) { return hash == Hash::sha256; };
  const bool has_only_sha256 =
      is_sha256(parsed.hash) && std::ranges::all_of(parsed.stages, is_sha256, &ParsedStage::hash);
  if (chosen->sha256_only && !has_only_sha256) ++chosen;
  return *chosen;
}

}  // namespace detail

std::vector<std::string_view> backends() {
  std::vector<std::string_view> names;
  for (const detail::Backend& backend : detail::processor_backends()) {
    if (detail::may_run(backend)) names.push_back(backend.name);
  }
  names.push_back(detail::kReferenceBackend);
  return names;
}

}  // namespace minsalt
