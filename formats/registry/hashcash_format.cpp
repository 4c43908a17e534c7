#include "minsalt/hashcash.hpp"
#include "minsalt/job_options.hpp"
#include "registry/formats.hpp"

namespace minsalt::detail {
namespace {

PreparedJob prepare_hashcash(const OptionValues& values) {
  HashcashOptions options{.resource = *values.get("resource"),
                          .date = values.get("date"),
                          .rand = values.get("rand"),
                          .extension = values.get("extension").value_or("")};
  options.bits =
      static_cast<unsigned>(values.get_number("bits", 0, kMaxStampBits).value_or(options.bits));
  const HashcashStamp stamp(options);
  PreparedJob prepared{stamp.job()};
  apply_job_options(values, prepared.job);
  prepared.output = {
      [stamp](const ValidJob&, const Hit& hit) { return stamp.stamp(hit); },
      [stamp](const ValidJob&, const Hit& hit) { return JsonFields{{"stamp", stamp.stamp(hit)}}; },
      {{"date", stamp.date()}, {"rand", stamp.rand()}}};
  if (!options.date) prepared.generated_values.emplace_back("date", stamp.date());
  if (!options.rand) prepared.generated_values.emplace_back("rand", stamp.rand());
  return prepared;
}

}  // namespace

Format make_hashcash_format() {
  return {"hashcash",
          "Mint a version 1 hashcash stamp",
          Option{"resource", "TEXT", "What the stamp pays for, such as a mail address", true},
          {{"Stamp",
            {{"bits", "N", "The stamp's SHA-1 starts with N zero bits (default 20)"},
             {"date", "DATE", "YYMMDD, YYMMDDhhmm or YYMMDDhhmmss in UTC (default: today)"},
             {"rand", "BASE64", "The random field (default: 96 new random bits)"},
             {"extension", "TEXT", "The extension field (default: empty)"}}},
           get_job_option_group({"from", "to"})},
          prepare_hashcash};
}

}  // namespace minsalt::detail
