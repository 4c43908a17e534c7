minsalt_add_benchmark(io_throttle
  SOURCES memory.cpp overhead.cpp adaptive.cpp classic.cpp hand_off.cpp
  LIBRARIES minsalt::io_throttle TBB::tbb INTERNALS io_throttle)
# Apart, so that the engine's libraries do not count in the memory figures.
minsalt_add_benchmark(blocked_search
  SOURCES blocked_search.cpp LIBRARIES minsalt::io_throttle minsalt::engine)
