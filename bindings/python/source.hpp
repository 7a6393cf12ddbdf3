// What is done with a _source.Source: loading it, and running it on files.
#pragma once

#include <nanobind/stl/filesystem.h>

#include <future>
#include <mutex>

#include "arrays.hpp"
#include "wavefuse/job.hpp"

namespace wavefuse::python {

template <class Value>
Value field(nb::handle source, const char* name) {
  return nb::cast<Value>(source.attr(name));
}

inline Options options_of(nb::handle source) {
  return {.params = field<std::map<std::string, std::string>>(source, "params"),
          .device = field<std::string>(source, "device"),
          .plugins = field<std::vector<std::string>>(source, "plugins"),
          .threads = field<int>(source, "threads"),
          .no_fuse = field<bool>(source, "no_fuse"),
          .tune = field<bool>(source, "tune"),
          .warn = hold_warning};
}

inline Pipeline load(nb::handle source) {
  const auto config = field<std::string>(source, "config");
  return without_gil([&, options = options_of(source), is_text = field<bool>(source, "is_text")] {
    return is_text ? Pipeline::from_text(config, options) : Pipeline(config, options);
  });
}

// As for the command, Ctrl-C ends a live input and keeps what came, and leaves no file of any other run. Python sees a
// signal only when it is asked, and a run may wait for its input for ever, so the run has a thread of its own.
inline RunReport run_until_interrupted(const Job& job) {
  std::future<RunReport> run = std::async(std::launch::async, &Job::run, job);
  std::exception_ptr interruption;
  while (without_gil([&] { return run.wait_for(std::chrono::milliseconds(50)); }) != std::future_status::ready) {
    if (PyErr_CheckSignals() == 0) continue;
    interruption = std::make_exception_ptr(nb::python_error());
    job.cancel();
  }
  if (interruption) std::rethrow_exception(interruption);
  return run.get();
}

using Files = std::map<std::string, std::filesystem::path>;

// Gives pairs of an Output and an array, for those that are `kept`.
inline nb::list run_files(nb::handle source, const Files& inputs, const Files& outputs,
                          const std::vector<std::string>& kept) {
  std::mutex mutex;
  std::vector<std::string> warnings;
  Options options = options_of(source);
  options.warn = [&](const std::string& message) {
    const std::lock_guard lock(mutex);
    warnings.push_back(message);
  };
  const auto config = field<std::string>(source, "config");
  Job job = field<bool>(source, "is_text") ? Job::from_text(config, options) : Job(config, options);
  for (const auto& [name, file] : inputs) job.input(name, file);
  for (const auto& [name, file] : outputs) job.output(name, file);
  for (const std::string& name : kept) job.keep(name);

  const auto report = std::make_shared<const RunReport>(run_until_interrupted(job));
  give_warnings(warnings);

  nb::list list;
  for (const OutputReport& output : report->outputs) {
    if (outputs.contains(output.name)) continue;
    const std::shared_ptr<const void> data(report, output.values->data());
    list.append(nb::make_tuple(output_of(output.name, output.type, output.axes), object_over(data, output.type, -1)));
  }
  return list;
}

}  // namespace wavefuse::python
