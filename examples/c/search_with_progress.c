/* Searches in the background and prints the progress. Ctrl-C prints the position to resume from.
 * Usage: search_with_progress TEMPLATE [OPTION VALUE]... */
#include <inttypes.h>
#include <minsalt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static volatile sig_atomic_t is_interrupted = 0;

static void handle_interrupt(int signal_number) { is_interrupted = signal_number; }

static minsalt_code check(minsalt_code code) {
  if (code < 0) {
    fprintf(stderr, "error: %s\n", minsalt_get_error());
    exit(2);
  }
  return code;
}

int main(int argc, char** argv) {
  minsalt_options* options;
  minsalt_search* search;
  minsalt_result* result;
  minsalt_progress progress;
  minsalt_status status;
  uint64_t salt;
  const char* digest;

  if (argc % 2 != 0) {
    fprintf(stderr, "usage: %s TEMPLATE [OPTION VALUE]...\n", argv[0]);
    return 2;
  }
  check(minsalt_create_options("search", &options));
  check(minsalt_set_option(options, "template", argv[1]));
  for (int i = 2; i < argc; i += 2) check(minsalt_set_option(options, argv[i], argv[i + 1]));

  signal(SIGINT, handle_interrupt);
  check(minsalt_start_search(options, &search));
  while (check(minsalt_wait_for_search(search, 0.1, &result)) == MINSALT_PENDING) {
    if (is_interrupted) check(minsalt_cancel_search(search));
    check(minsalt_get_search_progress(search, &progress));
    fprintf(stderr, "%" PRIu64 " hashes\r", progress.hash_count);
  }

  for (size_t i = 0; check(minsalt_get_salt(result, i, &salt)) == MINSALT_OK; ++i) {
    check(minsalt_get_field(result, i, "digest", &digest));
    printf("%" PRIu64 "\t%s\n", salt, digest);
  }
  check(minsalt_get_status(result, &status));
  check(minsalt_get_final_progress(result, &progress));
  if (status == MINSALT_STOPPED) fprintf(stderr, "resume with: from %" PRIu64 "\n", progress.next);

  minsalt_destroy_result(result);
  minsalt_destroy_search(search);
  minsalt_destroy_options(options);
  return status == MINSALT_FOUND ? 0 : 1;
}
