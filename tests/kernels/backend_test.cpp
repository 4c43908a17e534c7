#include "scan/backend.hpp"

#include <doctest/doctest.h>

#include <fstream>
#include <stdexcept>
#include <system_error>

#include "minsalt/backends.hpp"
#include "minsalt/valid_job.hpp"
#include "scan/kernel_cache.hpp"

namespace minsalt::test {
namespace {

using detail::Backend;
using detail::KernelCache;

const Backend* compiling_backend() {
  const auto all = detail::processor_backends();
  const auto found =
      std::ranges::find_if(all, [](const Backend& backend) { return backend.emitter != nullptr; });
  return found == all.end() ? nullptr : &*found;
}

const ValidJob kLongJob({.message = "long{salt}", .hash = Hash::md5, .zero_bits = 64});

TEST_CASE("without AVX-512, SHA-256 goes to the SHA extensions and other hashes to the next best") {
  const std::array<Backend, 2> list{
      {{.name = "sha-ni", .sha256_only = true}, {.name = "avx2-jit"}}};
  const auto choose = [&](std::string_view backend, Hash hash, decltype(Job::stages) stages = {}) {
    const ValidJob job({.message = "{salt}", .hash = hash, .stages = std::move(stages)});
    return detail::choose_backend(list, backend, job.parsed()).name;
  };
  CHECK(choose("", Hash::sha256, {{Hash::sha256, "00{digest}"}}) == "sha-ni");
  CHECK(choose("", Hash::sha256, {{Hash::md5}}) == "avx2-jit");
  CHECK(choose("", Hash::sha256d) == "sha-ni");
  CHECK(choose("", Hash::sha1) == "avx2-jit");
  CHECK(choose("avx2-jit", Hash::sha256) == "avx2-jit");
  CHECK_THROWS_WITH_AS(choose("gpu", Hash::md5), doctest::Contains("sha-ni, avx2-jit"),
                       std::invalid_argument);
}

TEST_CASE("a search compiles once it is long, and again when the salt gains a digit" *
          doctest::skip(!compiling_backend())) {
  const Backend& backend = *compiling_backend();
  KernelCache cache(kLongJob.parsed(), backend, false);
  const auto portable = cache.get_kernel(10'000'000, 0).kernel;
  CHECK(cache.get_kernel(10'100'000, 100'000).kernel == portable);
  CHECK(cache.backend() == backend.portable_name);

  const auto compiled = cache.get_kernel(20'000'000, 9'900'000);
  CHECK(compiled.kernel != portable);
  CHECK(compiled.salts.to == 99'999'999);
  CHECK(cache.backend() == backend.name);
  const auto longer = cache.get_kernel(100'000'000, 0).kernel;
  CHECK(longer != compiled.kernel);
  CHECK(longer->shape().chains == compiled.kernel->shape().chains);

  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) CHECK_FALSE(line.contains(" rwx"));
}

TEST_CASE("a compiled prefilter that is wrong fails its self-test" *
          doctest::skip(!compiling_backend())) {
  Backend backend = *compiling_backend();
  detail::Emitter emitter = *backend.emitter;
  backend.emitter = &emitter;
  // A prefilter of compared patterns ends with a shift of its flag, and has one output.
  emitter.emit = [](const detail::Listing& listing) {
    detail::Listing wrong = listing;
    for (detail::Instruction& instruction : wrong.instructions) {
      if (wrong.output_step == 1 && instruction.op == detail::Op::shr && instruction.imm == 31)
        instruction.imm = 30;
    }
    return compiling_backend()->emitter->emit(wrong);
  };
  const ValidJob job({.message = "long{salt}", .hash = Hash::md5, .patterns = {"*c0ffee15600d*"}});
  KernelCache cache(job.parsed(), backend, false);
  const auto interpreted = cache.get_kernel(10'000'000, 0).condition;
  const auto choice = cache.get_kernel(20'000'000, 10'000'000);
  REQUIRE(choice.warnings.size() == 1);
  CHECK(choice.warnings[0].contains("prefilter failed its self-test"));
  CHECK(choice.condition == interpreted);
}

TEST_CASE("a kernel that cannot be had leaves the portable one running" *
          doctest::skip(!compiling_backend())) {
  Backend backend = *compiling_backend();
  detail::Emitter emitter = *backend.emitter;
  backend.emitter = &emitter;
  bool is_warning_expected = false;
  SUBCASE("executable memory is denied") {
    emitter.emit = [](const detail::Listing&) -> std::unique_ptr<const detail::Routine> {
      throw std::system_error(std::make_error_code(std::errc::permission_denied));
    };
  }
  SUBCASE("the code is wrong") {
    is_warning_expected = true;
    emitter.emit = [](const detail::Listing& listing) {
      detail::Listing wrong = listing;
      std::ranges::find(wrong.instructions, detail::Op::add, &detail::Instruction::op)->op =
          detail::Op::bit_xor;
      return compiling_backend()->emitter->emit(wrong);
    };
  }
  KernelCache cache(kLongJob.parsed(), backend, false);
  const auto portable = cache.get_kernel(10'000'000, 0).kernel;
  const auto choice = cache.get_kernel(20'000'000, 10'000'000);
  CHECK(choice.kernel == portable);
  REQUIRE(choice.warnings.size() == (is_warning_expected ? 1 : 0));
  if (is_warning_expected) CHECK(choice.warnings[0].contains("failed its self-test"));
  CHECK(cache.get_kernel(30'000'000, 10'000'000).warnings.empty());
  CHECK(cache.backend() == backend.portable_name);
  CHECK_THROWS_AS(KernelCache(kLongJob.parsed(), backend, true).get_kernel(10'000'000, 0),
                  std::runtime_error);
}

}  // namespace
}  // namespace minsalt::test
