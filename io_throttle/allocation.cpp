#include "allocation.hpp"

#include <minsalt/io_detail/state.hpp>

namespace minsalt::io_detail {

void* Pooled::operator new(std::size_t size) { return PoolAllocator<char>().allocate(size); }

void Pooled::operator delete(void* memory, std::size_t size) noexcept {
  PoolAllocator<char>().deallocate(static_cast<char*>(memory), size);
}

}  // namespace minsalt::io_detail
