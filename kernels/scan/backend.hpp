#pragma once

#include <span>
#include <string_view>

#include "compiler/emitter.hpp"
#include "job/parsed_job.hpp"
#include "portable/target.hpp"

namespace minsalt::detail {

struct Backend {
  std::string_view name;
  /// Runs the job, or starts it where there is an emitter.
  const Target* target = nullptr;
  const Emitter* emitter = nullptr;
  /// Where there is an emitter: the back end that has only the target.
  std::string_view portable_name;
  /// It has nothing for any hash but SHA-256.
  bool sha256_only = false;
};

/// The ones that this processor can run, best first.
std::span<const Backend> processor_backends();

/// The one called `name`, or the best if that is empty. If it has nothing for a stage of `parsed`,
/// the next.
const Backend& choose_backend(std::span<const Backend> backends, std::string_view name,
                              const ParsedJob& parsed);

}  // namespace minsalt::detail
