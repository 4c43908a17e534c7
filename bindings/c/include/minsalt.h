/* The C API of minsalt, for C99 and C++. The manual is docs/c-api.md.
 *
 * One thread at a time may use a handle, unless a function says otherwise. A function that fails
 * sets its output handle to NULL, and each destroy function accepts NULL. Timeouts are in seconds;
 * a negative one is infinite. The library never calls back. */
#ifndef MINSALT_H
#define MINSALT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct minsalt_options minsalt_options;
typedef struct minsalt_search minsalt_search;
typedef struct minsalt_batch minsalt_batch;
typedef struct minsalt_result minsalt_result;

/* Errors are negative. */
typedef enum minsalt_code {
  MINSALT_OK = 0,
  MINSALT_PENDING = 1, /* The timeout expired, or the batch is full: call again later. */
  MINSALT_END = 2,     /* There is no further item. */
  MINSALT_INVALID_ARGUMENT = -1,
  MINSALT_SYSTEM_ERROR = -2, /* errno is set. */
  MINSALT_OUT_OF_MEMORY = -3,
  MINSALT_RUNTIME_ERROR = -4
} minsalt_code;

typedef enum minsalt_status {
  MINSALT_FOUND = 0,     /* All requested hits were found. */
  MINSALT_EXHAUSTED = 1, /* The range ended first. */
  MINSALT_STOPPED = 2    /* The search was cancelled, or its "timeout" expired. */
} minsalt_status;

typedef struct minsalt_progress {
  uint64_t next; /* Every salt below this is checked: the "from" of a resumed search. */
  int has_next;  /* 0 once the salt 2^64-1 is checked. */
  uint64_t hit_count;
  uint64_t hash_count;
  double seconds;
} minsalt_progress;

/* The message of this thread's last error, valid until its next one. */
const char* minsalt_get_error(void);
const char* minsalt_get_version(void);
/* These enumerate from index 0 until MINSALT_END. The strings are never freed. */
minsalt_code minsalt_get_format(size_t index, const char** name);
minsalt_code minsalt_get_option(const char* format, size_t index, const char** name);
minsalt_code minsalt_get_device(size_t index, const char** id, const char** name);

/* A format ("search", "create2", ...) and its options, named as on the command line without the
 * dashes: "template", "hash", "threads", "device", "timeout", "checkpoint". A flag takes "true".
 * Names are checked here, and values when they are used. Users of `options` make their own copy.
 * A second value replaces the first, except that a repeatable option keeps both. */
minsalt_code minsalt_create_options(const char* format, minsalt_options** options);
minsalt_code minsalt_set_option(minsalt_options* options, const char* name, const char* value);
/* Takes any bytes. For an option whose value is hex, they are the decoded value. */
minsalt_code minsalt_set_option_bytes(minsalt_options* options, const char* name, const void* data,
                                      size_t size);
void minsalt_destroy_options(minsalt_options* options);

/* Searches until the end. If a checkpoint cannot be saved, it fails but still sets `result`. */
minsalt_code minsalt_run_search(const minsalt_options* options, minsalt_result** result);
/* The same in the background, after at most about 5 ms on the calling thread. Any thread may wait,
 * read the progress and cancel. Destroying a search cancels it and waits for its end. */
minsalt_code minsalt_start_search(const minsalt_options* options, minsalt_search** search);
minsalt_code minsalt_wait_for_search(minsalt_search* search, double timeout,
                                     minsalt_result** result);
minsalt_code minsalt_get_search_progress(minsalt_search* search, minsalt_progress* progress);
minsalt_code minsalt_cancel_search(minsalt_search* search);
void minsalt_destroy_search(minsalt_search* search);

/* The result has the salt as its one hit. Its status is MINSALT_FOUND only if the salt passes. */
minsalt_code minsalt_verify_salt(const minsalt_options* options, uint64_t salt,
                                 minsalt_result** result);

/* Many jobs, with results in their order. `settings` holds only run options, or is NULL. */
minsalt_code minsalt_create_batch(const minsalt_options* settings, minsalt_batch** batch);
/* Never blocks. On MINSALT_PENDING the job was not added: pop a result first. */
minsalt_code minsalt_push_job(minsalt_batch* batch, const minsalt_options* options);
/* Returns an invalid job's error in its position, and MINSALT_END if no job is pending. */
minsalt_code minsalt_pop_result(minsalt_batch* batch, double timeout, minsalt_result** result);
/* Abandons the jobs that have not ended. Any thread may call it. */
minsalt_code minsalt_cancel_batch(minsalt_batch* batch);
void minsalt_destroy_batch(minsalt_batch* batch);

/* A `text` is valid until the next call with the same result. An index past the last hit or warning
 * gives MINSALT_END. A field is "digest" or another key of a hit in the JSON, such as "address". */
minsalt_code minsalt_get_status(const minsalt_result* result, minsalt_status* status);
minsalt_code minsalt_get_final_progress(const minsalt_result* result, minsalt_progress* progress);
minsalt_code minsalt_get_salt(const minsalt_result* result, size_t index, uint64_t* salt);
minsalt_code minsalt_get_field(minsalt_result* result, size_t index, const char* field,
                               const char** text);
minsalt_code minsalt_get_warning(minsalt_result* result, size_t index, const char** text);
minsalt_code minsalt_get_json(minsalt_result* result, const char** text);
void minsalt_destroy_result(minsalt_result* result);

#ifdef __cplusplus
}
#endif
#endif
