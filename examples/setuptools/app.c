#include <Python.h>

#include "ibdetect_config.h"

#if IBDETECT_HAVE_IBVERBS
#include <infiniband/verbs.h>
#endif

static PyObject* transport(PyObject* module, PyObject* unused) {
#if !IBDETECT_HAVE_IBVERBS
  return PyUnicode_FromString("tcp");
#elif defined HAVE_DMABUF
  return PyUnicode_FromFormat("ibverbs: %s, with dma-buf", ibv_wc_status_str(IBV_WC_SUCCESS));
#else
  return PyUnicode_FromFormat("ibverbs: %s, without dma-buf", ibv_wc_status_str(IBV_WC_SUCCESS));
#endif
}

static PyMethodDef methods[] = {{"transport", transport, METH_NOARGS, NULL}, {0}};
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "app", NULL, -1, methods};

PyMODINIT_FUNC PyInit_app(void) { return PyModule_Create(&module); }
