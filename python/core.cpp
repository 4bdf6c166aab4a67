// flopcast._core: the C++ API as it is. flopcast/__init__.py gives it Python's manners.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <system_error>

#include "flopcast/flopcast.hpp"

namespace py = pybind11;
using namespace flopcast;

PYBIND11_MODULE(_core, module) {
  using WithoutGil = py::call_guard<py::gil_scoped_release>;
  auto& input_error = py::register_exception<InputError>(module, "InputError", PyExc_ValueError);
  input_error.attr("__module__") = "flopcast";
  input_error.attr("__doc__") = "Bad input. The message has a line for each problem, with its key and its remedy.";
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const std::system_error& error) {
      PyErr_SetObject(PyExc_OSError, py::make_tuple(error.code().value(), error.what()).ptr());
    }
  });

  py::enum_<Format>(module, "Format").value("json", Format::json).value("html", Format::html);
  py::enum_<Mode>(module, "Mode").value("folded", Mode::folded).value("exact", Mode::exact);
  py::class_<Scenario>(module, "Scenario")
      .def_static("load", &Scenario::load, WithoutGil())
      .def_static("parse", &Scenario::parse, WithoutGil())
      .def("set",
           [](Scenario& scenario, const std::string& key, const std::string& value) { scenario.set(key, value); });
  py::class_<Variation>(module, "Variation").def(py::init<std::string, std::vector<std::string>>());
  py::class_<Report>(module, "Report")
      .def("write", &Report::write, WithoutGil())
      .def("save", &Report::save, WithoutGil())
      .def("save_workbook", &Report::save_workbook, WithoutGil());
  py::class_<Simulator>(module, "Simulator")
      .def(py::init<>())
      .def("simulate", &Simulator::simulate, WithoutGil())
      .def("compare", &Simulator::compare, WithoutGil())
      .def(
          "sweep",
          [](Simulator& simulator, const Scenario& scenario, const std::vector<Variation>& variations,
             const std::vector<std::string>& columns) { return simulator.sweep(scenario, variations, {columns}); },
          WithoutGil())
      .def("plan", &Simulator::plan, WithoutGil())
      .def("cancel", &Simulator::cancel);
  module.def("version", &version);
}
