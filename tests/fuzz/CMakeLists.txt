minsalt_add_test(fuzz SOURCES format_values.cpp fuzz_test.cpp url_lists.cpp
                 LIBRARIES minsalt::formats minsalt::engine minsalt_fetch_run)
# AddressSanitizer's fake stack makes a long run of exceptions many times slower.
set_property(TEST fuzz APPEND PROPERTY ENVIRONMENT "ASAN_OPTIONS=detect_stack_use_after_return=0")

add_library(minsalt_libfuzzer OBJECT EXCLUDE_FROM_ALL libfuzzer.cpp)
minsalt_configure(minsalt_libfuzzer)
target_include_directories(minsalt_libfuzzer PRIVATE ..)
if(MINSALT_LIBFUZZER)
  find_library(MINSALT_LIBFUZZER_LIBRARY clang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}
               PATHS /usr/lib/llvm-22/lib/clang/22/lib/linux REQUIRED)
  target_compile_options(minsalt_libfuzzer PRIVATE -fno-sanitize-coverage=trace-pc,trace-cmp)
  target_compile_definitions(test_fuzz PRIVATE MINSALT_LIBFUZZER)
  target_link_libraries(test_fuzz PRIVATE minsalt_libfuzzer ${MINSALT_LIBFUZZER_LIBRARY})
  target_link_options(test_fuzz PRIVATE LINKER:--wrap=__sanitizer_cov_trace_pc)
endif()
