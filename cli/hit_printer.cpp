#include "hit_printer.hpp"

#include <algorithm>
#include <ranges>
#include <system_error>

#include "terminal.hpp"

namespace minsalt::cli {
namespace {

// Bounds the text in memory, since a checkpoint may deliver millions of hits in one call.
constexpr std::size_t kHitsPerWrite = 1024;

}  // namespace

HitPrinter::HitPrinter(const FormatOutput& output, const ValidJob& job, bool json)
    : output_(output), job_(job) {
  if (!json) return;
  json_.emplace([this](std::string_view text) { write_text(text); },
                [this](const Hit& hit) { return get_hit_fields(output_, job_, hit); });
}

void HitPrinter::print_hits(std::span<const Hit> hits) {
  for (const std::span<const Hit> chunk : std::views::chunk(hits, kHitsPerWrite)) {
    if (truncated_) return;
    if (json_) {
      json_->write_hits(chunk);
      hit_count_ += chunk.size();
      last_hit_ = chunk.back();
    } else {
      print_lines(chunk);
    }
  }
}

void HitPrinter::finish(const SearchResult& result, const JsonFields& fields) {
  if (!json_) return;
  json_->finish(result, fields);
  write_text("\n");
}

void HitPrinter::finish_with_error(std::string_view message) {
  if (!json_ || hit_count_ == 0) return;
  json_->finish_with_error(message);
  write_text("\n");
}

std::size_t HitPrinter::write_text(std::string_view text) {
  if (truncated_) return 0;
  std::size_t written_size = 0;
  try {
    written_size = write_result(text);
  } catch (const std::system_error&) {
    write_error_ = std::current_exception();
  }
  truncated_ = written_size < text.size();
  return written_size;
}

void HitPrinter::print_lines(std::span<const Hit> hits) {
  std::string text;
  for (const Hit& hit : hits) {
    text.append(format_hit_line(output_, job_, hit)) += '\n';
  }
  text.resize(write_text(text));
  hits = hits.first(truncated_ ? static_cast<std::size_t>(std::ranges::count(text, '\n'))
                               : hits.size());
  hit_count_ += hits.size();
  if (!hits.empty()) last_hit_ = hits.back();
}

}  // namespace minsalt::cli
