// The URL list of `minsalt fetch`, and the file names that it leads to.
#include <doctest/doctest.h>

#include <filesystem>
#include <minsalt/http.hpp>
#include <ranges>

#include "batch_jobs/scratch_folder.hpp"
#include "fetch/file_name.hpp"
#include "fetch/url_list.hpp"
#include "fuzz/mutation.hpp"

namespace minsalt::test {
namespace {

void require_inside_directory(const std::string& name) {
  const std::filesystem::path path(name);
  REQUIRE(is_one_plain_line(name));
  REQUIRE((path.is_relative() && !std::ranges::contains(path, "..")));
  REQUIRE_FALSE(name.starts_with(cli::kReservedNamePrefix));
}

TEST_CASE("a URL list yields numbered URLs without line ends") {
  const ScratchFolder directory;
  fuzz(
      500,
      {"\xEF\xBB\xBFhttp://a/b\r\n\r\n# note\r\n https://c/d\tname.txt", "http://a\rhttp://b\n",
       std::string("h\0t\0t\0p\0", 8)},
      [&](std::string_view text) {
        directory.write("list", std::string(text));
        cli::UrlList list(directory / "list");
        std::vector<cli::UrlListEntry> entries;
        while (!list.ended()) {
          if (auto entry = list.next()) entries.push_back(std::move(*entry));
        }
        return entries;
      },
      [](const std::string&, const std::vector<cli::UrlListEntry>& entries) {
        for (const auto& [index, entry] : std::views::enumerate(entries)) {
          REQUIRE(std::cmp_equal(entry.number, index + 1));
          REQUIRE((entry.url + entry.file_name).find_first_of("\r\n") == std::string::npos);
        }
      });
}

TEST_CASE("a URL's file name stays inside the output directory") {
  fuzz(
      10'000,
      {"http://u:p@a.b:81/c/%2e%2E/d%2F.tar.gz?x=1#y", "https://[::1]/../é/", "http://é.org"},
      [](std::string_view url) {
        const std::string origin = http::origin_of(std::string(url));
        if (origin.empty()) throw std::invalid_argument("invalid URL");
        return cli::make_mirror_name(origin, url);
      },
      [](const std::string& url, const std::string& name) {
        require_inside_directory(name);
        require_inside_directory(cli::make_flat_name(1, url));
      });
}

TEST_CASE("a listed file name stays inside the output directory") {
  fuzz(10'000, {"a/./b.txt", "./x.minsalt-fetch", "a..b//c"}, cli::normalize_file_name,
       [](const std::string&, const std::string& name) { require_inside_directory(name); });
}

}  // namespace
}  // namespace minsalt::test
