// Ownership, errors and the GIL over Python's stable ABI.
#pragma once

#include <Python.h>
#include <unistd.h>

#include <concepts>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

namespace minsalt::python {

/// Thrown when Python's error indicator is already set.
struct PythonError : std::exception {};

struct ReferenceDeleter {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Object = std::unique_ptr<PyObject, ReferenceDeleter>;

/// Owns the new reference that an API function returned, or throws if that failed.
inline Object adopt(PyObject* object) {
  if (object == nullptr) throw PythonError();
  return Object(object);
}

inline Object to_object(Object object) { return object; }
inline Object to_object(std::nullopt_t) { return adopt(Py_NewRef(Py_None)); }
inline Object to_object(std::same_as<bool> auto flag) { return adopt(PyBool_FromLong(flag)); }
inline Object to_object(double number) { return adopt(PyFloat_FromDouble(number)); }
inline Object to_object(std::uint64_t number) { return adopt(PyLong_FromUnsignedLongLong(number)); }
inline Object to_object(std::optional<std::uint64_t> number) {
  return number ? to_object(*number) : to_object(std::nullopt);
}
/// Bytes that are not UTF-8 become surrogates, as in os.fsdecode().
inline Object to_object(std::string_view text) {
  return adopt(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape"));
}

template <class... Items>
Object pack_tuple(Items&&... items) {
  return adopt(PyTuple_Pack(sizeof...(items), to_object(std::forward<Items>(items)).get()...));
}

/// The list of `convert(item)` for each item.
Object make_list(const auto& items, const auto& convert) {
  Object list = adopt(PyList_New(std::ssize(items)));
  Py_ssize_t index = 0;
  for (const auto& item : items) {
    PyList_SetItem(list.get(), index++, to_object(convert(item)).release());
  }
  return list;
}

Object make_dict(const auto& pairs) {
  Object dict = adopt(PyDict_New());
  for (const auto& [key, value] : pairs) {
    if (PyDict_SetItem(dict.get(), to_object(key).get(), to_object(value).get()) != 0) {
      throw PythonError();
    }
  }
  return dict;
}

/// A dataclass with slots. Filling them directly is several times faster than its __init__.
class Dataclass {
 public:
  Dataclass() = default;
  /// The references are never released, since this may outlive the interpreter.
  explicit Dataclass(PyObject* type)
      : type_(reinterpret_cast<PyTypeObject*>(Py_NewRef(type))),
        field_names_(adopt(PyObject_GetAttrString(type, "__slots__")).release()) {}

  /// Takes a value for each field, in the order of their declaration.
  template <class... Values>
  Object make_instance(Values&&... values) const {
    Object instance = adopt(PyType_GenericAlloc(type_, 0));
    Py_ssize_t index = 0;
    for (const Object& value : {to_object(std::forward<Values>(values))...}) {
      PyObject* name = PyTuple_GetItem(field_names_, index++);
      if (name == nullptr || PyObject_SetAttr(instance.get(), name, value.get()) != 0) {
        throw PythonError();
      }
    }
    return instance;
  }

 private:
  PyTypeObject* type_ = nullptr;
  PyObject* field_names_ = nullptr;
};

/// Releases the GIL for its lifetime.
class GilRelease {
 public:
  GilRelease() = default;
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // Before 3.14, an exiting interpreter ends a daemon thread with pthread_exit(). Unwinding
      // would release objects without the GIL, so the thread blocks instead, as 3.14 has it do.
      while (true) pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace minsalt::python
