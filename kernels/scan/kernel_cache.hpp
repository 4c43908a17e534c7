#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "layout/kernel.hpp"
#include "layout/layout.hpp"
#include "scan/backend.hpp"
#include "scan/condition_kernel.hpp"

namespace minsalt::detail {

/// A job's kernels, one for each length of salt. Each starts portable, and is replaced by a
/// compiled one when that will pay. Threads share the cache; while one compiles, the others go on.
class KernelCache {
 public:
  struct Choice {
    std::shared_ptr<const Kernel> kernel;
    /// Null if masked words are the whole prefilter.
    std::shared_ptr<const ConditionKernel> condition;
    /// The salts that the kernel covers.
    Range salts;
    /// Ask again after hashing this many, since a compiled kernel may then be due.
    std::uint64_t refresh_count = 0;
    /// Each is returned once: the prefilter is ineffective, or a compiled kernel failed its
    /// self-test.
    std::vector<std::string> warnings;
  };

  /// A `forced` back end compiles at once, and throws if it cannot.
  KernelCache(const ParsedJob& parsed, const Backend& backend, bool forced);

  /// The kernel for `salt`. The caller has hashed `hashed_count` salts since its last call.
  Choice get_kernel(std::uint64_t salt, std::uint64_t hashed_count);
  const Target& target() const { return *backend_.target; }
  const std::vector<unsigned>& prefilter_words() const { return condition_plan_.words; }
  /// The compiling back end if any of its kernels has run, and otherwise the portable one.
  std::string_view backend() const;

 private:
  struct Entry {
    std::shared_ptr<const Layout> layout;
    std::shared_ptr<const Kernel> kernel;
    std::shared_ptr<const ConditionKernel> condition;
    bool compile_tried = false;
  };

  std::shared_ptr<Entry> entry_for(std::uint64_t salt);
  bool compiling_pays(const Layout& layout, std::uint64_t from) const;
  /// The kernel is null if the back end is not forced and it cannot be had. Call it unlocked.
  Entry compile(const std::shared_ptr<const Layout>& layout, std::vector<std::string>& warnings);
  /// Call it locked.
  std::shared_ptr<const ConditionProgram> get_condition_program(const Kernel& kernel);
  Rows::Format get_output_format(const Kernel& kernel) const;

  const ParsedJob& parsed_;
  const Backend& backend_;
  bool forced_;
  Midstate leading_;
  ConditionPlan condition_plan_;

  mutable std::mutex mutex_;
  std::map<std::uint64_t, std::shared_ptr<Entry>> by_last_salt_;
  /// By the size of a kernel's output words.
  std::map<std::size_t, std::shared_ptr<const ConditionProgram>> condition_programs_;
  std::vector<std::string> pending_warnings_;
  double blocks_hashed_ = 0;
  bool compiled_ = false;
};

}  // namespace minsalt::detail
