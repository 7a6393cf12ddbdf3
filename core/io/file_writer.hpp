#pragma once

#include "io/data_file.hpp"
#include "wavefuse/abi/annotations.h"

namespace wavefuse::core {

// Destroying it before `publish` leaves the destination as it was.
class FileWriter : public DataFile {
 public:
  // Checks that such an array can be written there. Touches no file.
  FileWriter(const Registry& registry, FileSpec spec, const wf_layout& layout, std::vector<Axis> axes, Warn warn);
  ~FileWriter();

  // How `append` wants the data.
  const wf_layout& layout() const { return layout_; }
  // `layout` is its own, with any lengths that have become known.
  void create(const wf_layout& layout);
  // Where its temporary files will be moved to. A pipe or a device has none.
  std::vector<std::string> destinations() const;
  // Once it is created: the temporary files that other processes may write parts of, or none.
  std::vector<std::string> shareable_paths() const;
  // Creates it in another process's `shareable_paths`.
  void join(std::vector<std::string> paths);
  void seek(std::int64_t index);
  void append(std::int64_t count, ConstHostSpan data);
  bool can_annotate() const { return annotating_.annotate != nullptr; }
  void annotate(std::int64_t start, std::int64_t count, const std::string& label);
  void commit();
  void publish();

 private:
  wf_writer* writer_ = nullptr;
  wf_format_annotate annotating_{};
  wf_layout layout_;
  std::vector<Axis> axes_;
};

}  // namespace wavefuse::core
