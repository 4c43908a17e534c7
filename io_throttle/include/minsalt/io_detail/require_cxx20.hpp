// As the kernels' header of this name, on which this library does not depend.
#pragma once

#if __cplusplus < 202002L
#error "minsalt requires C++20 or later: compile with -std=c++23"
// A missing file ends the compilation, which would otherwise bury that message in others.
#include <stopping after the error above>
#endif
