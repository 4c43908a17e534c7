#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "kernels/all_hashes.hpp"
#include "minsalt/job_options.hpp"
#include "minsalt/valid_job.hpp"

namespace minsalt::test {
namespace {

ValidJob make_pipeline(const std::vector<std::string>& stages, std::string_view hash = "sha256") {
  Job job{.message = "{salt}"};
  set_job_option(job, "hash", hash);
  for (const std::string& stage : stages) set_job_option(job, "then", stage);
  return ValidJob(job);
}

TEST_CASE("a stage hashes its template around the end of the previous digest") {
  CHECK(make_pipeline({"md5:00{digest:7}ff"}).hash(5).digest.hex() ==
        "2a86e4146c0c11a8289e2008f2bb07d5");
}

TEST_CASE("equal pipelines have one canonical form, and different ones do not") {
  const auto get_form = [](const std::vector<std::string>& stages,
                           std::string_view hash = "sha256") {
    return make_pipeline(stages, hash).get_canonical_form();
  };
  CHECK(get_form({"sha256:{digest}"}) == get_form({}, "sha256d"));
  CHECK(get_form({"sha256d:{digest}"}) == get_form({"sha256:{digest}"}, "sha256d"));
  CHECK(get_form({"SHA3_256:0xAB CD{digest:32}"}) == get_form({"sha3-256:abcd{digest}"}));
  const std::vector<std::vector<std::string>> pipelines{{},
                                                        {"sha256:{digest}"},
                                                        {"sha256:{digest:31}"},
                                                        {"sha256:00{digest}"},
                                                        {"sha256:{digest}00"},
                                                        {"md5:{digest}"},
                                                        {"md5:{digest}", "sha1:{digest}"},
                                                        {"sha1:{digest}", "md5:{digest}"}};
  std::set<std::string> forms;
  for (const auto& stages : pipelines) forms.insert(get_form(stages));
  CHECK(forms.size() == pipelines.size());
}

TEST_CASE("an invalid stage is rejected with its cause") {
  const auto check_rejected = [](const std::vector<std::string>& stages, const char* cause) {
    CHECK_THROWS_WITH_AS(make_pipeline(stages), doctest::Contains(cause), std::invalid_argument);
  };
  check_rejected({"md5"}, "HASH:TEMPLATE");
  check_rejected({"{digest:4}"}, "HASH:TEMPLATE");
  check_rejected({"md6:{digest}"}, "blake2b");
  check_rejected({"md5:00"}, "{digest} or {digest:N}");
  check_rejected({"md5:{digest}{digest}"}, "more than once");
  check_rejected({"md5:{digests}"}, "{digests}");
  check_rejected({"md5:{digest:0}"}, "{digest:N}");
  check_rejected({"md5:0{digest}"}, "before {digest}");
  check_rejected({"md5:{digest}{salt}"}, "after {digest}");
  check_rejected({"md5:{digest}", "md5:{digest:17}"}, "then #2");
  check_rejected({"md5:{digest}" + std::string(2 * (kMaxStageBytes - 31), '0')}, "limit of 512");
  check_rejected(std::vector<std::string>(kMaxStageCount + 1, "md5:{digest}"), "limit of 8");
}

TEST_CASE("the hash option accepts every hash's name, and its help lists it") {
  const auto options = job_options();
  const auto option = std::ranges::find_if(options, [](const auto& o) { return o.name == "hash"; });
  CHECK(kHashes.size() >= 8);
  for (const Hash hash : kHashes) {
    Job job;
    set_job_option(job, "hash", name(hash));
    CHECK(job.hash == hash);
    CHECK(option->help.contains(name(hash)));
  }
}

}  // namespace
}  // namespace minsalt::test
