#include "minsalt/bitcoin.hpp"
#include "minsalt/job_options.hpp"
#include "registry/formats.hpp"

namespace minsalt::detail {
namespace {

PreparedJob prepare_bitcoin(const OptionValues& values) {
  const BitcoinHeader block(*values.get("header"));
  PreparedJob prepared{block.job()};
  apply_job_options(values, prepared.job);
  prepared.output.get_hit_fields = [block](const ValidJob&, const Hit& hit) {
    return JsonFields{{"header", block.header(hit)}};
  };
  return prepared;
}

}  // namespace

Format make_bitcoin_format() {
  return {"bitcoin",
          "Find the least nonce that meets a Bitcoin block header's own target",
          Option{"header", "HEX", "The 80-byte block header; its nonce is ignored", true},
          {get_job_option_group({"from", "to", "count"})},
          prepare_bitcoin};
}

}  // namespace minsalt::detail
