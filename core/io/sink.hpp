// Where an output's samples go.
#pragma once

#include <optional>

#include "io/file_writer.hpp"
#include "io/samples/samples.hpp"
#include "io/summary.hpp"
#include "ir/builder.hpp"

namespace wavefuse::core {

struct HostArray {
  Sizes sizes;
  HostBuffer data;  // in C order
};

struct OutputReport {
  std::string name;
  DType dtype = DType::float32;
  Sizes sizes;
  std::string destination;  // empty if it has no file
  Summary summary;
  std::optional<HostArray> values;  // if the sink keeps them: all that were not taken before
};

// Takes a graph's output in pieces along its first axis. The graph puts the axes in the file's order. Any change of
// type happens here, where clipping can be counted and NaN is still visible.
class OutputSink {
 public:
  // `own` is the layout that was offered to `file`, which may be null.
  OutputSink(std::string name, const Node& value, const wf_layout& own, std::unique_ptr<FileWriter> file, bool keep,
             Warn warn);

  // The value as `append` takes it.
  NodeId arrange(Builder& builder, NodeId value) const;
  // The value's axis that comes first once it is arranged.
  int leading_axis() const;
  int axis_at(int position) const { return layout_.order[position]; }
  const std::string& name() const { return report_.name; }
  const FileWriter* file() const { return file_.get(); }

  // Whether a length is open other than that of the leading axis, so that nothing can be written yet.
  bool awaits_shape() const;
  // Gives such a sink its arranged shape, and creates its file.
  void settle(const Shape& arranged);

  // Adds `count` indices of the leading axis from `start`, in order unless the sink is shared. An array of rank 0 is
  // one index.
  void append(std::int64_t start, std::int64_t count, ConstHostSpan data);
  // The values that it has kept since the last call. None unless the leading axis has an open length.
  std::optional<HostArray> take();
  // Stops writing, if the file is a pipe or a device. Says whether it was.
  bool leave_pipe();

  // Makes what it keeps, which is (2, events), the annotations of another sink's file. It then has no report of its
  // own.
  void annotates(std::size_t sink) { annotated_ = sink; }

  // Marks a stretch of the leading axis, if its file can hold annotations.
  void annotate(Range range, const std::string& label) const;

  // What one process has appended.
  struct Tally {
    Summary summary;
    std::int64_t length = 0;
    std::int64_t clipped = 0;
  };
  // For several processes. The `first` process is the one that opened it.
  std::vector<std::string> shareable_paths() const;
  void share(const std::vector<std::string>& paths, bool first);
  Tally finish_part();
  void add_part(const Tally& part);

  // Creates every file under its temporary name. Rejects two that would be moved to the same place.
  friend void open_all(std::vector<OutputSink>& sinks);
  // Finishes every file, and only then moves each into place.
  friend std::vector<OutputReport> commit(std::vector<OutputSink>& sinks);

 private:
  void write(std::int64_t count, ConstHostSpan data);
  HostArray take_kept();
  void pass_annotations(const OutputSink& to);
  OutputReport finish();

  OutputReport report_;
  wf_layout layout_;
  std::unique_ptr<FileWriter> file_;
  Warn warn_;
  bool keep_;
  std::vector<std::byte> kept_;
  std::int64_t kept_length_ = 0;
  std::optional<std::size_t> annotated_;
  bool shared_ = false;
  Tally tally_;
};

}  // namespace wavefuse::core
