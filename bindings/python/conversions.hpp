// Python values to requests, and exceptions to Python values.
#pragma once

#include "objects.hpp"
// Python.h must come first.
#include "request.hpp"

namespace minsalt::python {

/// The UTF-8 of a str, valid as long as the object. `role` names it in the error for another type.
std::string_view to_text(PyObject* object, std::string_view role);

/// `options` is a dict. `operand` is None, or the value of the format's operand. Throws
/// std::invalid_argument for an unknown name or a value of the wrong type.
bindings::Request to_request(PyObject* format_name, PyObject* operand, PyObject* options);

/// Adds each item of the dict `defaults` that the request does not override. Throws as
/// to_request().
void add_defaults(bindings::Request& request, PyObject* defaults);

/// The exception that stands for `error`. For a PythonError it takes the error indicator.
Object to_exception(const std::exception_ptr& error);

}  // namespace minsalt::python
