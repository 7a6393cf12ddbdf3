// Reading and writing files through their format plugins.
#pragma once

#include <functional>
#include <list>
#include <mutex>

#include "graph/axis.hpp"
#include "plan/memory.hpp"
#include "registry/registry.hpp"
#include "runtime/pending_file.hpp"

namespace wavefuse::core {

// Empty text means that there is none.
struct FileSpec {
  std::string path;
  std::string name;  // of the config's entry
  std::string select;
  std::string format;
  std::uint32_t inherited = 0;  // WF_INHERITED_ flags
};

using NamedLayouts = std::vector<std::pair<std::string, wf_layout>>;

// The host's side of a wf_file.
class DataFile {
 public:
  DataFile(const DataFile&) = delete;
  DataFile& operator=(const DataFile&) = delete;

  const FileSpec& spec() const { return spec_; }
  const FormatInfo& format() const { return format_; }

 protected:
  // Chooses the format by extension. A pipe, or another file with a `format`, is raw.
  DataFile(const Registry& registry, FileSpec spec, bool writing, Warn warn);
  ~DataFile() = default;

  // Turns the plugin's failure into an Error that names the file.
  void call(Fault fault, const std::function<wf_status()>& function);

  FileSpec spec_;
  FormatInfo format_;
  wf_file file_{};
  std::list<PendingFile> pending_;
  std::vector<std::string> borrowed_;  // the temporary files to use in turn, if another process made them
  NamedLayouts variables_;

 private:
  static DataFile& of(wf_context* context) { return *reinterpret_cast<DataFile*>(context); }
  void remember(const std::string& message, const std::string& hint);

  Warn warn_;
  std::mutex mutex_;
  std::string failure_;
  std::string hint_;
};

class FileReader : public DataFile {
 public:
  FileReader(const Registry& registry, FileSpec spec, Warn warn);
  ~FileReader();

  // The arrays in a file that can hold several. It needs no `open`.
  NamedLayouts variables();
  void open();

  const wf_layout& layout() const { return layout_; }
  const std::vector<Axis>& axes() const { return axes_; }
  // WF_READ_ flags.
  std::uint32_t flags() const { return flags_; }
  // As wf_format::read.
  std::int64_t read(int axis, std::int64_t start, std::int64_t count, HostSpan data);

 private:
  wf_reader* reader_ = nullptr;
  wf_layout layout_{};
  std::vector<Axis> axes_;
  std::uint32_t flags_ = 0;
};

// Destroying it before `publish` leaves the destination as it was.
class FileWriter : public DataFile {
 public:
  // Checks that such an array can be written there. Touches no file.
  FileWriter(const Registry& registry, FileSpec spec, const wf_layout& layout, std::vector<Axis> axes, Warn warn);
  ~FileWriter();

  // How `append` wants the data.
  const wf_layout& layout() const { return layout_; }
  void create();
  // Once it is created: the temporary files that other processes may write parts of, or none.
  std::vector<std::string> shareable_paths() const;
  // Creates it in another process's `shareable_paths`.
  void join(std::vector<std::string> paths);
  void seek(std::int64_t index);
  void append(std::int64_t count, ConstHostSpan data);
  void commit();
  void publish();

 private:
  wf_writer* writer_ = nullptr;
  wf_layout layout_;
  std::vector<Axis> axes_;
};

}  // namespace wavefuse::core
