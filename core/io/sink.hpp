// Where an output's samples go.
#pragma once

#include <optional>

#include "graph/builder.hpp"
#include "runtime/data_file.hpp"
#include "runtime/samples.hpp"
#include "runtime/summary.hpp"

namespace wavefuse::core {

struct OutputReport {
  std::string name;
  DType dtype = DType::float32;
  Sizes sizes;
  std::string destination;  // empty if it has no file
  Summary summary;
  std::optional<HostBuffer> values;  // in C order, if they are to be printed
};

// Takes a graph's output in pieces along its first axis. The graph puts the axes in the file's order. Any change of
// type happens here, where clipping can be counted and NaN is still visible.
class OutputSink {
 public:
  // `own` is the layout that was offered to `file`, which may be null.
  OutputSink(std::string name, const Node& value, const wf_layout& own, std::unique_ptr<FileWriter> file, bool print,
             Warn warn);

  // The value as `append` takes it.
  NodeId arrange(Builder& builder, NodeId value) const;
  // The value's axis that comes first once it is arranged.
  int leading_axis() const;
  int axis_at(int position) const { return layout_.order[position]; }
  const FileWriter* file() const { return file_.get(); }

  void open();
  // Adds `count` indices of the leading axis from `start`, in order unless the sink is shared. An array of rank 0 is
  // one index.
  void append(std::int64_t start, std::int64_t count, ConstHostSpan data);

  // What one process has appended.
  struct Tally {
    Summary summary;
    std::int64_t length = 0;
    std::int64_t clipped = 0;
  };
  // For shared_sinks.hpp. The `first` process is the one that opened it.
  std::vector<std::string> shareable_paths() const;
  void share(const std::vector<std::string>& paths, bool first);
  Tally finish_part();
  void add_part(const Tally& part);

  // Finishes every file, and only then moves each into place.
  friend std::vector<OutputReport> commit(std::vector<OutputSink>& sinks);

 private:
  void write(std::int64_t count, ConstHostSpan data);
  OutputReport finish();

  OutputReport report_;
  wf_layout layout_;
  std::unique_ptr<FileWriter> file_;
  Warn warn_;
  bool print_;
  std::vector<std::byte> kept_;
  bool shared_ = false;
  Tally tally_;
};

}  // namespace wavefuse::core
