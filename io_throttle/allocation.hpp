#pragma once

#include <oneapi/tbb/tbb_allocator.h>

#include <memory>

namespace minsalt::io_detail {

// The sanitizers track only the standard allocator.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
template <class T>
using PoolAllocator = std::allocator<T>;
#else
template <class T>
using PoolAllocator = tbb::tbb_allocator<T>;
#endif

}  // namespace minsalt::io_detail
