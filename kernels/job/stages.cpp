#include "job/stages.hpp"

#include <format>
#include <stdexcept>
#include <string>

#include "hashes/hash_shape.hpp"
#include "job/hash_names.hpp"
#include "minsalt/parse.hpp"

namespace minsalt::detail {
namespace {

// `label` starts each error message.
ParsedStage parse_stage(const Stage& stage, std::size_t previous_size, const std::string& label) {
  constexpr std::string_view kOpening = "{digest";
  const std::string_view text = stage.message;
  const std::size_t start = text.find(kOpening);
  const std::size_t end = text.find('}', start);
  if (end == std::string_view::npos) {
    throw_invalid_value(label, text, "missing {digest} or {digest:N}");
  }
  if (text.substr(end).contains(kOpening))
    throw_invalid_value(label, text, "{digest} appears more than once");

  const std::string_view placeholder = text.substr(start, end + 1 - start);
  std::size_t slice_size = previous_size;
  if (placeholder.starts_with("{digest:")) {
    const std::size_t first = start + kOpening.size() + 1;
    slice_size = parse_number("N in {digest:N} of " + label, text.substr(first, end - first), 1,
                              previous_size);
  } else if (placeholder != "{digest}") {
    throw_invalid_value(label, text, quote(placeholder) + " is neither {digest} nor {digest:N}");
  }

  MessageTemplate message{
      parse_spaced_hex(label + " before {digest}", std::string(text.substr(0, start))),
      parse_spaced_hex(label + " after {digest}", std::string(text.substr(end + 1)))};
  const std::size_t size = message.before.size() + slice_size + message.after.size();
  if (size > kMaxStageBytes) {
    throw_invalid_value(label, text,
                        std::format("the message has {} bytes, which exceeds the limit of {}", size,
                                    kMaxStageBytes));
  }
  const Hash hash = get_first_hash(stage.hash);
  auto reference = make_reference(hash, message.before);
  return {hash, std::move(message), slice_size, std::move(reference)};
}

}  // namespace

Stage parse_stage_option(std::string_view text) {
  const std::size_t colon = text.find_first_of(":{");
  if (colon == std::string_view::npos || text[colon] != ':') {
    throw_invalid_value("--then", text, "expected HASH:TEMPLATE, such as sha256:{digest}");
  }
  return {parse_hash("HASH of --then", text.substr(0, colon)), std::string(text.substr(colon + 1))};
}

std::vector<ParsedStage> parse_stages(const Job& job) {
  if (job.stages.size() > kMaxStageCount) {
    throw std::invalid_argument(std::format("{} stages of --then exceed the limit of {}",
                                            job.stages.size(), kMaxStageCount));
  }
  std::vector<ParsedStage> stages;
  const auto append_stage = [&](const Stage& stage, const std::string& label) {
    const Hash previous = stages.empty() ? get_first_hash(job.hash) : stages.back().hash;
    stages.push_back(parse_stage(stage, shape_of(previous).digest_bytes, label));
  };
  const auto append_second_hash = [&](Hash hash) {
    if (hash == Hash::sha256d) append_stage({Hash::sha256, "{digest}"}, {});
  };
  append_second_hash(job.hash);
  for (std::size_t i = 0; i < job.stages.size(); ++i) {
    append_stage(job.stages[i],
                 job.stages.size() == 1 ? "--then" : std::format("--then #{}", i + 1));
    append_second_hash(job.stages[i].hash);
  }
  return stages;
}

}  // namespace minsalt::detail
