// Between the command and its module for --view, which come from one build.
#pragma once

#include "wavefuse/job.hpp"

namespace wavefuse::cli {

class Viewer {
 public:
  virtual ~Viewer() = default;
  // Listens on the loopback interface, at any free port if that is 0. Returns the page's address.
  virtual std::string serve(int port, const RunStart& start) = 0;
  // Tells the page that the run is over.
  virtual void end() = 0;
};

// Makes the job show its outputs. Refuses if the module was not built.
std::unique_ptr<Viewer> load_viewer(Job& job, const std::string& title);

}  // namespace wavefuse::cli

// The module's one exported symbol. The caller deletes the result.
extern "C" __attribute__((visibility("default"))) wavefuse::cli::Viewer* wavefuse_viewer(wavefuse::Job& job,
                                                                                         const std::string& title);
