#include "minsalt/detail/gpu_kernel.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>
#include <stdexcept>

#include "compiler/interpreter.hpp"
#include "gpu/generators.hpp"
#include "gpu/gpu_tables.hpp"
#include "gpu/kernel_arguments.hpp"
#include "gpu/split_words.hpp"
#include "job/match_probability.hpp"
#include "layout/prefilter.hpp"

namespace minsalt::detail {
namespace {

// At 100 GH/s this leaves 6,000 false candidates a second, which take under 1% of a core.
constexpr int kGpuPrefilterBits = 24;
// Crypto++ hashes about this many blocks to verify one launch, or for one part of the self-test.
constexpr std::uint64_t kLaunchBlockBudget = 8192;
constexpr std::uint64_t kSelfTestBlockBudget = 2048;
// These keep a thread's index within 32 bits, and the upload of a launch short.
constexpr std::uint64_t kMaxThreadCount = std::uint64_t{1} << 30;
constexpr std::uint64_t kMaxHighRowCount = 1 << 15;

// A prefilter in the kernel's 32-bit words.
struct SplitPrefilter {
  DeviceWords values;
  DeviceWords masks;
  unsigned zero_byte_threshold = 0;
  // The share of all salts that pass, which sizes the launch and its candidate buffer.
  double pass_rate = 1;
};

bool passes_prefilter(std::span<const std::uint32_t> words, std::span<const std::uint32_t> values,
                      std::span<const std::uint32_t> masks) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (((words[i] ^ values[i]) & masks[i]) != 0) return false;
  }
  return true;
}

double compute_pass_rate(std::span<const std::uint32_t> masks) {
  int bit_count = 0;
  for (const std::uint32_t mask : masks) bit_count += std::popcount(mask);
  return std::ldexp(1, -bit_count);
}

}  // namespace

struct GpuKernel::State {
  State(ValidJob valid_job, std::uint64_t salt, const KernelTarget& target)
      : job(std::move(valid_job)),
        layout(job.parsed(), hash_leading_blocks(job.parsed()), salt),
        condition_plan(plan_condition(job.parsed(), kGpuPrefilterBits)),
        plan(make_gpu_plan(job.parsed(), layout, condition_plan, target)),
        tables(make_gpu_tables(layout, plan)),
        source(target.language == KernelLanguage::ptx ? generate_ptx(plan, target)
                                                      : generate_opencl(plan)) {}

  // How many salts Crypto++ can hash within `block_budget` blocks: at least 1.
  std::uint64_t get_salt_budget(std::uint64_t block_budget) const {
    const std::size_t salt_blocks = job.parsed().encoder.width / layout.shape.block_bytes();
    return std::max<std::uint64_t>(block_budget / (salt_blocks + layout.get_block_count()), 1);
  }

  std::size_t get_record_size() const {
    return argument::kRecordHeaderSize + plan.get_prefilter_word_count();
  }

  // The prefilter words `get_word(slot)` as the kernel holds them.
  DeviceWords split_prefilter_words(const auto& get_word) const {
    DeviceWords words;
    for (std::size_t slot = 0; slot < condition_plan.words.size(); ++slot)
      append_split_word(words, get_word(slot), plan.output_format);
    return words;
  }

  DeviceWords get_digest_words(const Digest& digest) const {
    return split_prefilter_words([&](std::size_t slot) {
      return load_word(digest.bytes(), condition_plan.words[slot], layout.get_last_shape());
    });
  }

  // The flags that the condition's program sets, and then its keys.
  std::vector<std::uint64_t> run_condition(const DeviceWords& words,
                                           const LaunchInput& input) const {
    const auto outputs = interpret(plan.condition->program, [&](ValueStage, std::size_t slot) {
      return slot < words.size() ? words[slot] : input.arguments[argument::kZeroByteBias];
    });
    std::vector<std::uint64_t> result{outputs[0]};
    for (std::size_t i = 1; i < outputs.size(); i += 2)
      result.push_back(outputs[i] | outputs[i + 1] << 32);
    return result;
  }

  // What a launch of `input` must compute for a salt with the hash output `digest`.
  DeviceWords get_expected_words(const Digest& digest, const LaunchInput& input) const {
    DeviceWords words = get_digest_words(digest);
    if (!plan.condition) return words;
    const std::vector<std::uint64_t> outputs = run_condition(words, input);
    const std::span bloom_words = std::span(*input.tables).subspan(tables.bloom_offset);
    const bool has_key = std::any_of(outputs.begin() + 1, outputs.end(), [&](std::uint64_t key) {
      return plan.condition->bloom.may_contain(bloom_words, key);
    });
    words.push_back(static_cast<std::uint32_t>(outputs[0]) | (has_key ? kPatternFlag : 0));
    return words;
  }

  DeviceWords compute_expected_words(std::uint64_t salt, const LaunchInput& input) const {
    return get_expected_words(job.parsed().whole_digest(salt), input);
  }

  // The prefilter for hits that beat `bound`.
  SplitPrefilter make_split_prefilter(const std::optional<Digest>& bound) const {
    const ParsedJob& parsed = job.parsed();
    const Prefilter whole = make_prefilter(parsed, bound, condition_plan.words);
    SplitPrefilter prefilter{
        split_prefilter_words([&](std::size_t slot) { return whole.values[slot]; }),
        split_prefilter_words([&](std::size_t slot) { return whole.masks[slot]; }),
        get_zero_byte_threshold(parsed, bound)};
    prefilter.pass_rate = compute_pass_rate(prefilter.masks);
    if (!plan.condition) return prefilter;
    prefilter.values.push_back(plan.condition->required_flags);
    prefilter.masks.push_back(plan.condition->required_flags);
    // Required bits decide whether bytes can be zero, so the count's rate is conditional on them.
    const BitPattern& required = parsed.condition.required_bits;
    prefilter.pass_rate *=
        condition_plan.pattern_pass_rate *
        compute_match_probability(
            required, {}, std::min<unsigned>(prefilter.zero_byte_threshold, Digest::kMaxSize)) /
        compute_match_probability(required, {}, 0);
    // The product is too low where patterns have zero bytes of their own.
    if (!bound) prefilter.pass_rate = std::max(prefilter.pass_rate, parsed.condition.probability());
    return prefilter;
  }

  // A launch of every thread that holds any of `salts`. The host discards the other salts.
  PlannedLaunch make_launch(Range salts, const SplitPrefilter& prefilter) const {
    const Range outer{salts.from / plan.inner_count, salts.to / plan.inner_count};
    const std::uint64_t thread_count = outer.to - outer.from + 1;
    const std::uint64_t row_count = plan.get_inner_row_count();
    // Twice the mean, with room for its variance when it is small, and for the planted thread.
    const auto capacity =
        static_cast<std::uint64_t>(2 * prefilter.pass_rate *
                                   static_cast<double>(thread_count * row_count)) +
        64 + row_count;

    DeviceWords arguments(argument::kConstants);
    const auto set_argument = [&](std::size_t index, std::uint64_t value) {
      arguments[index] = static_cast<std::uint32_t>(value);
    };
    set_argument(argument::kThreadCount, thread_count);
    set_argument(argument::kFirstLowRow, outer.from % tables.low_row_count);
    set_argument(argument::kLowRowCount, tables.low_row_count);
    set_argument(argument::kLowRowsOffset, tables.low_rows_offset);
    set_argument(argument::kInnerRowCount, row_count);
    set_argument(argument::kTailRowsOffset, tables.tail_rows_offset);
    set_argument(argument::kTailRowCount, plan.tail_row_count);
    set_argument(argument::kCapacity, capacity);
    set_argument(argument::kPlantedThread, thread_count);
    set_argument(argument::kZeroByteBias, get_zero_byte_bias(prefilter.zero_byte_threshold));
    set_argument(argument::kBloomOffset, tables.bloom_offset);
    std::ranges::copy(prefilter.values, &arguments[argument::kValues]);
    std::ranges::copy(prefilter.masks, &arguments[argument::kMasks]);
    for (unsigned i = 0; i < 32; ++i) set_argument(argument::kPowersOfTwo + i, 1U << i);
    arguments.append_range(plan.constants);

    const Range high{outer.from / tables.low_row_count, outer.to / tables.low_row_count};
    return {salts,
            {tables.words, make_high_rows(layout, plan, tables, high), std::move(arguments),
             static_cast<std::uint32_t>(thread_count), 1 + capacity * get_record_size()}};
  }

  // Clears, for the thread of `salt` alone, the mask bits that reject `salt`. That thread still
  // reports every true candidate, and the inner loop runs no further instruction.
  void plant_candidate(PlannedLaunch& launch, std::uint64_t salt) const {
    DeviceWords& arguments = launch.input.arguments;
    arguments[argument::kPlantedThread] =
        static_cast<std::uint32_t>(salt / plan.inner_count - launch.salts.from / plan.inner_count);
    const DeviceWords words = compute_expected_words(salt, launch.input);
    for (std::size_t i = 0; i < words.size(); ++i) {
      arguments[argument::kPlantedMasks + i] =
          arguments[argument::kMasks + i] & ~(words[i] ^ arguments[argument::kValues + i]);
    }
    launch.expected_salts = {salt};
  }

  // A real key is too rare for a test, so this gives the launch a Bloom filter that also has one
  // key of each of its first salts, taken from each lookup in turn.
  void plant_keys(PlannedLaunch& launch) const {
    auto words = std::make_shared<DeviceWords>(*tables.words);
    const Range salts = launch.salts.first(plan.condition->get_key_count());
    for (std::uint64_t i = 0; i <= salts.to - salts.from; ++i) {
      const DeviceWords digest_words = get_digest_words(job.parsed().whole_digest(salts.from + i));
      plan.condition->bloom.insert(std::span(*words).subspan(tables.bloom_offset),
                                   run_condition(digest_words, launch.input)[1 + i]);
    }
    launch.input.tables = std::move(words);
  }

  // A launch that tests the bits `mask` of each digest word, and expects every candidate.
  PlannedLaunch make_test_launch(Range salts, std::uint32_t mask) const {
    SplitPrefilter prefilter{get_digest_words(job.parsed().whole_digest(salts.to)),
                             DeviceWords(plan.digest_word_count, mask), 1};
    prefilter.pass_rate = compute_pass_rate(prefilter.masks);
    PlannedLaunch launch = make_launch(salts, prefilter);
    if (mask == 0 && plan.condition && plan.condition->get_key_count() != 0) plant_keys(launch);
    for (std::uint64_t offset = 0; offset <= salts.to - salts.from; ++offset) {
      const std::uint64_t salt = salts.from + offset;
      if (mask == 0 || passes_prefilter(get_digest_words(job.parsed().whole_digest(salt)),
                                        prefilter.values, prefilter.masks))
        launch.expected_salts.push_back(salt);
    }
    return launch;
  }

  // Returns nothing for a salt outside the launch's range, or a padding row.
  std::optional<Hit> verify_record(const PlannedLaunch& launch,
                                   std::span<const std::uint32_t> record) const {
    const std::uint32_t thread = record[0];
    const std::uint32_t row = record[1];
    if (thread >= launch.input.thread_count || row >= plan.get_inner_row_count()) {
      throw std::runtime_error(
          std::format("candidate at thread {}, row {} is outside the launch", thread, row));
    }
    const std::uint64_t first = (launch.salts.from / plan.inner_count + thread) * plan.inner_count;
    if (row >= plan.inner_count || row > launch.salts.to - first || first + row < launch.salts.from)
      return std::nullopt;

    const std::uint64_t salt = first + row;
    const Digest digest = job.parsed().whole_digest(salt);
    const DeviceWords words = get_expected_words(digest, launch.input);
    if (!std::ranges::equal(words, record.subspan(argument::kRecordHeaderSize)))
      throw std::runtime_error(std::format("digest of salt {} differs from Crypto++", salt));
    const std::span arguments(launch.input.arguments);
    const bool is_planted = thread == arguments[argument::kPlantedThread];
    if (!passes_prefilter(
            words, arguments.subspan(argument::kValues),
            arguments.subspan(is_planted ? argument::kPlantedMasks : argument::kMasks))) {
      throw std::runtime_error(std::format("candidate salt {} fails the prefilter", salt));
    }
    return Hit{salt, job.parsed().view.select_bytes(digest)};
  }

  ValidJob job;
  Layout layout;
  ConditionPlan condition_plan;
  GpuPlan plan;
  GpuTables tables;
  std::string source;
};

GpuKernel::GpuKernel(ValidJob job, std::uint64_t salt, const KernelTarget& target)
    : state_(std::make_unique<const State>(std::move(job), salt, target)) {}

GpuKernel::~GpuKernel() = default;

const std::string& GpuKernel::get_source() const { return state_->source; }

std::size_t GpuKernel::get_operation_count() const {
  const GpuPlan& plan = state_->plan;
  return plan.get_operation_count() + plan.outer.operations() / plan.inner_count + 1;
}

PlannedLaunch GpuKernel::plan_launch(Range salts, const std::optional<Digest>& bound,
                                     std::uint64_t seed) const {
  const State& state = *state_;
  const SplitPrefilter prefilter = state.make_split_prefilter(bound);

  const std::uint64_t max_thread_count =
      std::min(kMaxThreadCount, kMaxHighRowCount * state.tables.low_row_count);
  salts = salts.first(static_cast<std::uint64_t>(std::min(
      static_cast<double>(max_thread_count * state.plan.inner_count),
      static_cast<double>(state.get_salt_budget(kLaunchBlockBudget)) / prefilter.pass_rate)));

  PlannedLaunch launch = state.make_launch(salts, prefilter);
  // A launch that was cut short lacks its last salt, so one launch in eight plants that.
  state.plant_candidate(
      launch, seed % 8 == 0 ? salts.to : salts.from + seed / 8 % (salts.to - salts.from + 1));
  return launch;
}

std::vector<PlannedLaunch> GpuKernel::plan_self_test() const {
  const State& state = *state_;
  // The job's own range may be too short, but any salt of this length will do.
  const Range salts = state.job.parsed().encoder.same_length(state.layout.salts.from);
  const std::uint64_t count = state.get_salt_budget(kSelfTestBlockBudget);
  // Around the first salt of a high row, where the inner and low digits roll over.
  const std::uint64_t middle = salts.from + (salts.to - salts.from) / 7 * 3;
  const std::uint64_t rollover =
      middle - middle % (state.plan.inner_count * state.tables.low_row_count);
  const Range around_rollover =
      Range{std::max(rollover - std::min(rollover, count / 2), salts.from), salts.to}.first(count);
  const Range at_end{salts.to - std::min(salts.to - salts.from, count - 1), salts.to};
  // The first compares every salt's words, and the others also test the prefilter.
  return {state.make_test_launch(around_rollover, 0), state.make_test_launch(at_end, 0x10000),
          state.make_test_launch(salts.first(count / 8 + 1), ~std::uint32_t{0})};
}

std::optional<std::vector<Hit>> GpuKernel::verify_output(
    const PlannedLaunch& launch, std::span<const std::uint32_t> output) const {
  if (output.size() != launch.input.output_size) {
    throw std::runtime_error(std::format("launch output has {} words, expected {}", output.size(),
                                         launch.input.output_size));
  }
  if (output[0] > launch.input.arguments[argument::kCapacity]) return std::nullopt;

  const std::size_t record_size = state_->get_record_size();
  std::vector<Hit> candidates;
  for (std::size_t i = 0; i < output[0]; ++i) {
    if (const auto hit =
            state_->verify_record(launch, output.subspan(1 + i * record_size, record_size)))
      candidates.push_back(*hit);
  }
  std::ranges::sort(candidates, {}, &Hit::salt);
  // A duplicate may have overwritten another candidate.
  if (const auto twice = std::ranges::adjacent_find(candidates); twice != candidates.end())
    throw std::runtime_error(std::format("candidate salt {} was reported twice", twice->salt));
  for (const std::uint64_t salt : launch.expected_salts) {
    if (!std::ranges::binary_search(candidates, salt, {}, &Hit::salt))
      throw std::runtime_error(std::format("known candidate salt {} was missed", salt));
  }
  return candidates;
}

Range get_salt_length_range(const ValidJob& job, std::uint64_t salt) {
  const Range salts = job.parsed().encoder.same_length(salt);
  return {std::max(salts.from, job.range().from), std::min(salts.to, job.range().to)};
}

}  // namespace minsalt::detail
