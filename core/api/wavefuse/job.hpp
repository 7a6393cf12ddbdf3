// Runs a config on files and pipes, as the command does. Link wavefuse::wavefuse.
//
//   wavefuse::Job job("psd.yaml");
//   const wavefuse::RunReport report = job.input("iq", "capture.cs16").output("psd", "psd.npy").run();
#pragma once

#include <cstddef>
#include <optional>
#include <variant>

#include "wavefuse/watch.hpp"

#pragma GCC visibility push(default)

namespace wavefuse {

struct RunStart {
  std::string device;  // "cpu", "cuda:N" or "cuda:N,M,..."
  std::string device_name;
  bool writes_standard_output = false;
  std::vector<LiveParameter> live;
  bool takes_time = false;  // it has a live input, or a file that `watch` plays
};

struct OutputReport {
  std::string name;
  ArrayType type;
  std::string file;  // empty if it has none
  // Over the finite values, or their magnitudes if complex. With none, low is above high.
  double low = 0;
  double high = 0;
  std::int64_t nans = 0;
  std::int64_t infinities = 0;
  std::optional<std::vector<std::byte>> values;  // in C order, if it is kept, or its entry has `print: true`
  std::vector<AxisInfo> axes;                    // from `run`
};

// An output against an unfused run on the CPU in double precision.
struct Comparison {
  std::string name;
  std::optional<double> error;  // relative, in the L2 norm; none if there is no reference for it
  double tolerance = 0;
  bool passed = false;
};

struct RunReport {
  std::vector<OutputReport> outputs;  // empty if a comparison failed, since no file is written then
  std::vector<Comparison> comparisons;
  std::vector<std::string> unverified;  // each names a stage, and says why
  std::int64_t lost_samples = 0;        // that never arrived at an input, and were taken as zeros
};

// A config with the files and settings to run it on. It is a cheap handle, whose copies share everything. Each of
// `run` and the reports below it loads the config and opens the inputs anew, and throws an Error for any fault.
class Job {
 public:
  // The device may be a list, as in "cuda:0,1". During a run, `warn` may be called on any thread.
  explicit Job(const std::string& config_path, const Options& options = {});
  // Paths in the text are relative to the working folder.
  static Job from_text(std::string_view yaml, const Options& options = {});

  // FILE, FILE#SELECT or an address, in place of an entry's own. "-" is standard input or output. Where there is only
  // one entry, the name may be empty.
  Job& input(const std::string& name, const std::string& file);
  Job& output(const std::string& name, const std::string& file);
  // Puts an output's values in the report, and writes no file for it.
  Job& keep(const std::string& name);
  // Input samples at a time, and a cap on working memory. With 0, the run chooses.
  Job& chunk(std::int64_t samples);
  Job& memory(std::int64_t bytes);
  // Ends the run after so much signal.
  Job& duration(double seconds);
  Job& verify(std::optional<double> tolerance = {});
  // Shares the run with the processes that mpirun or srun started beside this one, if any. The program must not use MPI
  // itself. Only the first process gets callbacks, warnings and a report, and only the first to fail gets a message.
  Job& join_processes();
  // These are called on the thread that called `run`, and may throw to end it. The first comes when the config has
  // passed its checks. `done` and `total` are bytes, and `total` is 0 if it is not known.
  Job& on_start(std::function<void(const RunStart&)> callback);
  Job& on_progress(std::function<void(std::string_view activity, std::int64_t done, std::int64_t total)> callback);
  // For each input or output that is an address, once that is open.
  Job& on_open(std::function<void(const std::string& name, const std::string& address)> callback);
  // Shows each output as it arrives, and a few times a second how the run is doing. A file that has a rate is then
  // played at that rate. These are called on any thread, and hold the run up until they return.
  Job& watch(std::function<void(const Preview&)> preview, std::function<void(const Status&)> status);

  // Returns when every input has ended and all the files are in place. One run at a time.
  RunReport run() const;
  // Runs once for each file that matches a pattern of the shell's, as that input, with its name less its extension for
  // {stem} in the outputs' files. Plans are reused, and small files overlap. A file's fault ends only its own run. Each
  // file's report or fault is given on this thread, in natural order. There is no progress, and no joining of
  // processes.
  using Outcome = std::variant<RunReport, Error>;
  void run_each(const std::string& name, const std::string& pattern,
                const std::function<void(const std::string& file, const Outcome&)>& done) const;
  // If the run has a live input, such as a pipe, this ends it and returns true: `run` finishes its files and returns.
  // Otherwise, or the second time, `run` writes no file, and throws before its next chunk. So do later runs.
  // It is safe on any thread, and in a signal handler.
  bool cancel() const noexcept;
  // Changes parameters that the config lists as `live`, between two chunks of the run that another thread has under
  // way. A change that is refused changes nothing.
  void set(const std::map<std::string, std::string>& params) const;

  // These give the JSON that the commands of the same names do. None writes an output.
  std::string check() const;
  // With an `arch` such as "sm_90", it plans for a typical GPU of that kind. `emit` is a folder for the CUDA source.
  std::string explain(const std::string& arch = {}, const std::string& emit = {}) const;
  // With `runs` 0 it takes about half a second.
  std::string bench(int runs = 0) const;
  // The graph as text, after a pass of the compiler, or with no name as the stages built it. It is for people to read:
  // its form and the passes' names may change.
  std::string graph(const std::string& pass = {}, const std::string& arch = {}) const;

  struct State;

 private:
  std::shared_ptr<State> state_;
};

// Removes the temporary files of every run that is under way, for a signal handler that is about to end the process.
void remove_unfinished_files() noexcept;

}  // namespace wavefuse

#pragma GCC visibility pop
