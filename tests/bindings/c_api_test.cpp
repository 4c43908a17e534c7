#include <doctest/doctest.h>
#include <minsalt.h>

#include <cerrno>
#include <cmath>
#include <filesystem>
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "batch_jobs/scratch_folder.hpp"

namespace {

template <class T, void (*destroy)(T*)>
using Handle = std::unique_ptr<T, decltype([](T* pointer) { destroy(pointer); })>;
using Options = Handle<minsalt_options, minsalt_destroy_options>;
using Search = Handle<minsalt_search, minsalt_destroy_search>;
using Batch = Handle<minsalt_batch, minsalt_destroy_batch>;
using Result = Handle<minsalt_result, minsalt_destroy_result>;
using Values = std::vector<std::pair<std::string, std::string>>;

const Values kEasyJob{{"template", "hello{salt}"}, {"zero-bits", "16"}};
constexpr std::uint64_t kEasySalt = 60067;
const Values kEndlessJob{{"template", "hello{salt}"}, {"zero-bits", "200"}};

Options make_options(Values values, const Values& more_values = {}, const char* format = "search") {
  Options options;
  REQUIRE(minsalt_create_options(format, std::out_ptr(options)) == MINSALT_OK);
  values.append_range(more_values);
  for (const auto& [name, value] : values) {
    REQUIRE(minsalt_set_option(options.get(), name.c_str(), value.c_str()) == MINSALT_OK);
  }
  return options;
}

Result run_search(const Options& options) {
  Result result;
  const minsalt_code code = minsalt_run_search(options.get(), std::out_ptr(result));
  REQUIRE_MESSAGE(code == MINSALT_OK, std::string(minsalt_get_error()));
  return result;
}

Search start_search(const Options& options) {
  Search search;
  REQUIRE(minsalt_start_search(options.get(), std::out_ptr(search)) == MINSALT_OK);
  return search;
}

Batch create_batch(const Values& settings = {}) {
  Batch batch;
  REQUIRE(minsalt_create_batch(make_options(settings).get(), std::out_ptr(batch)) == MINSALT_OK);
  return batch;
}

minsalt_status get_status(const Result& result) {
  minsalt_status status{};
  REQUIRE(minsalt_get_status(result.get(), &status) == MINSALT_OK);
  return status;
}

minsalt_progress get_final_progress(const Result& result) {
  minsalt_progress progress{};
  REQUIRE(minsalt_get_final_progress(result.get(), &progress) == MINSALT_OK);
  return progress;
}

std::vector<std::uint64_t> get_salts(const Result& result) {
  std::vector<std::uint64_t> salts;
  for (std::uint64_t salt = 0; minsalt_get_salt(result.get(), salts.size(), &salt) == MINSALT_OK;) {
    salts.push_back(salt);
  }
  return salts;
}

std::string get_field(const Result& result, const char* field) {
  const char* text = nullptr;
  REQUIRE(minsalt_get_field(result.get(), 0, field, &text) == MINSALT_OK);
  return text;
}

bool is_rejected(minsalt_code code, std::string_view expected_text) {
  return code == MINSALT_INVALID_ARGUMENT &&
         std::string_view(minsalt_get_error()).contains(expected_text);
}

}  // namespace

TEST_CASE("a second value replaces the first, unless the option is repeatable") {
  CHECK(get_salts(run_search(make_options(kEndlessJob, {{"zero-bits", "16"}}))) ==
        std::vector{kEasySalt});
  const Values patterns{{"template", "hello{salt}"}, {"pattern", "0000"}, {"pattern", "ffffffff"}};
  CHECK(get_salts(run_search(make_options(patterns))) == std::vector{kEasySalt});
}

TEST_CASE("a search returns its hits, fields, counters and JSON") {
  const Result result = run_search(make_options(kEasyJob));
  CHECK(get_status(result) == MINSALT_FOUND);
  CHECK(get_salts(result) == std::vector{kEasySalt});
  CHECK(get_field(result, "digest").starts_with("0000"));
  CHECK(get_field(result, "salt_text") == "60067");
  const minsalt_progress progress = get_final_progress(result);
  CHECK(progress.has_next);
  CHECK(progress.next == kEasySalt + 1);
  CHECK(progress.hit_count == 1);
  CHECK(progress.hash_count > kEasySalt);
  const char* text = nullptr;
  REQUIRE(minsalt_get_json(result.get(), &text) == MINSALT_OK);
  CHECK(std::string_view(text).contains(R"("salt":"60067")"));
  CHECK(minsalt_get_field(result.get(), 1, "digest", &text) == MINSALT_END);
  CHECK(minsalt_get_warning(result.get(), 0, &text) == MINSALT_END);
  CHECK(is_rejected(minsalt_get_field(result.get(), 0, "stamp", &text), "salt_text"));
}

TEST_CASE("a range that ends at the last salt has no next position") {
  const Result result = run_search(make_options(kEndlessJob, {{"from", "0xfffffffffffffff0"}}));
  CHECK(get_status(result) == MINSALT_EXHAUSTED);
  CHECK_FALSE(get_final_progress(result).has_next);
}

TEST_CASE("bytes are literal in a template, and decoded hex in a condition") {
  const Options options = make_options({});
  REQUIRE(minsalt_set_option_bytes(options.get(), "template", "\0{salt}", 7) == MINSALT_OK);
  REQUIRE(minsalt_set_option_bytes(options.get(), "prefix", "\xab", 1) == MINSALT_OK);
  const Options in_hex =
      make_options({{"template", "00{salt}"}, {"hex", "true"}, {"prefix", "ab"}});
  CHECK(get_field(run_search(options), "digest") == get_field(run_search(in_hex), "digest"));
}

TEST_CASE("a format adds its fields") {
  const Values values{{"resource", "a@b"}, {"bits", "8"}, {"date", "260101"}, {"rand", "x"}};
  const Result result = run_search(make_options(values, {}, "hashcash"));
  CHECK(get_field(result, "stamp").starts_with("1:8:260101:a@b::x:"));
  CHECK(get_field(result, "digest").starts_with("00"));
}

TEST_CASE("each listed option of each listed format can be set") {
  std::size_t format_count = 0;
  for (const char* format = nullptr; minsalt_get_format(format_count, &format) == MINSALT_OK;
       ++format_count) {
    const Options options = make_options({}, {}, format);
    std::size_t count = 0;
    for (const char* name = nullptr; minsalt_get_option(format, count, &name) == MINSALT_OK;
         ++count) {
      CHECK(minsalt_set_option(options.get(), name, "1") == MINSALT_OK);
    }
    CHECK(count > 7);
  }
  CHECK(format_count >= 6);
}

TEST_CASE("invalid input gives a code and a message, and no handle") {
  Options options;
  CHECK(is_rejected(minsalt_create_options("scrypt", std::out_ptr(options)), "scrypt"));
  CHECK(options == nullptr);
  options = make_options(kEasyJob, {{"hash", "md6"}});
  CHECK(is_rejected(minsalt_set_option(options.get(), "prefx", "00"), "prefx"));
  CHECK(is_rejected(minsalt_set_option(options.get(), "prefix", nullptr), "value is NULL"));
  Result result;
  CHECK(is_rejected(minsalt_run_search(options.get(), std::out_ptr(result)), "md6"));
  CHECK(result == nullptr);
  CHECK(is_rejected(minsalt_run_search(nullptr, std::out_ptr(result)), "options is NULL"));
  CHECK(is_rejected(minsalt_run_search(options.get(), nullptr), "result is NULL"));
  const Search search = start_search(make_options(kEasyJob));
  CHECK(is_rejected(minsalt_wait_for_search(search.get(), NAN, std::out_ptr(result)), "NaN"));
}

TEST_CASE("each thread has its own error message") {
  CHECK(is_rejected(minsalt_cancel_search(nullptr), "search is NULL"));
  std::jthread([] { CHECK(is_rejected(minsalt_cancel_batch(nullptr), "batch is NULL")); }).join();
  CHECK(std::string(minsalt_get_error()) == "search is NULL");
}

TEST_CASE("a background search reports progress until another thread cancels it") {
  const Search search = start_search(make_options(kEndlessJob));
  Result result;
  minsalt_progress first{};
  REQUIRE(minsalt_get_search_progress(search.get(), &first) == MINSALT_OK);
  minsalt_progress latest = first;
  while (latest.next == first.next) {
    REQUIRE(minsalt_wait_for_search(search.get(), 0.01, std::out_ptr(result)) == MINSALT_PENDING);
    REQUIRE(minsalt_get_search_progress(search.get(), &latest) == MINSALT_OK);
  }
  const std::jthread canceller([&] { CHECK(minsalt_cancel_search(search.get()) == MINSALT_OK); });
  REQUIRE(minsalt_wait_for_search(search.get(), -1, std::out_ptr(result)) == MINSALT_OK);
  CHECK(get_status(result) == MINSALT_STOPPED);
  CHECK(get_final_progress(result).next >= latest.next);
  CHECK(get_final_progress(result).hash_count >= get_final_progress(result).next);
}

TEST_CASE("a running search and a running batch can be destroyed") {
  const Options options = make_options(kEndlessJob);
  const Search search = start_search(options);
  const Batch batch = create_batch();
  CHECK(minsalt_push_job(batch.get(), options.get()) == MINSALT_OK);
}

TEST_CASE("a checkpoint resumes a search, and a failure to save one sets errno") {
  const minsalt::test::ScratchFolder directory;
  const auto get_position = [&](const char* timeout) {
    const Values run{{"checkpoint", directory / "saved"}, {"timeout", timeout}};
    return get_final_progress(run_search(make_options(kEndlessJob, run))).next;
  };
  std::uint64_t position = 0;
  while (position == 0) position = get_position("0.02");
  CHECK(get_position("0") == position);

  const Options options = make_options(kEasyJob, {{"checkpoint", directory / "missing/saved"}});
  minsalt_result* result = nullptr;
  const minsalt_code code = minsalt_run_search(options.get(), &result);
  const int error_number = errno;
  CHECK(code == MINSALT_SYSTEM_ERROR);
  CHECK(error_number == ENOENT);
  minsalt_destroy_result(result);
}

TEST_CASE("verification tests the condition and the range") {
  const auto verify = [](std::uint64_t salt, const Values& range) {
    Result result;
    REQUIRE(minsalt_verify_salt(make_options(kEasyJob, range).get(), salt, std::out_ptr(result)) ==
            MINSALT_OK);
    CHECK(get_salts(result) == std::vector{salt});
    return get_status(result);
  };
  CHECK(verify(kEasySalt, {}) == MINSALT_FOUND);
  CHECK(verify(kEasySalt - 1, {}) == MINSALT_EXHAUSTED);
  CHECK(verify(kEasySalt, {{"to", "100"}}) == MINSALT_EXHAUSTED);
}

TEST_CASE("a batch returns results and errors in the order of its jobs") {
  const Batch batch = create_batch({{"timeout", "30"}});
  const auto push = [&](const Options& options) {
    REQUIRE(minsalt_push_job(batch.get(), options.get()) == MINSALT_OK);
  };
  push(make_options(kEasyJob));
  push(make_options(kEasyJob, {{"hash", "md6"}}));
  push(make_options({{"template", "no placeholder"}, {"zero-bits", "1"}}));
  push(make_options(kEasyJob, {{"threads", "1"}}));
  push(make_options({{"resource", "a@b"}, {"bits", "4"}}, {}, "hashcash"));

  Result result;
  const auto pop = [&] { return minsalt_pop_result(batch.get(), -1, std::out_ptr(result)); };
  REQUIRE(pop() == MINSALT_OK);
  CHECK(get_salts(result) == std::vector{kEasySalt});
  CHECK(is_rejected(pop(), "md6"));
  CHECK(is_rejected(pop(), "{salt}"));
  CHECK(is_rejected(pop(), "--threads"));
  REQUIRE(pop() == MINSALT_OK);
  CHECK(get_field(result, "stamp").starts_with("1:4:"));
  CHECK(pop() == MINSALT_END);

  Batch other;
  CHECK(is_rejected(minsalt_create_batch(make_options(kEasyJob).get(), std::out_ptr(other)),
                    "--template"));
}

TEST_CASE("a full batch refuses a job without blocking, and a cancelled one ends") {
  Batch batch;
  REQUIRE(minsalt_create_batch(nullptr, std::out_ptr(batch)) == MINSALT_OK);
  const Options options = make_options(kEndlessJob);
  minsalt_code code = MINSALT_OK;
  while (code == MINSALT_OK) code = minsalt_push_job(batch.get(), options.get());
  CHECK(code == MINSALT_PENDING);
  Result result;
  CHECK(minsalt_pop_result(batch.get(), 0.01, std::out_ptr(result)) == MINSALT_PENDING);
  const std::jthread canceller([&] { CHECK(minsalt_cancel_batch(batch.get()) == MINSALT_OK); });
  CHECK(minsalt_pop_result(batch.get(), -1, std::out_ptr(result)) == MINSALT_END);
}
