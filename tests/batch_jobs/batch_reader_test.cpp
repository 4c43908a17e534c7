#include "minsalt/batch_reader.hpp"

#include <doctest/doctest.h>

#include <random>
#include <stdexcept>

namespace minsalt::test {
namespace {

using doctest::Contains;

std::vector<BatchRow> read_rows(std::string_view bytes, std::size_t step = SIZE_MAX,
                                const Job& defaults = {}) {
  std::vector<BatchRow> rows;
  BatchReader reader([&](BatchRow row) { rows.push_back(std::move(row)); }, defaults);
  for (; !bytes.empty(); bytes.remove_prefix(std::min(step, bytes.size()))) {
    reader.feed(bytes.substr(0, step));
  }
  reader.finish();
  return rows;
}

// Each row as id|template|zero-bits, or id|LINE: error.
std::string summary(const std::vector<BatchRow>& rows) {
  std::string text;
  for (const BatchRow& row : rows) {
    if (const auto* id = std::get_if<std::string>(&row.id)) text += *id;
    text += '|';
    text += row.job ? row.job->message + '|' + std::to_string(row.job->zero_bits.value_or(0))
                    : std::to_string(row.line) + ": " + row.job.error();
    text += '\n';
  }
  return text;
}

doctest::String summary_of(std::string_view bytes) { return summary(read_rows(bytes)).c_str(); }

TEST_CASE("a file as people save it gives the clean file's rows, cut anywhere") {
  for (const std::string_view file : {
           "id,template,zero-bits\na, x{salt} ,8\nb,\"y,\"\"{salt}\",9\n",
           "\xEF\xBB\xBFid,template,zero-bits\r\na, x{salt} ,8\r\nb,\"y,\"\"{salt}\",9",
           "id,template,zero-bits\ra, x{salt} ,8\rb,\"y,\"\"{salt}\",9\r",
           "sep=;\n\"ID\";\" Template \";Zero Bits;;\na; x{salt} ; 8 "
           ";;\n;;;;\nb;\"y,\"\"{salt}\";9.0\n",
           "Jobs, by hash, for Monday\n\t\t\n\nzero_bits\ttemplate\tid\n8\t x{salt} \ta\n \n"
           "9\t\"y,\"\"{salt}\"\tb\n",
           "\xEF\xBB\xBF\n{\"id\":\"a\",\"template\":\" x{salt} \",\"zero-bits\":8}\r\n\r\n"
           " {\"Zero_Bits\":\"9\",\"template\":\"y,\\\"{salt}\",\"hash\":null,\"id\":\"b\"}",
       }) {
    CAPTURE(file);
    for (const std::size_t step : {1U, 2U, 7U, 1000U}) {
      CHECK(summary(read_rows(file, step)) == "a| x{salt} |8\nb|y,\"{salt}|9\n");
    }
  }
}

TEST_CASE("a space after each separator of the header is not data in the rows") {
  for (const std::string_view file : {
           "id, template, zero-bits\na, hello{salt}, 8\nb, \" y,{salt} \", 9\n",
           "\"id\"; \"template\"; \"zero-bits\"\na;hello{salt};8\nb;   \" y,{salt} \"; 9\n",
           "template, zero-bits, id, \nhello{salt}, 8, a,\n\" y,{salt} \", 9, b\n",
       }) {
    CAPTURE(file);
    CHECK(summary(read_rows(file, 1)) == "a|hello{salt}|8\nb| y,{salt} |9\n");
  }
  CHECK(read_rows("template, alphabet\n{salt}, xyz\n").at(0).job->alphabet == "xyz");
  CHECK(summary_of("id, template\na, x, \"y{salt} \n") == Contains("a|2: column 3"));
  CHECK(summary_of("id, template\na, \"x, \"\"{salt}\"\nb, \"y{salt} \"\n") ==
        "a|x, \"{salt}|0\nb|y{salt} |0\n");
}

TEST_CASE("whitespace that may be padding or data is an error") {
  for (const std::string_view file : {
           "id, template, to\na,  x{salt}, 8\n",
           "id, template, to\na, x{salt},8\n",
           "id, template,to\na, x{salt},8\n",
           "id | template | to\na | x{salt} | 8\n",
           "id,template  ,to\na,x{salt}   ,8\n",
           "id,\ttemplate\na,\tx{salt}\n",
           "id, template\na, x{salt} \n",
           "template, id\nx{salt} , a\n",
           "id, template\na,\u00A0x{salt}\n",
           "id, template\na, x{salt}\u200B\n",
       }) {
    CAPTURE(file);
    CHECK(summary_of(file) == Contains("a|2: template: ambiguous whitespace"));
  }
}

TEST_CASE("an invisible character is named, and quotes keep it") {
  CHECK(summary_of("id, template\na, \u00A0x{salt}\n") == Contains("no-break space (U+00A0)"));
  CHECK(summary_of("id, template\na, \"\u00A0x{salt}\"\n") == "a|\u00A0x{salt}|0\n");
}

TEST_CASE("curly or single quotes around an unquoted template are an error") {
  for (const std::string text : {"“x{salt}”", "„x{salt}“", "‘x{salt}’", "«x{salt}»", "'x{salt}'"}) {
    CAPTURE(text);
    CHECK(summary_of("id, template\na, " + text) == Contains("a|2: template: ambiguous quotes"));
    CHECK(summary_of("id,template\na," + text) == Contains("a|2: template: ambiguous quotes"));
    CHECK(read_rows("id,template\na,\"" + text + '"').at(0).job->message == text);
  }
  CHECK(summary_of("id,template\na,“x”{salt}\n") == "a|“x”{salt}|0\n");
}

TEST_CASE("an alphabet of whitespace is not an empty cell") {
  CHECK(read_rows("template,alphabet\n{salt}, \t\n").at(0).job->alphabet == " \t");
}

TEST_CASE("line ends inside a quoted template are kept, and counted") {
  const auto rows = read_rows("template\r\n\"a\r\n\r\nb\n{salt}\r\"\r\n{salt}\r\n", 1);
  CHECK(summary(rows) == "|a\r\n\r\nb\n{salt}\r|0\n|{salt}|0\n");
  CHECK(rows.at(0).line == 2);
  CHECK(rows.at(1).line == 7);
}

TEST_CASE("a row comes out at its line end, and defaults fill its gaps") {
  std::vector<BatchRow> rows;
  BatchReader reader([&](BatchRow row) { rows.push_back(std::move(row)); },
                     {.message = "d{salt}", .zero_bits = 3});
  reader.feed("id,zero-bits\na,\r");
  CHECK(summary(rows) == "a|d{salt}|3\n");
  reader.feed("\nb,4\n");
  CHECK(summary(rows) == "a|d{salt}|3\nb|d{salt}|4\n");
}

TEST_CASE("a bad CSV row names its line and column, and the next row is read") {
  for (const auto& [row, cause] : std::vector<std::pair<std::string, const char*>>{
           {"a,{salt},1.23E+17", "--from \"1.23E+17\": it has an exponent, so a spreadsheet"},
           {"a,{salt},,1.2E+11", "a|2: invalid --prefix \"1.2E+11\": it has an exponent"},
           {"a,{salt},123456789012345680.0", "a|2: invalid --from "},
           {"a,x,{salt},1,00", "a|2: column 5: the header has no name for it"},
           {"a,x\"{salt}", "a|2: template: a stray quote"},
           {"a,\"x\"{salt}", "a|2: template: a stray quote"},
           {"a,caf\xE9{salt}", "a|2: template: not UTF-8"},
           {"a,,1", "a|2: missing template"},
           {"a,{salt}" + std::string(2000, ',') + "x", "a|2: the row has more cells"}}) {
    const doctest::String text = summary_of("id,template,from,prefix\n" + row + "\nb,{salt}\n");
    CHECK(text == Contains(cause));
    CHECK(text == Contains("\nb|{salt}|0\n"));
  }
  CHECK(summary_of("template\n\"a{salt}\nb\n") ==
        Contains("never closed (the row continues to line 3"));
}

TEST_CASE("a template alone in its row does not lose a comma at its end") {
  const auto rows = read_rows("template\na{salt},\n\"b{salt},\"\n,\nc{salt};\n");
  REQUIRE(rows.size() == 3);
  REQUIRE_FALSE(rows[0].job);
  CHECK(rows[0].job.error().contains("must be in quotes"));
  CHECK(rows[1].job->message == "b{salt},");
  CHECK(rows[2].job->message == "c{salt};");
}

TEST_CASE("a bad JSON row names its line and key, and the next row is read") {
  using namespace std::string_literals;
  for (const auto& [row, cause] : std::vector<std::pair<std::string, const char*>>{
           {R"({"template":"{salt}","zerobits":8,"id":"a"})", "a|1: unknown key \"zerobits\""},
           {R"({"template":"{salt}","typo":null})", "|1: unknown key"},
           {R"({"from":1,"from":2})", "|1: --from is specified twice"},
           {R"({"from":1.23E+17})", "|1: invalid --from \"1.23E+17\": it has an exponent"},
           {R"({"from":18446744073709551616})", "|1: invalid --from \"18446744073709551616\""},
           {R"({"from":-1})", "|1: invalid --from \"-1\""},
           {R"({"hash":[{"id":"x"}],"id":"a"})", "a|1: invalid --hash: expected a string"},
           {R"({"hash":)" + std::string(100'000, '['), "|1: invalid --hash: expected a string"},
           {R"({"template":"{salt}"} x)", "|1: invalid JSON at byte"},
           {"{}\n{\"template\":\"{salt}\"}\0x"s, "|2: invalid JSON"},
           {"hello", "|1: not a JSON object"}}) {
    const doctest::String text = summary_of(row + "\n{\"id\":\"b\",\"template\":\"{salt}\"}\n");
    CHECK(text == Contains(cause));
    CHECK(text == Contains("\nb|{salt}|0\n"));
  }
  CHECK(read_rows(R"({"template":"{salt}","from":18446744073709551615})").at(0).job->from ==
        kLastSalt);
}

TEST_CASE("a file whose rows cannot be trusted is refused as a whole") {
  using namespace std::string_literals;
  for (const auto& [file, cause] : std::vector<std::pair<std::string, const char*>>{
           {"template,zero-bit\n{salt},8\n", "line 1: unknown column \"zero-bit\""},
           {"Title\ntemplte,hash\n{salt},md5\n", "line 2: unknown column \"templte\""},
           {"template,hash,Hash\n", "two columns named \"hash\""},
           {"id,hash\n", "no template column"},
           {"{salt},md5\n", "CSV header with a template column"},
           {"a{salt}\ntemplate\nb{salt}\n", "line 1: a job precedes the header"},
           {"[\n{}]", "JSON array"},
           {"\xFF\xFEi\0d\0"s, "UTF-16"},
           {std::string(kMaxRowBytes + 1, 'x'), "exceeds the limit"}}) {
    CHECK_THROWS_WITH_AS(read_rows(file), Contains(cause), std::invalid_argument);
  }
  CHECK(read_rows("").empty());
  CHECK(read_rows("template\n").empty());
}

TEST_CASE("mangled files read the same whole and byte by byte") {
  const auto outcome = [](const std::string& file, std::size_t step) {
    try {
      return summary(read_rows(file, step));
    } catch (const std::invalid_argument& error) {
      return std::string("refused: ") + error.what();
    }
  };
  constexpr std::string_view kTrouble = "\"\r\n,;{}[]: \\\xFF";
  std::mt19937 random(2);
  for (int round = 0; round < 400; ++round) {
    std::string file = round % 2 == 0 ? "id,template,to\r\na,\"x\n{salt}\",5\r\nb,{salt},6\r\n"
                                      : "{\"id\":1,\"template\":\"{salt}\"}\n{\"to\":[5]}\n";
    for (int i = 0; i < 3; ++i) file[random() % file.size()] = kTrouble[random() % kTrouble.size()];
    CHECK(outcome(file, 1) == outcome(file, SIZE_MAX));
  }
}

}  // namespace
}  // namespace minsalt::test
