#include "minsalt.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <format>
#include <mutex>
#include <new>
#include <set>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "async_batch.hpp"
#include "async_search.hpp"
#include "minsalt/devices.hpp"
#include "minsalt/formats.hpp"
#include "minsalt/parse.hpp"

namespace bindings = minsalt::bindings;

struct minsalt_options : bindings::Request {
  using Request::Request;
};
struct minsalt_search : bindings::AsyncSearch {
  using AsyncSearch::AsyncSearch;
};
struct minsalt_batch : bindings::AsyncBatch {
  using AsyncBatch::AsyncBatch;
};
struct minsalt_result {
  std::shared_ptr<const bindings::JobResult> value;
  std::string last_text{};
};

namespace {

constexpr double kMaxTimeoutSeconds = 1e9;

// A fixed buffer, so that reporting an error allocates nothing.
thread_local std::array<char, 1024> last_error{};

minsalt_code set_error(minsalt_code code, const std::exception& error) {
  *std::format_to_n(last_error.data(), last_error.size() - 1, "{}", error.what()).out = '\0';
  return code;
}

// Our waits are no cancellation points: unwinding out of one would abort the process.
class CancellationBlocker {
 public:
  CancellationBlocker() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state_); }
  CancellationBlocker(const CancellationBlocker&) = delete;
  CancellationBlocker& operator=(const CancellationBlocker&) = delete;
  ~CancellationBlocker() { pthread_setcancelstate(state_, nullptr); }

 private:
  int state_ = 0;
};

minsalt_code translate_exceptions(const auto& function) noexcept {
  const CancellationBlocker blocker;
  try {
    if constexpr (std::is_void_v<decltype(function())>) {
      function();
      return MINSALT_OK;
    } else {
      return function();
    }
  } catch (const std::invalid_argument& error) {
    return set_error(MINSALT_INVALID_ARGUMENT, error);
  } catch (const std::system_error& error) {
    errno = error.code().value();
    return set_error(MINSALT_SYSTEM_ERROR, error);
  } catch (const std::bad_alloc& error) {
    return set_error(MINSALT_OUT_OF_MEMORY, error);
  } catch (const std::exception& error) {
    return set_error(MINSALT_RUNTIME_ERROR, error);
  } catch (...) {
    return set_error(MINSALT_RUNTIME_ERROR, std::exception());
  }
}

template <class T>
T* require(T* pointer, std::string_view parameter_name) {
  if (pointer == nullptr) throw std::invalid_argument(std::format("{} is NULL", parameter_name));
  return pointer;
}

template <class T>
T*& clear_output(T** output, std::string_view parameter_name) {
  return *require(output, parameter_name) = nullptr;
}

std::chrono::nanoseconds to_duration(double timeout) {
  if (std::isnan(timeout)) throw std::invalid_argument("timeout is NaN");
  const double seconds = timeout < 0 ? kMaxTimeoutSeconds : std::min(timeout, kMaxTimeoutSeconds);
  return std::chrono::ceil<std::chrono::nanoseconds>(std::chrono::duration<double>(seconds));
}

minsalt_progress to_c_progress(const minsalt::Progress& progress) {
  return {progress.next.value_or(minsalt::kLastSalt), progress.next.has_value(), progress.found,
          progress.tried, progress.seconds};
}

minsalt_code return_outcome(const std::optional<bindings::Outcome>& outcome,
                            minsalt_result*& result) {
  if (!outcome) return MINSALT_PENDING;
  if (outcome->result) result = new minsalt_result{outcome->result};
  if (outcome->error) std::rethrow_exception(outcome->error);
  return MINSALT_OK;
}

void set_value(minsalt_options& options, const minsalt::Option& option, std::string value) {
  if (!option.repeatable) options.values.erase(option.name);
  options.values.add(option, std::move(value));
}

// Returns a terminated copy of `text` that is never freed.
const char* intern_string(std::string_view text) {
  static std::mutex mutex;
  static auto* const strings = new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return strings->emplace(text).first->c_str();
}

const minsalt::SearchResult& get_search_result(const minsalt_result* result) {
  return require(result, "result")->value->search;
}

std::string get_field_text(const bindings::JobResult& result, const minsalt::Hit& hit,
                           std::string_view field) {
  if (field == "salt") return std::to_string(hit.salt);
  if (field == "digest") return hit.digest.hex();
  std::string names = "salt, digest";
  for (auto& [name, value] : result.get_fields(hit)) {
    if (name == field) return std::move(value);
    names += ", " + name;
  }
  throw std::invalid_argument(
      std::format("invalid field {}: expected one of {}", minsalt::quote(field), names));
}

}  // namespace

const char* minsalt_get_error() { return last_error.data(); }

const char* minsalt_get_version() { return MINSALT_VERSION; }

minsalt_code minsalt_get_format(size_t index, const char** name) {
  return translate_exceptions([&] {
    const char*& output = clear_output(name, "name");
    if (index >= minsalt::get_formats().size()) return MINSALT_END;
    output = intern_string(minsalt::get_formats()[index].name);
    return MINSALT_OK;
  });
}

minsalt_code minsalt_get_option(const char* format, size_t index, const char** name) {
  return translate_exceptions([&] {
    const char*& output = clear_output(name, "name");
    const auto options = bindings::list_options(minsalt::get_format(require(format, "format")));
    if (index >= options.size()) return MINSALT_END;
    output = intern_string(options[index]->name);
    return MINSALT_OK;
  });
}

minsalt_code minsalt_get_device(size_t index, const char** id, const char** name) {
  return translate_exceptions([&] {
    const char*& id_output = clear_output(id, "id");
    const char*& name_output = clear_output(name, "name");
    const auto devices = minsalt::list_devices();
    if (index >= devices.size()) return MINSALT_END;
    id_output = intern_string(devices[index].id);
    name_output = intern_string(devices[index].name);
    return MINSALT_OK;
  });
}

minsalt_code minsalt_create_options(const char* format, minsalt_options** options) {
  return translate_exceptions([&] {
    minsalt_options*& output = clear_output(options, "options");
    output = new minsalt_options(require(format, "format"));
  });
}

minsalt_code minsalt_set_option(minsalt_options* options, const char* name, const char* value) {
  return translate_exceptions([&] {
    const minsalt::Option& option = require(options, "options")->get_option(require(name, "name"));
    set_value(*options, option, require(value, "value"));
  });
}

minsalt_code minsalt_set_option_bytes(minsalt_options* options, const char* name, const void* data,
                                      size_t size) {
  return translate_exceptions([&] {
    const minsalt::Option& option = require(options, "options")->get_option(require(name, "name"));
    const char* bytes = size == 0 ? "" : static_cast<const char*>(require(data, "data"));
    set_value(*options, option, bindings::encode_bytes(option, {bytes, size}));
  });
}

void minsalt_destroy_options(minsalt_options* options) { delete options; }

minsalt_code minsalt_run_search(const minsalt_options* options, minsalt_result** result) {
  return translate_exceptions([&] {
    minsalt_result*& output = clear_output(result, "result");
    bindings::AsyncSearch search(*require(options, "options"));
    return return_outcome(search.wait_for(to_duration(-1)), output);
  });
}

minsalt_code minsalt_start_search(const minsalt_options* options, minsalt_search** search) {
  return translate_exceptions([&] {
    minsalt_search*& output = clear_output(search, "search");
    output = new minsalt_search(*require(options, "options"));
  });
}

minsalt_code minsalt_wait_for_search(minsalt_search* search, double timeout,
                                     minsalt_result** result) {
  return translate_exceptions([&] {
    minsalt_result*& output = clear_output(result, "result");
    return return_outcome(require(search, "search")->wait_for(to_duration(timeout)), output);
  });
}

minsalt_code minsalt_get_search_progress(minsalt_search* search, minsalt_progress* progress) {
  return translate_exceptions([&] {
    *require(progress, "progress") = to_c_progress(require(search, "search")->get_progress());
  });
}

minsalt_code minsalt_cancel_search(minsalt_search* search) {
  return translate_exceptions([&] { require(search, "search")->cancel(); });
}

void minsalt_destroy_search(minsalt_search* search) {
  const CancellationBlocker blocker;
  delete search;
}

minsalt_code minsalt_verify_salt(const minsalt_options* options, uint64_t salt,
                                 minsalt_result** result) {
  return translate_exceptions([&] {
    minsalt_result*& output = clear_output(result, "result");
    output = new minsalt_result{std::make_shared<bindings::JobResult>(
        bindings::verify_salt(*require(options, "options"), salt))};
  });
}

minsalt_code minsalt_create_batch(const minsalt_options* settings, minsalt_batch** batch) {
  return translate_exceptions([&] {
    minsalt_batch*& output = clear_output(batch, "batch");
    output = new minsalt_batch(settings != nullptr ? *settings : minsalt_options("search"));
  });
}

minsalt_code minsalt_push_job(minsalt_batch* batch, const minsalt_options* options) {
  return translate_exceptions([&] {
    require(options, "options");
    if (require(batch, "batch")->is_full()) return MINSALT_PENDING;
    batch->push_job(*options);
    return MINSALT_OK;
  });
}

minsalt_code minsalt_pop_result(minsalt_batch* batch, double timeout, minsalt_result** result) {
  return translate_exceptions([&] {
    minsalt_result*& output = clear_output(result, "result");
    const auto outcome = require(batch, "batch")->pop(to_duration(timeout));
    return outcome || batch->has_pending_jobs() ? return_outcome(outcome, output) : MINSALT_END;
  });
}

minsalt_code minsalt_cancel_batch(minsalt_batch* batch) {
  return translate_exceptions([&] { require(batch, "batch")->cancel(); });
}

void minsalt_destroy_batch(minsalt_batch* batch) {
  const CancellationBlocker blocker;
  delete batch;
}

minsalt_code minsalt_get_status(const minsalt_result* result, minsalt_status* status) {
  static_assert(std::to_underlying(minsalt::Status::found) == MINSALT_FOUND &&
                std::to_underlying(minsalt::Status::exhausted) == MINSALT_EXHAUSTED &&
                std::to_underlying(minsalt::Status::stopped) == MINSALT_STOPPED);
  return translate_exceptions([&] {
    *require(status, "status") = static_cast<minsalt_status>(get_search_result(result).status);
  });
}

minsalt_code minsalt_get_final_progress(const minsalt_result* result, minsalt_progress* progress) {
  return translate_exceptions([&] {
    *require(progress, "progress") =
        to_c_progress(bindings::to_progress(get_search_result(result)));
  });
}

minsalt_code minsalt_get_salt(const minsalt_result* result, size_t index, uint64_t* salt) {
  return translate_exceptions([&] {
    const auto& hits = get_search_result(result).hits;
    if (index >= hits.size()) return MINSALT_END;
    *require(salt, "salt") = hits[index].salt;
    return MINSALT_OK;
  });
}

minsalt_code minsalt_get_field(minsalt_result* result, size_t index, const char* field,
                               const char** text) {
  return translate_exceptions([&] {
    const char*& output = clear_output(text, "text");
    const auto& hits = get_search_result(result).hits;
    if (index >= hits.size()) return MINSALT_END;
    result->last_text = get_field_text(*result->value, hits[index], require(field, "field"));
    output = result->last_text.c_str();
    return MINSALT_OK;
  });
}

minsalt_code minsalt_get_warning(minsalt_result* result, size_t index, const char** text) {
  return translate_exceptions([&] {
    const char*& output = clear_output(text, "text");
    const auto& warnings = require(result, "result")->value->warnings;
    if (index >= warnings.size()) return MINSALT_END;
    output = warnings[index].c_str();
    return MINSALT_OK;
  });
}

minsalt_code minsalt_get_json(minsalt_result* result, const char** text) {
  return translate_exceptions([&] {
    const char*& output = clear_output(text, "text");
    const bindings::JobResult& value = *require(result, "result")->value;
    result->last_text =
        minsalt::to_json(value.search, value.output.result_fields,
                         [&](const minsalt::Hit& hit) { return value.get_fields(hit); });
    output = result->last_text.c_str();
  });
}

void minsalt_destroy_result(minsalt_result* result) { delete result; }
