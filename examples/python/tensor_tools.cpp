// A Python extension that works on NumPy's arrays, or any library's CPU tensors, without a copy either way.
// `with_numpy.py` calls it, and `tools/check-exchange` builds it.
//
// Python's protocol passes a DLPack tensor in a capsule. Whoever takes the tensor over renames the capsule.
#include <Python.h>

#include <array>
#include <vkx/dlpack.hpp>

namespace {

using managed = DLManagedTensorVersioned;
constexpr auto unused_name = "dltensor_versioned";
constexpr auto used_name = "used_dltensor_versioned";

managed* unused_tensor_in(PyObject* capsule) {
  return PyCapsule_IsValid(capsule, unused_name) != 0
             ? static_cast<managed*>(PyCapsule_GetPointer(capsule, unused_name))
             : nullptr;
}

template <class T>
vkx::tensor<T> from_capsule(PyObject* capsule) {
  vkx::tensor<T> values = vkx::from_dlpack<T>(unused_tensor_in(capsule));
  PyCapsule_SetName(capsule, used_name);
  return values;
}

PyObject* to_capsule(const vkx::expression auto& values) {
  return PyCapsule_New(vkx::to_dlpack_versioned(values), unused_name, [](PyObject* capsule) {
    if (managed* const unused = unused_tensor_in(capsule)) unused->deleter(unused);
  });
}

template <PyObject* (*Function)(PyObject*)>
PyObject* for_python(PyObject* /*module*/, PyObject* argument) try {
  return Function(argument);
} catch (const std::exception& problem) {
  PyErr_SetString(PyExc_ValueError, problem.what());
  return nullptr;
}

PyObject* softmax(PyObject* capsule) { return to_capsule(vkx::softmax(from_capsule<float>(capsule), -1)); }

PyObject* transpose(PyObject* capsule) { return to_capsule(from_capsule<float>(capsule).transpose()); }

PyObject* clip_in_place(PyObject* capsule) {
  const auto x = from_capsule<float>(capsule);
  x.assign(vkx::clip(x, 0, 1));
  Py_RETURN_NONE;
}

std::array<PyMethodDef, 4> functions{
    {{"softmax", for_python<softmax>, METH_O, "A new tensor."},
     {"transpose", for_python<transpose>, METH_O, "A view of the same memory."},
     {"clip_in_place", for_python<clip_in_place>, METH_O, "To [0, 1]."},
     {}}};
PyModuleDef definition{
    PyModuleDef_HEAD_INIT, "tensor_tools", nullptr, -1, functions.data(), nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit_tensor_tools() { return PyModule_Create(&definition); }
