#include "minsalt/result_json.hpp"

#include <format>
#include <nlohmann/json.hpp>

#include "minsalt/parse.hpp"
#include "minsalt/score.hpp"
#include "result_members.hpp"

namespace minsalt {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kMaxBufferedBytes = std::size_t{1} << 20;

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// The members of `object`, without its braces.
std::string format_members(const Json& object) {
  const std::string text = dump(object);
  return text.substr(1, text.size() - 2);
}

std::string format_leading_members(const SearchResult& result, const JsonFields& fields) {
  Json object;
  for (const auto& [key, value] : fields) object[key] = value;
  object["status"] = name(result.status);
  return format_members(object);
}

}  // namespace

namespace detail {

// A batch formats one for each row, and a tree would take a twentieth of an easy row's time.
std::string format_trailing_members(const SearchResult& result) {
  std::string devices;
  for (const DeviceUsage& device : result.devices) {
    devices += std::format(R"({}{{"id":{},"hashes":"{}"}})", devices.empty() ? "" : ",",
                           dump(device.id), device.hashes);
  }
  return std::format(R"("next":{},"hashes":"{}","seconds":{},"backend":{},"devices":[{}])",
                     result.next ? '"' + std::to_string(*result.next) + '"' : "null", result.hashes,
                     dump(result.seconds), dump(result.backend), devices);
}

std::string format_hit(const Hit& hit, const std::function<JsonFields(const Hit&)>& hit_fields) {
  Json object;
  object["salt"] = std::to_string(hit.salt);
  object["digest"] = hit.digest.hex();
  if (hit_fields) {
    for (auto& [key, value] : hit_fields(hit)) object[key] = std::move(value);
  }
  return dump(object);
}

}  // namespace detail

using detail::format_hit;
using detail::format_trailing_members;

JsonFields get_salt_fields(const ValidJob& job, const Hit& hit) {
  std::string encoded = job.encode_salt(hit.salt);
  JsonFields fields{{"salt_hex", to_hex(encoded)}};
  if (job.has_text_encoding()) fields.emplace_back("salt_text", std::move(encoded));
  return fields;
}

JsonFields get_condition_fields(const ValidJob& job, const Hit& hit) {
  JsonFields fields;
  if (const auto pattern = job.find_pattern(hit)) fields.emplace_back("pattern", *pattern);
  if (job.counts_zero_bytes())
    fields.emplace_back("zero_bytes", std::to_string(count_zero_bytes(hit.digest)));
  return fields;
}

std::string to_json(const SearchResult& result, const JsonFields& fields,
                    const std::function<JsonFields(const Hit&)>& hit_fields) {
  // Hits are serialized one by one, since a tree of millions takes five times their text's memory.
  std::string text = '{' + format_leading_members(result, fields) + R"(,"hits":[)";
  for (const Hit& hit : result.hits) {
    if (&hit != result.hits.data()) text += ',';
    text += format_hit(hit, hit_fields);
  }
  text += "]," + format_trailing_members(result) + '}';
  return text;
}

JsonResultWriter::JsonResultWriter(std::function<void(std::string_view)> sink,
                                   std::function<JsonFields(const Hit&)> hit_fields)
    : sink_(std::move(sink)), hit_fields_(std::move(hit_fields)) {}

void JsonResultWriter::write_hits(std::span<const Hit> hits) {
  for (const Hit& hit : hits) {
    const std::string object = format_hit(hit, hit_fields_);
    if (std::exchange(has_hits_, true)) buffered_hits_ += ',';
    buffered_hits_ += object;
    if (buffered_hits_.size() <= kMaxBufferedBytes) continue;
    if (!std::exchange(streaming_, true)) sink_(R"({"hits":[)");
    sink_(buffered_hits_);
    buffered_hits_.clear();
  }
}

void JsonResultWriter::finish(const SearchResult& result, const JsonFields& fields) {
  write_ending(format_leading_members(result, fields), format_trailing_members(result));
}

void JsonResultWriter::finish_with_error(std::string_view message) {
  write_ending(format_members({{"status", "error"}}), format_members({{"error", message}}));
}

void JsonResultWriter::write_ending(const std::string& leading_members,
                                    const std::string& trailing_members) {
  if (streaming_) {
    sink_(buffered_hits_ + "]," + leading_members + ',' + trailing_members + '}');
  } else {
    sink_('{' + leading_members + R"(,"hits":[)" + buffered_hits_ + "]," + trailing_members + '}');
  }
}

}  // namespace minsalt
