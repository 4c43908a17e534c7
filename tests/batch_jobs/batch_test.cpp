#include "minsalt/batch.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <ranges>
#include <set>
#include <stdexcept>
#include <thread>

#include "batch_jobs/scratch_folder.hpp"
#include "minsalt/result_json.hpp"

namespace minsalt::test {
namespace {

using doctest::Contains;

BatchRow easy_row(std::int64_t number) {
  return {Job{.message = std::to_string(number) + ":{salt}", .zero_bits = 4}, number};
}

BatchRow endless_row() { return {Job{.message = "{salt}", .zero_bits = 200}}; }

std::vector<BatchRow> easy_rows(std::int64_t count) {
  std::vector<BatchRow> rows;
  rows.reserve(static_cast<std::size_t>(count));
  for (std::int64_t i = 0; i < count; ++i) rows.push_back(easy_row(i));
  return rows;
}

struct Outcome {
  std::vector<BatchResult> results;
  BatchSummary summary;
};

Outcome run_batch(const std::vector<BatchRow>& rows, BatchOptions options = {}) {
  Outcome outcome;
  options.on_results = [&](auto results) { outcome.results.append_range(results); };
  Batch batch(std::move(options));
  for (const BatchRow& row : rows) batch.push(row);
  outcome.summary = batch.finish();
  return outcome;
}

TEST_CASE("fingerprints can be turned off, except with an output file") {
  const Outcome expected = run_batch(easy_rows(1));
  const Outcome outcome = run_batch(easy_rows(1), {.computes_fingerprints = false});
  CHECK(outcome.results.at(0).job.empty());
  CHECK(outcome.results.at(0).search->hits == expected.results.at(0).search->hits);
  const ScratchFolder directory;
  const Outcome stored =
      run_batch(easy_rows(1), {.output = directory / "results", .computes_fingerprints = false});
  CHECK(stored.results.at(0).job == expected.results.at(0).job);
}

TEST_CASE("in completion order every row has one result, and a hard row follows the easy ones") {
  // More rows than the window holds, so the hard row must leave it.
  constexpr std::int64_t kRowCount = 5000;
  for (const unsigned threads : {1U, 2U}) {
    std::atomic<std::int64_t> result_count = 0;
    std::vector<BatchRow> rows = easy_rows(kRowCount);
    rows[0].job->filter_pass_rate = 1e-12;
    rows[0].job->filter = [&](const Hit&) { return result_count == kRowCount - 1; };
    std::vector<RowId> ids;
    BatchOptions options{.threads = threads, .order = ResultOrder::completion};
    options.on_results = [&](std::span<const BatchResult> results) {
      for (const BatchResult& result : results) ids.push_back(result.id);
      result_count += std::ssize(results);
    };
    Batch batch(options);
    for (const BatchRow& row : rows) batch.push(row);
    batch.wait();
    CHECK(result_count == kRowCount);
    CHECK(batch.finish().found == kRowCount);
    CHECK(ids.back() == rows[0].id);
    CHECK(std::set(ids.begin(), ids.end()).size() == kRowCount);
  }
}

TEST_CASE("results come in the rows' order, and are those of single searches") {
  std::vector<BatchRow> rows = easy_rows(500);
  // These outlast their trial, so rows are put aside and taken up again.
  for (const std::size_t hard : {3U, 4U, 200U}) {
    rows[hard].job->zero_bits = 0;
    rows[hard].job->count = 30;
    rows[hard].job->filter = [](const Hit& hit) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      return hit.salt % 8 == 0;
    };
  }
  rows[5].job = Job{.message = "{salt}", .to = 9999, .best = true};
  rows[6].job = Job{.message = "{salt}", .zero_bits = 99, .to = 99};
  for (const unsigned threads : {1U, 2U}) {
    const Outcome outcome = run_batch(rows, {.threads = threads});
    REQUIRE(outcome.results.size() == rows.size());
    for (std::size_t i = 0; i < rows.size(); i += i < 10 ? 1 : 10) {
      const SearchResult expected = search(*rows[i].job);
      CHECK(outcome.results[i].id == rows[i].id);
      CHECK(outcome.results[i].search->hits == expected.hits);
      CHECK(outcome.results[i].search->next == expected.next);
    }
    CHECK(outcome.summary.found == 499);
    CHECK(outcome.summary.exhausted == 1);
    CHECK(outcome.summary.complete);
  }
}

// Has a hit only once two threads have called it, for one row or for two.
class TwoThreads {
 public:
  BatchRow row(std::optional<std::uint64_t> to) {
    return {Job{.message = "{salt}", .to = to, .filter = [this](const Hit&) {
                  const std::scoped_lock lock(mutex_);
                  seen_.insert(std::this_thread::get_id());
                  return seen_.size() > 1;
                }}};
  }

 private:
  std::mutex mutex_;
  std::set<std::thread::id> seen_;
};

TEST_CASE("a hard row gets a second thread" * doctest::skip(usable_cores() < 2)) {
  TwoThreads two;
  std::vector<BatchRow> rows = easy_rows(50);
  rows[10] = two.row(std::nullopt);
  CHECK(run_batch(rows, {.threads = 2, .row_timeout = std::chrono::seconds(60)}).summary.found ==
        50);
}

TEST_CASE("rows of one salt each run side by side" * doctest::skip(usable_cores() < 2)) {
  TwoThreads two;
  std::atomic<bool> found = false;
  Batch batch({.threads = 2, .on_results = [&](std::span<const BatchResult> results) {
                 for (const BatchResult& result : results) {
                   if (result.search->status == Status::found) found = true;
                 }
               }});
  for (int i = 0; i < 1'000'000 && !found; ++i) batch.push(two.row(0));
  CHECK(batch.finish().found > 0);
}

TEST_CASE("a result is delivered before the next row is pushed") {
  std::size_t delivered = 0;
  Batch batch({.on_results = [&](auto results) { delivered += results.size(); }});
  for (std::size_t i = 1; i <= 20; ++i) {
    batch.push(easy_row(1));
    batch.wait();
    CHECK(delivered == i);
  }
}

TEST_CASE("a bad or timed-out row does not stop the others") {
  const Outcome outcome = run_batch({{std::unexpected("no \"good\""), "a\n\xFF", 7},
                                     {Job{.message = "no salt"}},
                                     {Job{.message = "{salt}"}},
                                     endless_row(),
                                     easy_row(1)},
                                    {.row_timeout = std::chrono::milliseconds(300)});
  const BatchResult& first = outcome.results.at(0);
  CHECK(to_json(first) == "{\"id\":\"a\\n\uFFFD\",\"job\":\"" + first.job +
                              R"(","status":"error","error":"line 7: no \"good\"","line":7})");
  CHECK(outcome.results.at(1).search.error().starts_with("invalid template"));
  CHECK(outcome.results.at(2).search.error().contains("missing condition"));
  CHECK(outcome.results.at(3).search->status == Status::stopped);
  CHECK(outcome.results.at(4).search->status == Status::found);
  CHECK(outcome.summary.bad == 3);
  CHECK(outcome.summary.stopped == 1);
}

TEST_CASE("a stop request ends a full window, and unfinished rows are not delivered") {
  std::stop_source stop;
  std::size_t delivered = 0;
  Batch batch({.stop = stop.get_token(), .on_results = [&](auto results) {
                 delivered += results.size();
                 stop.request_stop();
               }});
  batch.push(easy_row(0));
  while (!batch.halted()) batch.push(endless_row());
  CHECK_FALSE(batch.finish().complete);
  CHECK(delivered == 1);
}

TEST_CASE("an exception from a filter or from the receiver reaches finish") {
  std::vector<BatchRow> rows = easy_rows(100);
  Batch failing({.on_results = [](auto) { throw std::runtime_error("receiver"); }});
  for (const BatchRow& row : rows) failing.push(row);
  CHECK_THROWS_WITH(failing.finish(), "receiver");

  rows[50].job->filter = [](const Hit&) -> bool { throw std::runtime_error("filter"); };
  CHECK_THROWS_WITH(run_batch(rows), "filter");
  rows[50].job->filter = [](const Hit&) -> bool { throw std::invalid_argument("filter"); };
  for (const unsigned threads : {1U, 2U}) {
    CHECK_THROWS_WITH_AS(run_batch(rows, {.threads = threads}), "filter", std::invalid_argument);
  }
  const auto throw_on_progress = [](const BatchProgress&) {
    throw std::invalid_argument("progress");
  };
  CHECK_THROWS_WITH(run_batch({endless_row()}, {.on_progress = throw_on_progress}), "progress");
  CHECK_THROWS_AS(Batch({.backend = "none"}), std::invalid_argument);
}

TEST_CASE("progress has the finished rows and the search of the current row") {
  std::stop_source stop;
  BatchOptions options{.stop = stop.get_token(), .progress_interval = {}};
  options.on_progress = [&](const BatchProgress& progress) {
    const RowProgress* row = progress.current_row;
    if (row == nullptr || progress.row_count != 3) return;
    CHECK(row->index == 3);
    CHECK(row->id == RowId("endless"));
    CHECK(row->line == 9);
    CHECK(row->job.probability() < 1e-60);
    CHECK(row->search.tried > 0);
    stop.request_stop();
  };
  std::vector<BatchRow> rows = easy_rows(3);
  rows.push_back({endless_row().job, "endless", 9});
  CHECK(run_batch(rows, options).summary.rows() == 3);
  CHECK(stop.stop_requested());
}

TEST_CASE("JSON lines are written in bounded pieces, and only a long line is split") {
  std::vector<BatchRow> rows = easy_rows(600);
  rows[300].job->count = 3000;
  const std::vector<BatchResult> results = run_batch(rows).results;
  std::string expected;
  for (const BatchResult& result : results) {
    const auto get_hit_fields = [&](const Hit& hit) {
      return get_salt_fields(*result.valid_job, hit);
    };
    expected += R"({"id":)" + std::to_string(std::get<std::int64_t>(result.id)) + ',' +
                to_json(*result.search, {{"job", result.job}}, get_hit_fields).substr(1) + '\n';
  }
  std::string text;
  CHECK(write_json_lines(results, [&](std::string_view piece) {
    CHECK(piece.size() < 140'000);
    text += piece;
    CHECK((text.ends_with('\n') || std::ranges::count(text, '\n') == 300));
    return true;
  }));
  CHECK(text == expected);
  int call_count = 0;
  CHECK_FALSE(write_json_lines(results, [&](std::string_view) { return ++call_count == 0; }));
  CHECK(call_count == 1);
}

TEST_CASE("a bad row's fingerprint does not depend on its error message") {
  const Outcome outcome = run_batch({{std::unexpected("one")}, {std::unexpected("another")}});
  CHECK(outcome.results.at(0).job == outcome.results.at(1).job);
}

class OutputFixture {
 protected:
  Outcome run_rows(const std::vector<BatchRow>& rows) { return run_batch(rows, options); }

  std::vector<std::string> read_lines() const {
    auto lines = directory.read("out") | std::views::split('\n') |
                 std::ranges::to<std::vector<std::string>>();
    std::erase(lines, "");
    return lines;
  }

  void check_refusal(const std::vector<BatchRow>& rows, const char* cause) {
    const std::string before = directory.read("out");
    CHECK_THROWS_WITH_AS(run_rows(rows), Contains(cause), std::invalid_argument);
    CHECK(directory.read("out") == before);
  }

  ScratchFolder directory;
  std::vector<std::string> warnings;
  BatchOptions options{.threads = 1, .output = directory / "out", .on_warning = [this](auto text) {
                         warnings.emplace_back(text);
                       }};
};

TEST_CASE_FIXTURE(OutputFixture, "an output file that is cut at any byte is completed") {
  std::vector<BatchRow> rows = easy_rows(3);
  rows[0].id = "a\\\"";
  rows[1] = {std::unexpected("bad")};
  run_rows(rows);
  const std::string complete = directory.read("out");
  const std::vector<std::string> expected = read_lines();
  for (std::size_t size = 0; size <= complete.size(); size += size < 50 ? 1 : 7) {
    CAPTURE(size);
    directory.write("out", complete.substr(0, size));
    const Outcome outcome = run_rows(rows);
    const std::vector<std::string> lines = read_lines();
    REQUIRE(lines.size() == 3);
    CHECK(lines[0] == (size >= expected[0].size() ? expected[0] : to_json(outcome.results.at(0))));
    CHECK(lines[1] == expected[1]);
    CHECK(lines[2].starts_with(expected[2].substr(0, expected[2].find("hashes"))));
    CHECK(outcome.summary.found == 2);
    CHECK(outcome.summary.bad == 1);
  }
  directory.write("out", expected[0]);
  CHECK(run_rows(rows).results.size() == 2);
  CHECK(read_lines().at(0) == expected[0]);
}

TEST_CASE_FIXTURE(OutputFixture, "results are kept when rows are corrected, inserted or moved") {
  std::vector<BatchRow> rows = easy_rows(5);
  SUBCASE("with ids") {}
  SUBCASE("without ids") {
    for (BatchRow& row : rows) row.id = {};
  }
  rows[1].job->message = "no salt";
  run_rows(rows);
  const std::vector<std::string> old = read_lines();
  rows[1].job = easy_row(1).job;
  std::swap(rows[2], rows[4]);
  rows.insert(rows.begin(), easy_row(9));

  const Outcome outcome = run_rows(rows);
  REQUIRE(outcome.results.size() == 2);
  CHECK(read_lines() == std::vector{to_json(outcome.results[0]), old[0],
                                    to_json(outcome.results[1]), old[4], old[3], old[2]});
  CHECK(outcome.summary.found == 6);
  CHECK(run_rows(rows).results.empty());
  CHECK(warnings.empty());
  CHECK(directory.file_count() == 1);
}

TEST_CASE_FIXTURE(OutputFixture, "a run that ends early keeps both its results and the stored") {
  const std::vector<BatchRow> rows = easy_rows(4);
  run_rows({rows[1], rows[3]});
  const std::vector<std::string> old = read_lines();
  std::stop_source stop;
  BatchOptions interrupted = options;
  interrupted.stop = stop.get_token();
  {
    Batch batch(interrupted);
    batch.push(rows[0]);
    batch.wait();
    SUBCASE("without finish, as after a kill") {}
    SUBCASE("after a stop request") {
      batch.push(rows[1]);
      stop.request_stop();
      CHECK_FALSE(batch.finish().complete);
      CHECK(read_lines().at(1) == old[0]);
    }
  }
  const Outcome outcome = run_rows(rows);
  REQUIRE(outcome.results.size() == 1);
  const std::vector<std::string> lines = read_lines();
  CHECK(lines == std::vector{lines.at(0), old[0], to_json(outcome.results[0]), old[1]});
  CHECK(lines[0].starts_with(R"({"id":0,)"));
}

TEST_CASE_FIXTURE(OutputFixture, "a stopped row continues from its stored position and hits") {
  std::uint64_t min_salt = kLastSalt;
  const Job job{.message = "{salt}",
                .count = 2,
                .filter =
                    [&](const Hit& hit) {
                      if (hit.salt != 10) min_salt = std::min(min_salt, hit.salt);
                      return hit.salt == 10 || hit.salt == 900;
                    },
                .filter_name = "two"};
  options.row_timeout = std::chrono::seconds(0);
  BatchResult stored = run_rows({{job}}).results.at(0);
  REQUIRE(stored.search->status == Status::stopped);
  stored.search->next = 500;
  std::uint64_t expected_min_salt = 0;
  SUBCASE("a consistent line") {
    stored.search->hits = {ValidJob(job).hash(10)};
    expected_min_salt = 500;
  }
  SUBCASE("a line with a false hit restarts the row") {
    stored.search->hits = {ValidJob(job).hash(11)};
  }
  directory.write("out", to_json(stored) + '\n');

  options.row_timeout.reset();
  const BatchResult result = run_rows({{job}}).results.at(0);
  CHECK(min_salt == expected_min_salt);
  CHECK(result.search->hits == search(job, {.threads = 1}).hits);
  CHECK(read_lines() == std::vector{to_json(result)});
  CHECK(warnings.empty());
}

TEST_CASE_FIXTURE(OutputFixture, "a stopped result is kept until its own job has a newer one") {
  BatchRow row{endless_row().job, "a", 2};
  options.row_timeout = std::chrono::seconds(0);
  run_rows({row});
  const std::string stopped = read_lines().at(0);
  options.row_timeout.reset();
  const auto check_kept = [&](const std::vector<BatchRow>& rows, const char* cause) {
    CHECK_THROWS_WITH_AS(run_rows(rows), Contains(cause), std::invalid_argument);
    REQUIRE(read_lines().size() == rows.size() + 1);
    CHECK(read_lines().back() == stopped);
  };
  check_kept({}, "its last 1 line");
  check_kept({{std::unexpected("mistyped"), "a", 2}}, "line 2: mistyped");
  check_kept({{Job{.message = "{salt}"}, "a", 2}}, "missing condition");
  options.row_timeout = std::chrono::seconds(0);
  CHECK(run_rows({row}).summary.stopped == 1);
  CHECK(read_lines().size() == 1);
}

TEST_CASE_FIXTURE(OutputFixture, "a row that changed after a timeout gets its answer") {
  options.row_timeout = std::chrono::seconds(0);
  run_rows({{endless_row().job, "a"}});
  const std::string stopped = read_lines().at(0);
  options.row_timeout.reset();
  const BatchRow corrected{Job{.message = "hello{salt}", .zero_bits = 8}, "a"};
  CHECK_THROWS_WITH_AS(run_rows({corrected}), Contains("delete those lines"),
                       std::invalid_argument);
  CHECK(read_lines().at(0).contains(R"("status":"found","hits":[{"salt":"227")"));
  CHECK(read_lines().at(1) == stopped);
  directory.write("out", read_lines().at(0) + '\n');
  CHECK(run_rows({corrected}).summary.found == 1);
}

TEST_CASE_FIXTURE(OutputFixture, "finished results with no row are kept at the end") {
  run_rows(easy_rows(3));
  const std::vector<std::string> old = read_lines();
  CHECK_THROWS_WITH_AS(run_rows({easy_row(1), easy_row(2)}), Contains("its last 1 line"),
                       std::invalid_argument);
  CHECK(read_lines() == std::vector{old[1], old[2], old[0]});
}

TEST_CASE_FIXTURE(OutputFixture, "a result line of any length is restored") {
  const Job job{.message = "{salt}", .width = kMaxWidth, .zero_bits = 0, .count = 100};
  run_rows({{job}});
  CHECK(read_lines().at(0).size() > 300 * kMaxWidth);
  const Outcome outcome = run_rows({{job}});
  CHECK(outcome.results.empty());
  CHECK(outcome.summary.found == 1);
}

TEST_CASE_FIXTURE(OutputFixture, "an output file is unchanged if it is not this input's") {
  run_rows(easy_rows(3));
  std::vector<BatchRow> rows = easy_rows(4);
  rows[2].job->zero_bits = 5;
  check_refusal(rows, "the result with id 2 belongs to another job");
  rows[2].job->zero_bits.reset();
  check_refusal(rows, "missing condition");
  check_refusal(easy_rows(2), "no row in the input");
  rows = easy_rows(4);
  rows[3].job->filter = [](const Hit&) { return true; };
  check_refusal(rows, "filter_name");
  {
    const Batch holder(options);
    check_refusal(easy_rows(3), "in use");
  }
  const std::string complete = directory.read("out");
  directory.write("out", std::string(complete).replace(100, 8, 8, '\0'));
  check_refusal(easy_rows(3), "line 1 is corrupt");
  directory.write("out", complete + "my notes\n");
  check_refusal({easy_row(9)}, "line 4 was not written by minsalt batch");
  for (const char* text : {"my notes", R"({"id":7,"template":"{salt}"})", R"({"id":"a"})", "\n"}) {
    directory.write("out", text);
    check_refusal(easy_rows(3), "line 1 was not written by minsalt batch");
    check_refusal({}, "line 1 was not written by minsalt batch");
  }
}

TEST_CASE_FIXTURE(OutputFixture, "a failed checkpoint save does not lose a row's answer") {
  Job job{.message = "{salt}",
          .count = 2,
          .filter = [](const Hit& hit) { return hit.salt == 10 || hit.salt == 5000; },
          .filter_name = "two"};
  const std::string checkpoint_name = "out." + run_batch({{job}}).results.at(0).job + ".checkpoint";
  directory.write(checkpoint_name, "");
  const auto block_saves = [&] {
    std::filesystem::create_directory(directory / ('.' + checkpoint_name + ".minsalt-new"));
  };
  SUBCASE("the first save") { block_saves(); }
  SUBCASE("the last save") {
    options.progress_interval = {};
    options.on_progress = [&](const BatchProgress&) { block_saves(); };
  }
  CHECK(run_rows({{job}}).results.at(0).search->hits == search(job).hits);
  CHECK(read_lines().size() == 1);
  REQUIRE(warnings.size() == 1);
  CHECK(warnings[0].contains("cannot"));
}

TEST_CASE("a long row goes on from its checkpoint also on another line, and then removes it") {
  const ScratchFolder folder;
  std::stop_source stop;
  int visits = 0;
  const auto filter = [&](const Hit& hit) {
    if (hit.salt == 1000 && ++visits == 1) stop.request_stop();
    return hit.salt == 10 || hit.salt == 100'000;
  };
  std::vector<BatchRow> rows{
      {Job{.message = "{salt}", .count = 2, .filter = filter, .filter_name = "two"}}};
  BatchOptions options{.threads = 1, .stop = stop.get_token(), .output = folder / "out"};
  CHECK(run_batch(rows, options).results.empty());
  CHECK(folder.file_count() == 2);

  options.stop = {};
  ++rows[0].line;
  const SearchResult result = *run_batch(rows, options).results.at(0).search;
  CHECK(result.hits.at(0).salt == 10);
  CHECK(result.hits.at(1).salt == 100'000);
  CHECK(visits == 1);
  CHECK(folder.file_count() == 1);
}

}  // namespace
}  // namespace minsalt::test
