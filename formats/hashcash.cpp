#include "minsalt/hashcash.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <format>
#include <random>
#include <stdexcept>

#include "minsalt/parse.hpp"
#include "minsalt/valid_job.hpp"
#include "salt_width.hpp"

namespace minsalt {
namespace {

constexpr std::string_view kBase64 =
    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz+/";
// Enough for every 64-bit counter, so that the stamp's length never changes. The counter is
// decimal: the kernels' table for its last three digits stays in the cache, and base 64 measured a
// fifth slower.
constexpr unsigned kCounterDigits = 20;

std::string write_date(std::time_t time) {
  std::tm parts{};
  std::array<char, 16> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), "%Y%m%d%H%M%S", gmtime_r(&time, &parts))};
}

std::string today() { return write_date(std::time(nullptr)).substr(2, 6); }

std::string fresh_rand() {
  std::random_device entropy;
  std::string text(16, '\0');
  for (char& digit : text) digit = kBase64[entropy() % kBase64.size()];
  return text;
}

// A date is real if it reads back the same: timegm turns 30 February into a day in March.
void check_date(const std::string& date) {
  if (date.size() == 6 || date.size() == 10 || date.size() == 12) {
    const std::string whole = ("20" + date + "000000").substr(0, 14);
    std::tm parts{};
    if (strptime(whole.c_str(), "%Y%m%d%H%M%S", &parts) != nullptr &&
        write_date(timegm(&parts)) == whole) {
      return;
    }
  }
  throw_invalid_value("--date", date, "expected a date as YYMMDD, YYMMDDhhmm or YYMMDDhhmmss");
}

// Printable text is what the debug format leaves alone, but for a \ before each " and \.
bool is_printable(std::string_view text) {
  const auto marks = std::ranges::count_if(text, [](char c) { return c == '"' || c == '\\'; });
  return std::format("{:?}", text).size() == text.size() + 2 + static_cast<std::size_t>(marks);
}

void check_field(std::string_view parameter_name, std::string_view text) {
  if (text.size() > kMaxStampFieldBytes) {
    throw_invalid_value(
        parameter_name, text,
        "it exceeds the limit of " + std::to_string(kMaxStampFieldBytes) + " bytes");
  }
  if (text.contains(':')) {
    throw_invalid_value(parameter_name, text, "a colon would start another field; write it as %3A");
  }
  if (!is_printable(text)) {
    throw_invalid_value(parameter_name, text, "expected printable UTF-8 without a line break");
  }
}

void check_rand(const std::string& rand) {
  if (rand.empty() || rand.find_first_not_of(std::string(kBase64) + '=') != std::string::npos) {
    throw_invalid_value("--rand", rand, "expected one or more of A-Z, a-z, 0-9, +, / and =");
  }
  check_field("--rand", rand);
}

}  // namespace

HashcashStamp::HashcashStamp(const HashcashOptions& options)
    : date_(options.date ? *options.date : today()),
      rand_(options.rand ? *options.rand : fresh_rand()) {
  if (options.bits > kMaxStampBits)
    throw std::invalid_argument(std::format("--bits {} exceeds SHA-1's 160", options.bits));
  if (options.resource.empty()) throw_invalid_value("resource", "", "the value is empty");
  check_field("resource", options.resource);
  check_field("--extension", options.extension);
  check_date(date_);
  check_rand(rand_);
  const std::string fields = "1:" + std::to_string(options.bits) + ':' + date_ + ':' +
                             options.resource + ':' + options.extension + ':' + rand_ + ':';
  job_ = {.message = make_template(fields),
          .hash = Hash::sha1,
          .width = detail::fastest_width(
              kCounterDigits, [&](unsigned) { return fields.size(); }, 0),
          .zero_bits = options.bits};
}

std::string HashcashStamp::stamp(const Hit& hit) const { return ValidJob(job_).message(hit.salt); }

}  // namespace minsalt
