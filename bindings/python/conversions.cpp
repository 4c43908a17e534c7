#include "conversions.hpp"

#include <array>
#include <charconv>
#include <format>
#include <new>
#include <stdexcept>
#include <system_error>
#include <utility>
#include <vector>

#include "minsalt/detail/option_defaults.hpp"

namespace minsalt::python {
namespace {

std::string get_type_name(PyObject* object) {
  return std::string(to_text(adopt(PyType_GetName(Py_TYPE(object))).get(), "type name"));
}

std::string to_bytes(PyObject* object) {
  const Object bytes = adopt(PyBytes_FromObject(object));
  return {PyBytes_AsString(bytes.get()), static_cast<std::size_t>(PyBytes_Size(bytes.get()))};
}

std::string format_float(double number) {
  std::array<char, 400> buffer{};  // The longest double has 327 characters without an exponent.
  return {buffer.data(),
          std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::fixed).ptr};
}

std::string to_option_value(const Option& option, PyObject* value) {
  if (PyUnicode_Check(value)) return std::string(to_text(value, option.name));
  // 0xdead would become the valid hex "57005", and 0x0000 would lose its length.
  const bool takes_number = !bindings::takes_hex(option);
  const bool is_numeric =
      option.value == "N" || option.value == "N|auto" || option.value == "DURATION";
  if (PyBool_Check(value)) {
    if (option.is_flag()) return value == Py_True ? "true" : "false";
  } else if (PyIndex_Check(value)) {
    const Object text = adopt(PyNumber_ToBase(value, 10));
    if (takes_number) return std::string(to_text(text.get(), option.name));
  } else if (PyFloat_Check(value)) {
    // A data frame has NaN for an empty cell, which must not be hashed as "nan".
    if (is_numeric || option.is_flag()) return format_float(PyFloat_AsDouble(value));
  } else if (PyObject_CheckBuffer(value)) {
    return bindings::encode_bytes(option, to_bytes(value));
  } else if (PyDict_Check(value)) {
    if (option.value == "JSON") {
      const Object json = adopt(PyImport_ImportModule("json"));
      return to_option_value(option,
                             adopt(PyObject_CallMethod(json.get(), "dumps", "(O)", value)).get());
    }
  } else if (PyObject_HasAttrString(value, "__fspath__") != 0) {
    PyObject* bytes = nullptr;
    PyUnicode_FSConverter(value, static_cast<void*>(&bytes));
    return to_bytes(adopt(bytes).get());
  }
  const char* text_types = is_numeric ? "str or a number" : "str or bytes";
  throw std::invalid_argument(std::format("invalid --{}: expected {}, not {}", option.name,
                                          option.is_flag() ? "bool" : text_types,
                                          get_type_name(value)));
}

void add_values(bindings::Request& request, const Option& option, PyObject* value) {
  if (value == Py_None) return;
  if (!option.repeatable || (!PyList_Check(value) && !PyTuple_Check(value))) {
    request.values.add(option, to_option_value(option, value));
    return;
  }
  const Object items = adopt(PySequence_Tuple(value));
  for (Py_ssize_t index = 0; index < PyTuple_Size(items.get()); ++index) {
    request.values.add(option, to_option_value(option, PyTuple_GetItem(items.get(), index)));
  }
}

// Calls `function(option, value)` for each item of the dict `options`.
void for_each_option(const bindings::Request& request, PyObject* options, const auto& function) {
  PyObject* key = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t position = 0; PyDict_Next(options, &position, &key, &value) != 0;) {
    std::string_view name = to_text(key, "option name");
    // `from` is a keyword.
    if (name.ends_with('_')) name.remove_suffix(1);
    function(request.get_option(name), value);
  }
}

Object take_python_error() {
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return Object(value);
}

Object construct(PyObject* type, const Object& arguments) {
  return adopt(PyObject_CallObject(type, arguments.get()));
}

}  // namespace

std::string_view to_text(PyObject* object, std::string_view role) {
  if (!PyUnicode_Check(object)) {
    throw std::invalid_argument(
        std::format("invalid {}: expected str, not {}", role, get_type_name(object)));
  }
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(object, &size);
  if (text == nullptr) throw PythonError();
  return {text, static_cast<std::size_t>(size)};
}

bindings::Request to_request(PyObject* format_name, PyObject* operand, PyObject* options) {
  bindings::Request request(to_text(format_name, "format"));
  if (operand != Py_None) {
    if (!request.format->operand) {
      throw std::invalid_argument(
          std::format("the format {} takes no positional argument", request.format->name));
    }
    add_values(request, *request.format->operand, operand);
  }
  for_each_option(request, options, [&](const Option& option, PyObject* value) {
    add_values(request, option, value);
  });
  return request;
}

void add_defaults(bindings::Request& request, PyObject* defaults) {
  // All are selected before any is added, since one default does not override another.
  std::vector<std::pair<const Option*, PyObject*>> selected;
  for_each_option(request, defaults, [&](const Option& option, PyObject* value) {
    if (!detail::overrides_default(request.values, option.name))
      selected.emplace_back(&option, value);
  });
  for (const auto& [option, value] : selected) add_values(request, *option, value);
}

Object to_exception(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const PythonError&) {
    return take_python_error();
  } catch (const std::invalid_argument& cause) {
    return construct(PyExc_ValueError, pack_tuple(cause.what()));
  } catch (const std::system_error& cause) {
    return construct(PyExc_OSError,
                     pack_tuple(static_cast<std::uint64_t>(cause.code().value()), cause.what()));
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
    return take_python_error();
  } catch (const std::exception& cause) {
    return construct(PyExc_RuntimeError, pack_tuple(cause.what()));
  }
}

}  // namespace minsalt::python
