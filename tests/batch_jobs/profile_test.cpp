#include "minsalt/profile.hpp"

#include <doctest/doctest.h>

#include <stdexcept>

#include "batch_jobs/scratch_folder.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("a saved grain applies to its own setting alone") {
  const ScratchFolder folder;
  const auto path = folder / "new/profile.json";
  CHECK(load_profile(path).entries.empty());

  ProfileKey elsewhere = ProfileKey::of(Hash::sha1, {.threads = 2});
  elsewhere.processor = "another \"processor\"";
  save_to_profile(path, {elsewhere, 1});
  save_to_profile(path, {ProfileKey::of(Hash::md5, {.threads = 2}), 2});
  save_to_profile(path, {ProfileKey::of(Hash::md5, {.threads = 2}), kLastSalt});

  const Profile profile = load_profile(path);
  CHECK(profile.entries.size() == 2);
  CHECK(profile.entries.at(0).setting == elsewhere);
  CHECK(profile.grain_for(Hash::md5, {.threads = 2}) == kLastSalt);
  CHECK(profile.grain_for(Hash::sha1, {.threads = 2}) == 0);
  CHECK(profile.grain_for(Hash::md5, {.threads = 3}) == 0);
  CHECK(profile.grain_for(Hash::md5, {.threads = 2, .backend = "other"}) == 0);
  CHECK(profile.grain_for(Hash::md5, {.threads = 2, .strategy = Strategy::sequential}) == 0);
}

TEST_CASE("a file that is not a profile is refused, and not saved over") {
  const ScratchFolder folder;
  for (
      const auto& [bytes, cause] : std::vector<std::pair<std::string, const char*>>{
          {"{", "corrupt"},
          {"[]", "corrupt"},
          {R"({"version":2})", "version"},
          {R"({"version":1,"entries":[{}]})", "corrupt"},
          {R"({"version":1,"entries":[{"processor":"","hash":"","backend":"","threads":1,"grain":-1}]})",
           "grain"},
          {std::string(100'000, '['), "nested"},
          {std::string(kMaxProfileBytes + 1, ' '), "limit"}}) {
    folder.write("profile", bytes);
    CHECK_THROWS_WITH_AS(load_profile(folder / "profile"), doctest::Contains(cause),
                         std::invalid_argument);
    CHECK_THROWS_AS(save_to_profile(folder / "profile", {}), std::invalid_argument);
    CHECK(folder.read("profile") == bytes);
  }
}

}  // namespace
}  // namespace minsalt::test
