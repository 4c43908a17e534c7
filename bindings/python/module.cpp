// minsalt._native, whose functions minsalt/_native.pyi describes. None blocks for long, so that
// the package's loops handle signals in time.
#include "conversions.hpp"
// Python.h must come first.
#include <array>
#include <span>
#include <stdexcept>
#include <typeinfo>

#include "async_batch.hpp"
#include "async_search.hpp"
#include "minsalt/backends.hpp"
#include "minsalt/devices.hpp"
#include "minsalt/formats.hpp"
#include "minsalt/parse.hpp"
#include "minsalt/run_options.hpp"
#include "posix/fork_detector.hpp"

namespace minsalt::python {
namespace {

constexpr std::chrono::milliseconds kPollInterval{10};
// More hits are converted on access, since millions would take seconds and gigabytes.
constexpr std::size_t kMaxConvertedHitCount = 1024;

using Arguments = std::span<PyObject* const>;
using SharedResult = std::shared_ptr<const bindings::JobResult>;

struct Search {
  bindings::Request request;
  std::optional<bindings::AsyncSearch> running{};
};

// A forked child inherits a capsule without its threads, so it neither uses nor destroys the value.
template <class Value>
struct CapsuleContent {
  CapsuleContent(std::in_place_t, auto&& argument)
      : value(std::forward<decltype(argument)>(argument)) {}
  bool is_inherited() { return !std::same_as<Value, SharedResult> && detector.is_inherited(); }

  detail::ForkDetector detector;
  Value value;
};

template <class Value>
CapsuleContent<Value>* get_content(PyObject* capsule) {
  return static_cast<CapsuleContent<Value>*>(PyCapsule_GetPointer(capsule, typeid(Value).name()));
}

template <class Value>
Object make_capsule(std::unique_ptr<CapsuleContent<Value>> content) {
  content->is_inherited();
  Object capsule = adopt(PyCapsule_New(content.get(), typeid(Value).name(), [](PyObject* object) {
    if (auto* owned = get_content<Value>(object); !owned->is_inherited()) delete owned;
  }));
  std::ignore = content.release();
  return capsule;
}

template <class Value>
Value& get_value(PyObject* capsule) {
  auto* content = get_content<Value>(capsule);
  if (content == nullptr) throw PythonError();
  if (content->is_inherited()) {
    throw std::runtime_error("a search that was started before fork() cannot run in the child");
  }
  return content->value;
}

// The package sets these before it calls anything else.
Dataclass hit_class;
Dataclass result_class;
PyObject* lazy_hits_class = nullptr;

Object set_result_classes(Arguments arguments) {
  hit_class = Dataclass(arguments[0]);
  result_class = Dataclass(arguments[1]);
  lazy_hits_class = Py_NewRef(arguments[2]);
  return to_object(std::nullopt);
}

Object convert_hit(const bindings::JobResult& result, const Hit& hit) {
  return hit_class.make_instance(hit.salt, hit.digest.hex(), make_dict(result.get_fields(hit)));
}

Object convert_hits(const SharedResult& result) {
  const std::vector<Hit>& hits = result->search.hits;
  if (hits.size() <= kMaxConvertedHitCount) {
    return make_list(hits, [&](const Hit& hit) { return convert_hit(*result, hit); });
  }
  const Object arguments = pack_tuple(
      make_capsule(std::make_unique<CapsuleContent<SharedResult>>(std::in_place, result)),
      hits.size());
  return adopt(PyObject_CallObject(lazy_hits_class, arguments.get()));
}

Object convert_result(const SharedResult& result) {
  const SearchResult& search = result->search;
  return result_class.make_instance(name(search.status), convert_hits(result), search.next,
                                    search.hashes, search.seconds, search.backend,
                                    make_dict(search.devices),
                                    make_dict(result->output.result_fields), std::nullopt);
}

// They are attributed to the caller of the package's function.
void issue_warnings(const bindings::JobResult& result) {
  for (const std::string& warning : result.warnings) {
    if (PyErr_WarnFormat(PyExc_RuntimeWarning, 2, "%s", warning.c_str()) != 0) throw PythonError();
  }
}

Object get_hit(Arguments arguments) {
  const SharedResult& result = get_value<SharedResult>(arguments[0]);
  return convert_hit(*result, result->search.hits.at(PyLong_AsSize_t(arguments[1])));
}

Object create_search(Arguments arguments) {
  return make_capsule(std::make_unique<CapsuleContent<Search>>(
      std::in_place, to_request(arguments[0], arguments[1], arguments[2])));
}

Object poll_search(Arguments arguments) {
  auto& search = get_value<Search>(arguments[0]);
  const auto outcome = [&] {
    const GilRelease release;
    if (!search.running) search.running.emplace(search.request);
    return search.running->wait_for(kPollInterval);
  }();
  if (!outcome) return to_object(std::nullopt);
  if (outcome->error) std::rethrow_exception(outcome->error);
  issue_warnings(*outcome->result);
  return convert_result(outcome->result);
}

Object stop_search(Arguments arguments) {
  auto& search = get_value<Search>(arguments[0]);
  if (!search.running) return to_object(std::nullopt);
  const SharedResult result = [&] {
    const GilRelease release;
    search.running->cancel();
    std::optional<bindings::Outcome> outcome;
    while (!outcome) outcome = search.running->wait_for(kPollInterval);
    return outcome->result;
  }();
  return result ? convert_result(result) : to_object(std::nullopt);
}

Object get_progress(Arguments arguments) {
  const Progress progress = get_value<Search>(arguments[0]).running.value().get_progress();
  return pack_tuple(progress.next, progress.found, progress.tried, progress.seconds);
}

Object verify(Arguments arguments) {
  const bindings::Request request = to_request(arguments[0], arguments[1], arguments[2]);
  const std::uint64_t salt = parse_number("--salt", to_text(arguments[3], "salt"));
  std::string message;
  const bindings::JobResult result = [&] {
    const GilRelease release;
    bindings::JobResult verified = bindings::verify_salt(request, salt);
    message = verified.job.message(salt);
    return verified;
  }();
  issue_warnings(result);
  return pack_tuple(result.search.status == Status::found,
                    convert_hit(result, result.search.hits[0]),
                    adopt(PyBytes_FromStringAndSize(message.data(), std::ssize(message))));
}

Object is_run_option(Arguments arguments) {
  return to_object(find_option(get_run_options(), to_text(arguments[0], "option name")) != nullptr);
}

Object create_batch(Arguments arguments) {
  const auto settings = to_request(to_object("search").get(), Py_None, arguments[0]);
  return make_capsule([&] {
    const GilRelease release;
    return std::make_unique<CapsuleContent<bindings::AsyncBatch>>(std::in_place, settings);
  }());
}

Object push_job(Arguments arguments) {
  auto& batch = get_value<bindings::AsyncBatch>(arguments[0]);
  std::optional<bindings::Request> request;
  try {
    bindings::Request converted = to_request(arguments[1], arguments[2], arguments[3]);
    add_defaults(converted, arguments[4]);
    request = std::move(converted);
  } catch (const std::invalid_argument&) {
    batch.push_error(std::current_exception());
  } catch (const PythonError&) {
    if (PyErr_ExceptionMatches(PyExc_Exception) == 0) throw;
    const Object message = adopt(PyObject_Str(to_exception(std::current_exception()).get()));
    batch.push_error(std::make_exception_ptr(
        std::invalid_argument(std::string(to_text(message.get(), "message")))));
  }
  if (request) batch.push_job(*request);
  return to_object(batch.is_full());
}

Object is_batch_full(Arguments arguments) {
  return to_object(get_value<bindings::AsyncBatch>(arguments[0]).is_full());
}

Object pop_result(Arguments arguments) {
  auto& batch = get_value<bindings::AsyncBatch>(arguments[0]);
  auto outcome = batch.pop({});
  if (!outcome && arguments[1] == Py_True) {
    const GilRelease release;
    outcome = batch.pop(kPollInterval);
  }
  if (!outcome) return to_object(std::nullopt);
  if (outcome->error) return to_exception(outcome->error);
  issue_warnings(*outcome->result);
  return convert_result(outcome->result);
}

Object cancel_batch(Arguments arguments) {
  auto* content = get_content<bindings::AsyncBatch>(arguments[0]);
  if (content == nullptr) throw PythonError();
  if (!content->is_inherited()) content->value.cancel();
  return to_object(std::nullopt);
}

Object list_formats(Arguments) {
  return make_list(get_formats(), [](const Format& format) { return format.name; });
}

Object list_options(Arguments arguments) {
  return make_list(bindings::list_options(get_format(to_text(arguments[0], "format"))),
                   [](const Option* option) {
                     return pack_tuple(option->name, option->value, option->help, option->required,
                                       option->repeatable);
                   });
}

Object list_devices(Arguments) {
  const auto devices = [] {
    const GilRelease release;
    return minsalt::list_devices();
  }();
  return make_list(devices, [](const DeviceInfo& device) {
    return pack_tuple(device.id, device.name, device.is_gpu);
  });
}

Object list_backends(Arguments) { return make_list(backends(), std::identity()); }

Object get_version(Arguments) { return to_object(MINSALT_VERSION); }

void raise_current_exception() {
  try {
    const Object error = to_exception(std::current_exception());
    PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(error.get())), error.get());
  } catch (const PythonError&) {
    return;  // The failure to convert the exception is raised in its place.
  }
}

template <Object (*function)(Arguments), Py_ssize_t kArgumentCount>
PyMethodDef define_function(const char* name) {
  const auto call = +[](PyObject*, PyObject* const* arguments, Py_ssize_t count) -> PyObject* {
    try {
      if (count != kArgumentCount) throw std::invalid_argument("wrong number of arguments");
      return function({arguments, kArgumentCount}).release();
    } catch (const std::exception&) {
      raise_current_exception();
      return nullptr;
    }
  };
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call)), METH_FASTCALL};
}

std::array functions{define_function<set_result_classes, 3>("set_result_classes"),
                     define_function<get_hit, 2>("get_hit"),
                     define_function<create_search, 3>("create_search"),
                     define_function<poll_search, 1>("poll_search"),
                     define_function<stop_search, 1>("stop_search"),
                     define_function<get_progress, 1>("get_progress"),
                     define_function<verify, 4>("verify"),
                     define_function<is_run_option, 1>("is_run_option"),
                     define_function<create_batch, 1>("create_batch"),
                     define_function<push_job, 5>("push_job"),
                     define_function<is_batch_full, 1>("is_batch_full"),
                     define_function<pop_result, 2>("pop_result"),
                     define_function<cancel_batch, 1>("cancel_batch"),
                     define_function<list_formats, 0>("list_formats"),
                     define_function<list_options, 1>("list_options"),
                     define_function<list_devices, 0>("list_devices"),
                     define_function<list_backends, 0>("list_backends"),
                     define_function<get_version, 0>("get_version"),
                     PyMethodDef{}};

PyModuleDef definition{PyModuleDef_HEAD_INIT, "minsalt._native", nullptr, 0, functions.data()};

}  // namespace
}  // namespace minsalt::python

PyMODINIT_FUNC PyInit__native() { return PyModuleDef_Init(&minsalt::python::definition); }
