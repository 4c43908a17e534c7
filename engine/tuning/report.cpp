// A tuning as a table, as JSON and as a plot. All three hold only numbers and our own words.
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <stdexcept>
#include <system_error>

#include "minsalt/tune.hpp"
#include "posix/run_child.hpp"

namespace minsalt {
namespace {

std::string grain_text(std::uint64_t grain) {
  return grain == 0 ? "automatic" : std::to_string(grain);
}

std::string per_second(double rate) {
  if (rate >= 1e9) return std::format("{:.3f} G/s", rate / 1e9);
  return rate >= 1e6 ? std::format("{:.1f} M/s", rate / 1e6)
                     : std::format("{:.1f} k/s", rate / 1e3);
}

std::string plot_script(const Tuning& tuning) {
  // The waste spans several powers of ten, and a logarithmic axis has no zero.
  const auto get_waste_percent = [](const GrainSample& sample) {
    return std::max(sample.wasted * 100, 1e-3);
  };
  std::string script = "$fixed << END\n";
  for (const GrainSample& sample : std::span(tuning.samples).subspan(1)) {
    script +=
        std::format("{} {} {} {} {}\n", sample.grain, sample.throughput / 1e6, sample.useful / 1e6,
                    get_waste_percent(sample), sample.seconds_to_stop * 1e6);
  }
  const GrainSample& automatic = tuning.samples[0];
  return script + std::format(R"(END
set terminal svg size 720,720 font 'sans,12' background 'white'
set multiplot layout 3,1 title 'Grain size on {} threads'
set logscale x 2; set format x '%.0f'; set xtics 16; set xrange [{}:{}]
set yrange [0:*]; set offsets 0, 0, graph 0.1, 0; set grid; set lmargin 11
set style data linespoints; set key bottom center
set ylabel 'million candidates a second'
plot $fixed using 1:2 title 'tried', '' using 1:3 title 'useful', {} dt 2 title 'useful, automatic'
set key top left; set ylabel 'wasted, %'; set logscale y; set yrange [0.001:100]
plot $fixed using 1:4 notitle, {} dt 2 lc 3 title 'automatic'
unset logscale y; set xlabel 'grain'; set ylabel 'microseconds to stop'; set yrange [0:1<*]
plot $fixed using 1:5 notitle, {} dt 2 lc 3 title 'automatic'
unset multiplot
)",
                              tuning.threads, static_cast<double>(tuning.samples[1].grain) / 2,
                              static_cast<double>(tuning.samples.back().grain) * 2,
                              automatic.useful / 1e6, get_waste_percent(automatic),
                              automatic.seconds_to_stop * 1e6);
}

// The plot comes back on gnuplot's stdout, so no file name enters a script or a shell.
std::string run_gnuplot(const std::string& script) {
  detail::ChildResult gnuplot = detail::run_child({"gnuplot", "--default-settings"}, script);
  if (!gnuplot.succeeded)
    throw std::runtime_error("gnuplot failed: " + gnuplot.errors.substr(0, 300));
  return std::move(gnuplot.output);
}

}  // namespace

std::string to_text(const Tuning& tuning) {
  if (tuning.samples.empty()) return "nothing was measured\n";
  constexpr double kBarWidth = 24;
  const double fastest = std::ranges::max(tuning.samples, {}, &GrainSample::useful).useful;
  std::string text = "     grain   throughput   wasted  time to stop  speed to the answer\n";
  for (const GrainSample& sample : tuning.samples) {
    const double share = sample.useful / fastest;
    text += std::format("{:>10} {:>12} {:>7.2f}% {:>10.0f} us  {:>3.0f}% {}\n",
                        grain_text(sample.grain), per_second(sample.throughput),
                        sample.wasted * 100, sample.seconds_to_stop * 1e6, share * 100,
                        std::string(static_cast<std::size_t>(std::ceil(share * kBarWidth)), '#'));
  }
  for (const DeviceSample& device : tuning.devices) {
    if (!device.error.empty()) continue;
    text += std::format("{:>10} {:>12} {:>19.0f} us\n", device.id, per_second(device.throughput),
                        device.seconds_to_stop * 1e6);
  }
  return text + std::format(
                    "\n{} rounds on {} threads. The automatic grain reaches {:.1f}% of "
                    "the best fixed one, {}.\nRecommended grain: {}{}\n",
                    tuning.rounds, tuning.threads, tuning.automatic_share * 100, tuning.best_fixed,
                    grain_text(tuning.recommended),
                    tuning.recommended == 0 && tuning.automatic_share < 0.97
                        ? " (the gap is not clear of the noise; a longer run may show it)"
                        : "");
}

std::string to_json(const Tuning& tuning) {
  std::string samples;
  for (const GrainSample& sample : tuning.samples) {
    samples += std::format(
        R"({}{{"grain":"{}","throughput":{},"wasted":{},"useful":{},"seconds_to_stop":{}}})",
        samples.empty() ? "" : ",", sample.grain, sample.throughput, sample.wasted, sample.useful,
        sample.seconds_to_stop);
  }
  std::string devices;
  for (const DeviceSample& device : tuning.devices) {
    if (!device.error.empty()) continue;
    devices += std::format(R"({}{{"id":"{}","throughput":{},"seconds_to_stop":{}}})",
                           devices.empty() ? "" : ",", device.id, device.throughput,
                           device.seconds_to_stop);
  }
  return std::format(
      R"({{"recommended":"{}","best_fixed":"{}","automatic_share":{},"threads":{},"rounds":{},)"
      R"("samples":[{}],"devices":[{}]}})",
      tuning.recommended, tuning.best_fixed, tuning.automatic_share, tuning.threads, tuning.rounds,
      samples, devices);
}

void write_svg(const Tuning& tuning, const std::filesystem::path& path) {
  if (tuning.samples.size() < 2)
    throw std::invalid_argument("cannot draw --svg: nothing was measured");
  const std::string svg = run_gnuplot(plot_script(tuning));
  const std::string name = "plot " + path.string();
  detail::Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), name)
      .write(svg);
}

}  // namespace minsalt
