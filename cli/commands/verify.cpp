#include <nlohmann/json.hpp>

#include "commands/commands.hpp"
#include "minsalt/detail/text_encoding.hpp"
#include "minsalt/formats.hpp"
#include "minsalt/parse.hpp"
#include "terminal.hpp"

namespace minsalt::cli {
namespace {

int verify(const OptionValues& arguments) {
  const ValidJob job(prepare_job(get_format("search"), arguments).job);
  const Hit hit = job.hash(*arguments.get_number("salt"));
  const std::string message = job.message(hit.salt);
  const bool in_range = job.range().from <= hit.salt && hit.salt <= job.range().to;
  const bool passes = in_range && job.accepts(hit);

  if (arguments.has(kJson.name)) {
    nlohmann::ordered_json object{{"status", passes ? "pass" : "fail"},
                                  {"salt", std::to_string(hit.salt)},
                                  {"digest", hit.digest.hex()},
                                  {"bytes", to_hex(message)}};
    for (const auto& [key, value] : get_hit_fields({}, job, hit)) object[key] = value;
    write_result(object.dump() + '\n');
  } else {
    std::string verdict = job.has_condition() ? "pass" : "pass: no condition was given";
    if (!passes)
      verdict = in_range ? "fail: the digest does not meet the condition"
                         : "fail: the salt is outside the range";
    const auto salt_text = get_distinct_salt_text(job, hit);
    write_result("text\t" + detail::escape_unprintable(message) + "\nbytes\t" + to_hex(message) +
                 "\ndigest\t" + hit.digest.hex() + (salt_text ? "\nsalt_text\t" + *salt_text : "") +
                 "\nresult\t" + verdict + '\n');
  }
  return passes ? kSuccess : kNoResult;
}

}  // namespace

Command verify_command() {
  const Format& format = get_format("search");
  Command command{
      "verify",
      "Check one salt with Crypto++ alone, and show the bytes hashed",
      format.operand,
      {{"Options", {{"salt", "N", "The salt, as the number that search prints", true}, kJson}}},
      verify};
  command.groups.append_range(format.groups);
  return command;
}

}  // namespace minsalt::cli
