#include "progress.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <utility>

#include "format_duration.hpp"
#include "minsalt/estimate.hpp"
#include "minsalt/parse.hpp"
#include "minsalt/score.hpp"

namespace minsalt::cli {
namespace {

std::string format_rate(double rate) {
  if (rate >= 1e9) return std::format("{:.2f} GH/s", rate / 1e9);
  if (rate >= 1e6) return std::format("{:.1f} MH/s", rate / 1e6);
  return std::format("{:.1f} kH/s", rate / 1e3);
}

double count_salts_from(const ValidJob& job, std::uint64_t next) {
  return next > job.range().to ? 0 : static_cast<double>(job.range().to - next) + 1;
}

bool has_other_devices(const Progress& progress) {
  return !progress.devices.empty() && progress.devices.back().id != "cpu";
}

double get_rate(const Progress& progress) {
  return static_cast<double>(progress.tried) / progress.seconds;
}

// Nothing if the CPU searches alone.
std::string format_device_rates(const Progress& progress) {
  std::string text;
  if (!has_other_devices(progress)) return text;
  for (const DeviceUsage& device : progress.devices) {
    text += std::format("{}{} {}", text.empty() ? "; " : ", ", device.id,
                        format_rate(static_cast<double>(device.hashes) / progress.seconds));
  }
  return text;
}

std::string format_score(const ValidJob& job, const Digest& digest) {
  if (job.get_score() == Score::lowest) return digest.hex().substr(0, 14);
  return std::format("{} zero bytes", count_zero_bytes(digest));
}

std::string format_estimate(const ValidJob& job, const Progress& progress) {
  const double rate = get_rate(progress);
  const double remaining = count_salts_from(job, progress.next.value_or(kLastSalt));
  std::string text;
  if (job.best()) {
    if (!progress.hits.empty()) text += ", best " + format_score(job, progress.hits[0].digest);
    return text + ", ends in " + format_duration(remaining / rate);
  }
  if (job.count() > 1) text += std::format(", {}/{} hits", progress.found, job.count());
  for (const auto& [label, chance] : {std::pair{"median", 0.5}, std::pair{"95%", 0.95}}) {
    const double needed = salts_needed(job.probability(), job.count() - progress.found, chance);
    if (needed > remaining) return text + ", range ends in " + format_duration(remaining / rate);
    text += std::format(", {} {}", label, format_duration(needed / rate));
  }
  return text;
}

}  // namespace

std::string format_progress(const ValidJob& job, const Progress& progress) {
  return std::format("{}{}, next salt {}{}", format_rate(get_rate(progress)),
                     format_estimate(job, progress), progress.next.value_or(kLastSalt),
                     format_device_rates(progress));
}

std::string format_improvement(const Progress& progress, std::string hit_line) {
  std::ranges::replace(hit_line, '\t', ' ');
  return std::format("best after {}: {}", format_duration(progress.seconds), hit_line);
}

bool has_stable_rate(const Progress& progress) {
  return !has_other_devices(progress) || progress.seconds >= 10;
}

std::optional<std::string> check_feasibility(const ValidJob& job, const Progress& progress) {
  const double rate = get_rate(progress);
  const double salts = count_salts_from(job, job.range().from);
  const double chance = chance_of_hit(job.probability(), salts);
  // A range that is exhausted within seconds needs no warning.
  if (chance < 0.01 && salts / rate > 10) {
    return std::format("the probability that the range contains a hit is {:.2g}", chance);
  }
  if (job.best()) return std::nullopt;
  const double median = salts_needed(job.probability(), job.count(), 0.5);
  if (std::min(median, salts) / rate < 90 * kDay) return std::nullopt;
  return std::format("the median search time is {} at {}", format_duration(median / rate),
                     format_rate(rate));
}

std::string format_row_name(const RowProgress& row) {
  std::string line = std::format("line {}", row.line);
  if (const auto* id = std::get_if<std::string>(&row.id)) return line + " (id " + quote(*id) + ')';
  if (const auto* id = std::get_if<std::int64_t>(&row.id))
    return std::format("{} (id {})", line, *id);
  return line;
}

std::string format_batch_progress(const BatchProgress& progress) {
  const double rate =
      static_cast<double>(progress.row_count - progress.stored_row_count) / progress.seconds;
  std::string text =
      std::format("{} rows done, {:.{}f} rows/s", progress.row_count, rate, rate < 10 ? 2 : 0);
  if (const RowProgress* row = progress.current_row) {
    text += std::format("; line {}: {}{}{}", row->line, format_rate(get_rate(row->search)),
                        format_estimate(row->job, row->search), format_device_rates(row->search));
  }
  return text;
}

}  // namespace minsalt::cli
