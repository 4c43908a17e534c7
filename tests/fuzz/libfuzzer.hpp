#pragma once

#include <functional>
#include <string>
#include <vector>

namespace minsalt::test {

/// Has libFuzzer call `run_case` with mutants of `samples` for $MINSALT_FUZZ_SECONDS, and then ends
/// the process. It keeps its corpus, and any input that fails, in the working directory.
[[noreturn]] void run_libfuzzer(const std::vector<std::string>& samples,
                                std::function<void(const std::string&)> run_case);

}  // namespace minsalt::test
