#pragma once

#include "compiler/emitter.hpp"

namespace minsalt::detail {

extern const Emitter kAvx512Emitter;
extern const Emitter kAvx2Emitter;

}  // namespace minsalt::detail
