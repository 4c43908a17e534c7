#include "scan/kernel_cache.hpp"

#include <stdexcept>
#include <system_error>
#include <utility>

#include "compiler/compiled_kernel.hpp"
#include "compiler/self_test.hpp"
#include "layout/prefilter.hpp"
#include "portable/portable_kernel.hpp"

namespace minsalt::detail {
namespace {

// A compile takes as long as hashing about this many blocks, whatever the hash, since both grow
// with its operations. It then saves a quarter to a third of the time.
constexpr double kCompileBlocks = 300'000;
// A thread asks for its kernel again after this many blocks, which is about 0.1 ms.
constexpr std::uint64_t kRefreshBlocks = 32'768;
// The self-test hashes the tail a hundred times with Crypto++, and no stop can interrupt it.
constexpr std::size_t kLongestCompiledTail = 64 << 10;

double blocks(const Layout& layout, Range salts) {
  return (static_cast<double>(salts.to - salts.from) + 1) *
         static_cast<double>(layout.get_block_count());
}

// The digest words `words` of the condition's optimum, which has the digits of a pattern.
std::vector<std::uint64_t> get_optimum_words(const ParsedJob& parsed,
                                             std::span<const unsigned> words) {
  std::string digest(parsed.view.hash_size, '\0');
  for (std::size_t i = 0; i < parsed.view.size; ++i)
    digest[parsed.view.source(i)] = parsed.condition.optimum.bytes()[i];
  std::vector<std::uint64_t> values;
  for (const unsigned word : words)
    values.push_back(load_word(digest, word, shape_of(parsed.get_last_hash())));
  return values;
}

}  // namespace

KernelCache::KernelCache(const ParsedJob& parsed, const Backend& backend, bool forced)
    : parsed_(parsed),
      backend_(backend),
      forced_(forced),
      leading_(hash_leading_blocks(parsed)),
      condition_plan_(plan_condition(parsed, kCpuPrefilterBits)) {
  if (auto warning = check_pattern_pass_rate(parsed, condition_plan_))
    pending_warnings_.push_back(*std::move(warning));
}

KernelCache::Choice KernelCache::get_kernel(std::uint64_t salt, std::uint64_t hashed_count) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Entry> entry = entry_for(salt);
  const Layout& layout = *entry->layout;
  const std::size_t blocks_per_salt = layout.get_block_count();
  blocks_hashed_ += static_cast<double>(hashed_count) * static_cast<double>(blocks_per_salt);
  Choice choice{.salts = layout.salts,
                .refresh_count = kRefreshBlocks / blocks_per_salt,
                .warnings = std::exchange(pending_warnings_, {})};
  if (backend_.emitter && !entry->compile_tried && (forced_ || compiling_pays(layout, salt))) {
    entry->compile_tried = true;
    lock.unlock();
    Entry compiled = compile(entry->layout, choice.warnings);
    lock.lock();
    if (compiled.kernel) {
      entry->kernel = std::move(compiled.kernel);
      entry->condition = std::move(compiled.condition);
      compiled_ = true;
    }
  }
  choice.kernel = entry->kernel;
  choice.condition = entry->condition;
  return choice;
}

std::string_view KernelCache::backend() const {
  const std::scoped_lock lock(mutex_);
  return backend_.emitter && !compiled_ ? backend_.portable_name : backend_.name;
}

std::shared_ptr<KernelCache::Entry> KernelCache::entry_for(std::uint64_t salt) {
  const auto found = by_last_salt_.lower_bound(salt);
  if (found != by_last_salt_.end() && found->second->layout->salts.from <= salt)
    return found->second;
  // Each entry holds tables and a copy of the message's tail, and a search moves upwards. So the
  // lowest goes, unless a thread is still at work in it.
  if (by_last_salt_.size() > 1 && by_last_salt_.begin()->second->kernel.use_count() == 1) {
    by_last_salt_.erase(by_last_salt_.begin());
  }
  auto layout = std::make_shared<const Layout>(parsed_, leading_, salt);
  auto entry =
      std::make_shared<Entry>(layout, make_portable_kernel(layout, prefilter_words(), target()));
  if (condition_plan_.needs_program()) {
    entry->condition = std::make_shared<ConditionKernel>(get_condition_program(*entry->kernel),
                                                         get_output_format(*entry->kernel));
  }
  return by_last_salt_[layout->salts.to] = entry;
}

std::shared_ptr<const ConditionProgram> KernelCache::get_condition_program(const Kernel& kernel) {
  const std::size_t word_bytes = kernel.shape().word_bytes;
  auto& program = condition_programs_[word_bytes];
  if (!program) {
    program = std::make_shared<ConditionProgram>(trace_condition(
        parsed_, condition_plan_, static_cast<unsigned>(8 * word_bytes), WordFormat::native));
  }
  return program;
}

Rows::Format KernelCache::get_output_format(const Kernel& kernel) const {
  return {kernel.shape().word_bytes, kernel.shape().lanes, prefilter_words().size()};
}

// A search that has run for a while is likely to run as long again. So one that compiles has
// already spent several times what that costs, and a short one never pays.
bool KernelCache::compiling_pays(const Layout& layout, std::uint64_t from) const {
  return blocks_hashed_ >= 4 * kCompileBlocks &&
         blocks(layout, {from, layout.salts.to}) >= 4 * kCompileBlocks &&
         layout.tail.size() <= kLongestCompiledTail;
}

KernelCache::Entry KernelCache::compile(const std::shared_ptr<const Layout>& layout,
                                        std::vector<std::string>& warnings) {
  const Emitter& emitter = *backend_.emitter;
  try {
    auto kernel = make_compiled_kernel(
        layout, make_plan(*layout, prefilter_words(), emitter.machine), emitter);
    if (!passes_self_test(*kernel, parsed_, *layout, prefilter_words())) {
      throw std::runtime_error("the compiled kernel failed its self-test against Crypto++");
    }
    if (!condition_plan_.needs_program()) return {layout, std::move(kernel)};
    std::unique_lock lock(mutex_);
    auto program = get_condition_program(*kernel);
    lock.unlock();
    auto condition =
        std::make_shared<ConditionKernel>(std::move(program), get_output_format(*kernel), emitter,
                                          get_optimum_words(parsed_, prefilter_words()));
    return {layout, std::move(kernel), std::move(condition)};
  } catch (const std::system_error&) {
    // Executable memory is denied, which is the host's policy and not a fault.
    if (forced_) throw;
  } catch (const std::runtime_error& error) {
    if (forced_) throw;
    warnings.push_back(std::string(backend_.name) + ": " + error.what() + "; using the slower " +
                       std::string(backend_.portable_name) + " kernel");
  }
  return {};
}

}  // namespace minsalt::detail
