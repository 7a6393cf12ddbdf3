// wavefuse._core: the part of the Python package that needs C++. _core.pyi describes it.
#include "call.hpp"
#include "source.hpp"
#include "stream.hpp"
#include "wavefuse/describe.hpp"

namespace wavefuse::python {
namespace {

// The warnings are handed back, for the caller to reword.
nb::tuple describe_outputs(const Pipeline& pipeline, const Arrays& arrays) {
  std::vector<std::string> warnings;
  const std::vector<Port> ports = without_gil([&, types = types_of(arrays)] {
    std::vector<Port> found = pipeline.outputs(types);
    warnings.swap(pending_warnings);
    return found;
  });
  return nb::make_tuple(outputs_of(ports), warnings);
}

std::string explain(const Pipeline& pipeline, const Arrays& arrays) {
  return without_gil([&, types = types_of(arrays)] { return format_explanation(pipeline.explain(types)); });
}

Pipeline with_params(const Pipeline& pipeline, const std::map<std::string, std::string>& params) {
  return without_gil([&] { return pipeline.with_params(params); });
}

std::string stages(const std::vector<std::string>& plugins) {
  return without_gil([&] { return describe_stages({}, {.plugins = plugins, .warn = hold_warning}); });
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const char* name = error.kind() == Error::Kind::input ? "ConfigError" : "RunError";
    const std::string_view text = error.what();
    const auto message = nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
    PyErr_SetObject(nb::module_::import_("wavefuse").attr(name).ptr(), message.ptr());
  }
}

}  // namespace
}  // namespace wavefuse::python

NB_MODULE(_core, module) {
  using wavefuse::Pipeline;
  using namespace wavefuse::python;
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = wavefuse::version();
  module.def("load", load);
  module.def("run_files", run_files);
  module.def("as_bfloat16", as_bfloat16);
  module.def("stages", stages);
  module.def("functions", wavefuse::describe_functions);
  nb::class_<Pipeline>(module, "Pipeline")
      .def("input_names", &Pipeline::input_names)
      .def("output_names", &Pipeline::output_names)
      .def("on", &Pipeline::on)
      .def("with_params", with_params)
      .def("outputs", describe_outputs)
      .def("explain", explain);
  nb::class_<Call>(module, "Call")
      .def(nb::init<const Pipeline&, Arrays>())
      .def(nb::init<const Pipeline&, Arrays, const Arrays&, const std::vector<std::string>&>())
      .def("on", &Call::on)
      .def("outputs", &Call::outputs)
      .def("run_on_host", &Call::run_on_host)
      .def("run_on_device", &Call::run_on_device)
      .def("run_into", &Call::run_into)
      .def("synchronize", &Call::synchronize)
      .def("finds_events", &Call::finds_events)
      .def("collect", &Call::collect);
  nb::class_<Blocks>(module, "Blocks")
      .def(nb::init<const Pipeline&, const Arrays&, int>())
      .def("push", &Blocks::push)
      .def("push_at", &Blocks::push_at)
      .def("set", &Blocks::set)
      .def("finish", &Blocks::finish);
}
