#include <format>

#include "formats/outcomes.hpp"
#include "minsalt/create2.hpp"

namespace {

std::string get_create2_template(const std::string& init_code, const std::string& arguments = "") {
  return Create2({.init_code = init_code, .constructor_args = arguments}).job().message;
}

doctest::String get_init_code_error(const std::string& init_code,
                                    const std::string& arguments = "") {
  return refusal<Create2>(Create2Options{.init_code = init_code, .constructor_args = arguments});
}

std::string make_artifact(std::string_view constructor_inputs) {
  return std::format(R"({{"abi": [{{"type": "function", "inputs": [{{}}, {{}}, {{}}]}},
                                  {{"type": "constructor", "inputs": [{}]}}], "bytecode": "0x6080"}})",
                     constructor_inputs);
}

}  // namespace

TEST_CASE("an artifact gives its creation code, not its runtime code") {
  for (const char* artifact :
       {R"({"deployedBytecode": {"object": "0x01"}, "bytecode": {"object": "0x6080"}, "abi": []})",
        R"( {"deployedBytecode": "0x01", "bytecode": "0x6080", "linkReferences": {}})"}) {
    CHECK(get_create2_template(artifact) == get_create2_template("6080"));
  }
}

TEST_CASE("constructor arguments follow the code") {
  const std::string word = std::string(62, '0') + "2a";
  CHECK(get_create2_template("0x6080", "0x" + word) == get_create2_template("6080" + word));
  CHECK(get_create2_template(make_artifact("{}"), word) == get_create2_template("6080" + word));
  CHECK(get_create2_template(make_artifact(""), "0x") == get_create2_template("6080"));
}

TEST_CASE("arguments that cannot be the constructor's are refused") {
  const std::string word(64, '1');
  CHECK(get_init_code_error(make_artifact("{}")) == Contains("at least 32 bytes, got 0"));
  CHECK(get_init_code_error(make_artifact("{}, {}"), word) == Contains("at least 64 bytes"));
  CHECK(get_init_code_error(make_artifact(""), word) == Contains("has no parameters"));
  CHECK(get_init_code_error("6080", "12345678" + word) == Contains("multiple of 32 bytes"));
  CHECK(refusal<Create2>(Create2Options{.init_code_hash = word, .constructor_args = word}) ==
        Contains("mutually exclusive"));
}

TEST_CASE("an unlinked library is named") {
  const std::string placeholder = "__$" + std::string(34, 'a') + "$__";
  for (const std::string& text : {placeholder, "__Math" + std::string(34, '_')}) {
    CHECK(get_init_code_error("0x73" + text + "63") ==
          Contains(("unlinked library \"" + text + '"').c_str()));
  }
  const std::string members =
      R"("0x73)" + placeholder + R"(", "linkReferences": {"src/Math.sol": {"Math": []}})";
  for (const std::string& artifact :
       {R"({"bytecode": )" + members + "}", R"({"bytecode": {"object": )" + members + "}}"}) {
    CHECK(get_init_code_error(artifact) == Contains(R"(unlinked library "src/Math.sol:Math")"));
  }
}

TEST_CASE("text without deployable code is refused with its cause") {
  for (const auto& [text, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"0x", "is empty"},
           {R"({"bytecode": {"object": "0x"}})", "is empty"},
           {R"({"bytecode": "0x60)", "JSON syntax error"},
           {R"({"id": 1e999})", "out of range"},
           {R"({"deployedBytecode": "0x60"})", "expected hex"},
           {R"({"bytecode": 60})", "expected hex"},
           {R"({"bytecode": {"object": null}, "abi": 1})", "expected hex"},
           {R"({"bytecode": "0x6g", "abi": [1], "linkReferences": 1})", "hex digit"},
           {R"({"_format": "hh-zksolc-artifact-1", "bytecode": "0x60"})", "ZKsync"}}) {
    CHECK(get_init_code_error(text) == Contains(cause));
  }
}

TEST_CASE("init code is accepted up to its limit") {
  const std::string code(2 * kMaxInitCodeBytes, '5');
  CHECK(get_init_code_error(code) == "accepted");
  CHECK(get_init_code_error(code + "55") == Contains("limit"));
  CHECK(get_init_code_error(code, std::string(64, '0')) == Contains("limit"));
  CHECK(get_init_code_error(std::string(kMaxArtifactBytes + 1, '{')) == Contains("limit"));
}

TEST_CASE("static arguments have exactly the size that the constructor's types give") {
  for (const auto& [inputs, word_count] :
       std::initializer_list<std::pair<const char*, std::size_t>>{
           {R"({"type": "address"}, {"type": "bytes32"})", 2},
           {R"({"type": "uint8[2][3]"})", 6},
           {R"({"type": "tuple[2]", "components": [{"type": "bool"}, {"type": "int[2]"}]})", 6}}) {
    const auto get_error = [&](std::size_t count) {
      return get_init_code_error(make_artifact(inputs), std::string(64 * count, '0'));
    };
    CHECK(get_error(word_count - 1) == Contains("at least"));
    CHECK(get_error(word_count) == "accepted");
    CHECK(get_error(word_count + 1) == Contains("exactly"));
  }
}

TEST_CASE("the offset of a dynamic argument points between the head and the end") {
  for (const std::string parameter :
       {R"({"type": "string"})", R"({"type": "bytes[2]"})", R"({"type": "uint8[][2]"})",
        R"({"type": "tuple", "components": [{"type": "bool"}, {"type": "bytes"}]})"}) {
    const auto get_error = [&](int offset) {
      return get_init_code_error(make_artifact(R"({"type": "address[2]"}, )" + parameter),
                                 std::format("{0:0128x}{1:064x}{0:0128x}", 0, offset));
    };
    CHECK(get_error(64) == Contains("at byte 64, but its offset"));
    CHECK(get_error(96) == "accepted");
    CHECK(get_error(128) == "accepted");
    CHECK(get_error(160) == Contains("out of bounds"));
  }
}

TEST_CASE("an ABI whose types are too large or too deeply nested is refused") {
  CHECK(get_init_code_error(make_artifact(R"({"type": "int[65536][65536][65536][65536]"})")) ==
        Contains("at least"));
  std::string nested;
  for (int depth = 0; depth < 100; ++depth)
    nested = std::format(R"({{"components": [{}]}})", nested);
  CHECK(get_init_code_error(make_artifact(nested)) == Contains("nest deeper"));
}
