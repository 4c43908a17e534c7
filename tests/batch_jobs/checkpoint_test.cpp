#include "minsalt/checkpoint.hpp"

#include <doctest/doctest.h>

#include <random>
#include <stdexcept>

#include "batch_jobs/scratch_folder.hpp"
#include "minsalt/backends.hpp"

namespace minsalt::test {
namespace {

using doctest::Contains;

// Options that stop a search as soon as it has made some progress.
RunOptions stop_soon(unsigned threads = 1) {
  std::stop_source source;
  return {.threads = threads,
          .stop = source.get_token(),
          .on_progress = [source](const Progress&) mutable { source.request_stop(); },
          .progress_interval = {}};
}

TEST_CASE("a search that is stopped again and again gives the answer of one that is not") {
  const std::vector<Job> jobs{
      {.message = "a{salt}", .zero_bits = 5, .count = 40},
      {.message = "b{salt}", .from = 100, .to = 1500, .best = true},
      {.message = "c{salt}", .digest_bytes = 1, .to = 1500, .best = true},
      {.message = "d{salt}", .zero_bits = 7, .to = 1500, .count = 1000},
      {.message = "e{salt}", .zero_bits = 6, .from = kLastSalt - 1500, .count = 1000},
      {.message = "f{salt}", .zero_bits = 60, .to = 1500, .best = true}};
  for (const Job& job : jobs) {
    CAPTURE(job.message);
    const ScratchFolder folder;
    const SearchResult expected = search(job, {.strategy = Strategy::sequential});
    SearchResult result{Status::stopped};
    std::vector<Hit> told;
    unsigned runs = 0;
    for (; result.status == Status::stopped; ++runs) {
      RunOptions options = stop_soon(1 + runs % 2);
      options.backend = runs % 3 == 0 ? backends().back() : "";
      told.clear();
      options.on_hits = [&](std::span<const Hit> hits) { told.append_range(hits); };
      result = search_with_checkpoint(job, {folder / "saved"}, options);
    }
    CHECK(runs > 2);
    CHECK(result.status == expected.status);
    CHECK(result.hits == expected.hits);
    CHECK(result.next == expected.next);
    CHECK(told == expected.hits);

    const SearchResult again = search_with_checkpoint(job, {folder / "saved"});
    CHECK(again.status == expected.status);
    CHECK(again.hits == expected.hits);
    CHECK(again.next == expected.next);
    CHECK(again.hashes == 0);
    CHECK(folder.file_count() == 1);
  }
}

TEST_CASE("while a search runs, its checkpoint moves on, is whole, and is locked") {
  const ScratchFolder folder;
  const Job job{.message = "{salt}", .zero_bits = 10, .count = kMaxCount};
  Checkpoint seen;
  struct Crash {};
  const auto watch = [&](const Progress&) {
    seen = parse_checkpoint(folder.read("saved"));
    CHECK_THROWS_WITH(search_with_checkpoint(job, {folder / "saved"}), Contains("in use"));
    if (!seen.salts.empty()) throw Crash{};
  };
  CHECK_THROWS_AS(search_with_checkpoint(job, {folder / "saved", {}},
                                         {.on_progress = watch, .progress_interval = {}}),
                  Crash);
  Job below = job;
  below.to = *seen.next - 1;
  std::vector<std::uint64_t> salts;
  for (const Hit& hit : search(below).hits) salts.push_back(hit.salt);
  CHECK(seen.salts == salts);
}

TEST_CASE("a checkpoint belongs to its job, however that is spelt") {
  const ScratchFolder folder;
  const CheckpointOptions file{folder / "saved"};
  const Job job{.message = "a{salt}", .zero_bits = 8};
  const SearchResult first = search_with_checkpoint(job, file);
  const std::string bytes = folder.read("saved");

  const Job respelt{.message = "61{salt}", .hex = true, .width = 1, .prefix = "0x00"};
  CHECK(search_with_checkpoint(respelt, file).hits == first.hits);

  const std::vector<void (*)(Job&)> changes{[](Job& j) { j.message = "{salt}a"; },
                                            [](Job& j) { j.hash = Hash::sha256d; },
                                            [](Job& j) { j.stages = {{Hash::md5}}; },
                                            [](Job& j) { j.encoding = Encoding::hex; },
                                            [](Job& j) { j.width = 5; },
                                            [](Job& j) { j.zero_bits = 9; },
                                            [](Job& j) { j.below = "00" + std::string(62, 'e'); },
                                            [](Job& j) { j.digest_order = DigestOrder::little; },
                                            [](Job& j) { j.digest_bytes = 20; },
                                            [](Job& j) { j.from = 1; },
                                            [](Job& j) { j.to = 1'000'000; },
                                            [](Job& j) { j.count = 2; },
                                            [](Job& j) { j.best = true; }};
  for (const auto change : changes) {
    Job other = job;
    change(other);
    CHECK_THROWS_WITH_AS(search_with_checkpoint(other, file, stop_soon()), Contains("another job"),
                         std::invalid_argument);
  }
  CHECK(folder.read("saved") == bytes);
}

TEST_CASE("a filter is told apart by its name, and needs one") {
  const ScratchFolder folder;
  const CheckpointOptions file{folder / "saved"};
  Job job{.message = "{salt}", .filter = [](const Hit& hit) { return hit.salt == 7; }};
  CHECK_THROWS_WITH(search_with_checkpoint(job, file), Contains("filter_name"));
  CHECK(folder.file_count() == 0);
  job.filter_name = "seven";
  CHECK(search_with_checkpoint(job, file).next == 8);
  job.filter_name = "eight";
  CHECK_THROWS_WITH(search_with_checkpoint(job, file), Contains("another job"));
}

TEST_CASE("the user's own predicate or score resumes from a checkpoint, and needs a name") {
  const auto get_score = [](std::uint64_t n) { return n * 7919 % 1013; };
  const auto is_low = [&](std::uint64_t n) { return get_score(n) < 40; };
  for (FindJob job : {FindJob{.range = {1, 3000}, .count = 50, .scanner = scan_with(is_low)},
                      FindJob{.range = {1, 3000}, .scorer = score_with(get_score)}}) {
    const ScratchFolder directory;
    const CheckpointOptions file{directory / "saved"};
    CHECK_THROWS_WITH(find_with_checkpoint(job, file), Contains("name is empty"));
    job.name = "first";
    FindJob interrupted = job;
    const auto throw_at_600 = [](const auto& function) {
      return [function](Range part) {
        if (part.to >= 600) throw std::runtime_error("interrupted");
        return function(part);
      };
    };
    if (job.scanner) interrupted.scanner = throw_at_600(job.scanner);
    if (job.scorer) interrupted.scorer = throw_at_600(job.scorer);
    CHECK_THROWS_WITH(find_with_checkpoint(interrupted, file, {.grain = 100}), "interrupted");
    const std::uint64_t saved_next = parse_checkpoint(directory.read("saved")).next.value();
    CHECK(saved_next > 500);

    const FindResult expected = find(job, {.threads = 1});
    const FindResult resumed = find_with_checkpoint(job, file, {.threads = 1});
    CHECK(resumed.values == expected.values);
    CHECK(resumed.tried == expected.tried - (saved_next - 1));
    job.name = "second";
    CHECK_THROWS_WITH(find_with_checkpoint(job, file), Contains("another job"));
  }
}

TEST_CASE("a failed save throws an error that holds the answer") {
  const ScratchFolder directory;
  std::filesystem::create_directory(directory / "removed");
  const auto filter = [&](const Hit&) {
    std::filesystem::remove_all(directory / "removed");
    return true;
  };
  std::vector<Hit> hits;
  try {
    search_with_checkpoint(
        {.message = "hello{salt}", .zero_bits = 8, .filter = filter, .filter_name = "any"},
        {directory / "removed" / "saved"}, {.threads = 1});
  } catch (const RunError<SearchResult>& error) {
    CHECK(error.code() == std::errc::no_such_file_or_directory);
    CHECK(error.get_result().status == Status::found);
    hits = error.get_result().hits;
  }
  REQUIRE(hits.size() == 1);
  CHECK(hits[0].salt == 227);
}

TEST_CASE("any change to a checkpoint's bytes is refused") {
  const Checkpoint checkpoint{"abc", 1000, {0, 5, 999}};
  const std::string text = to_text(checkpoint);
  CHECK(parse_checkpoint(text) == checkpoint);
  std::mt19937 random(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::string flipped = text;
    flipped[i] = static_cast<char>(flipped[i] ^ (1 << random() % 8));
    CHECK_THROWS_AS(parse_checkpoint(flipped), std::invalid_argument);
    CHECK_THROWS_AS(parse_checkpoint(text.substr(0, i)), std::invalid_argument);
  }
  CHECK_THROWS_AS(parse_checkpoint(text + '\n'), std::invalid_argument);
  CHECK_THROWS_WITH(parse_checkpoint("minsalt checkpoint 2\n"), Contains("version"));
}

TEST_CASE("a checkpoint with a right checksum and wrong contents is refused") {
  const ScratchFolder folder;
  const Job job{.message = "{salt}", .zero_bits = 8, .from = 10, .to = 5000};
  const std::uint64_t hit = search_with_checkpoint(job, {folder / "saved"}).hits.at(0).salt;
  const std::string name = parse_checkpoint(folder.read("saved")).job;
  for (const Checkpoint& wrong : std::vector<Checkpoint>{{name, hit, {hit - 1}},
                                                         {name, hit, {hit}},
                                                         {name, 5002, {}},
                                                         {name, 0, {}},
                                                         {name, 9, {}},
                                                         {name, std::nullopt, {}}}) {
    folder.write("saved", to_text(wrong));
    CHECK_THROWS_WITH(search_with_checkpoint(job, {folder / "saved"}), Contains("corrupt"));
    CHECK(folder.read("saved") == to_text(wrong));
  }
}

TEST_CASE("a save keeps a link to the checkpoint, and the file's mode") {
  namespace fs = std::filesystem;
  const ScratchFolder folder;
  folder.write("real", "");
  fs::permissions(folder / "real", fs::perms(0640));
  fs::create_symlink("real", folder / "link");
  search_with_checkpoint({.message = "{salt}", .zero_bits = 0}, {folder / "link"});
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(parse_checkpoint(folder.read("real")).next == 1);
  CHECK(fs::status(folder / "real").permissions() == fs::perms(0640));
}

}  // namespace
}  // namespace minsalt::test
