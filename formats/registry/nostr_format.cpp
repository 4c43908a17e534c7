#include <memory>
#include <stdexcept>

#include "minsalt/job_options.hpp"
#include "minsalt/nostr.hpp"
#include "registry/formats.hpp"

namespace minsalt::detail {
namespace {

std::string read_event(const OptionValues& values) {
  if (auto json = values.get("event")) {
    if (values.has("file"))
      throw std::invalid_argument("a file and --event are mutually exclusive");
    return std::move(*json);
  }
  if (auto json = values.read_bytes("file", kMaxEventBytes)) return std::move(*json);
  if (!values.has_standard_input)
    throw std::invalid_argument("missing event: specify --event or a file");
  return values.file_reader("-", kMaxEventBytes);
}

PreparedJob prepare_nostr(const OptionValues& values) {
  const auto bits = static_cast<unsigned>(*values.get_number("bits", 0, 256));
  const auto event = std::make_shared<const NostrEvent>(read_event(values), bits);
  PreparedJob prepared{event->job()};
  apply_job_options(values, prepared.job);
  prepared.output = {
      [event](const ValidJob&, const Hit& hit) { return event->json(hit); },
      [event](const ValidJob&, const Hit& hit) { return JsonFields{{"event", event->json(hit)}}; }};
  return prepared;
}

}  // namespace

Format make_nostr_format() {
  return {"nostr",
          "Add proof of work (NIP-13) to a Nostr event",
          Option{"file", "FILE", "The event as JSON (default: stdin)"},
          {{"Event",
            {{"event", "JSON", "The event itself, in place of a file"},
             {"bits", "N", "The id starts with N zero bits", true}}},
           get_job_option_group({"from", "to"})},
          prepare_nostr};
}

}  // namespace minsalt::detail
