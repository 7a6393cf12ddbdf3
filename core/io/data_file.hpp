// What reading and writing a file through its format plugin share.
#pragma once

#include <array>
#include <functional>
#include <list>
#include <mutex>

#include "frontend/registry/registry.hpp"
#include "io/losses.hpp"
#include "io/pending_file.hpp"
#include "ir/axis.hpp"
#include "plan/memory.hpp"

namespace wavefuse::core {

// Empty text means that there is none.
struct FileSpec {
  std::string path;
  std::string name;  // of the config's entry
  std::string select;
  std::string format;
  std::uint32_t inherited = 0;  // WF_INHERITED_ flags

  friend bool operator==(const FileSpec&, const FileSpec&) = default;
};

using NamedLayouts = std::vector<std::pair<std::string, wf_layout>>;

// The host's side of a wf_file.
class DataFile {
 public:
  DataFile(const DataFile&) = delete;
  DataFile& operator=(const DataFile&) = delete;

  const FileSpec& spec() const { return spec_; }
  const FormatInfo& format() const { return format_; }
  // What the reader has reported so far.
  Losses losses();
  std::int64_t lost_samples();

 protected:
  // Chooses the format by extension. A pipe, or another file with a `format`, is raw.
  DataFile(const Registry& registry, FileSpec spec, bool writing, Warn warn);
  ~DataFile() = default;

  // The ABI passes WF_MAX_RANK pointers.
  static std::array<Axis*, WF_MAX_RANK> axis_pointers(std::vector<Axis>& axes);
  // Turns the plugin's failure into an Error that names the file.
  void call(Fault fault, const std::function<wf_status()>& function);
  void warn(const std::string& text);
  // No warning is passed on after this.
  void fall_silent();

  FileSpec spec_;
  FormatInfo format_;
  wf_file file_{};
  std::list<PendingFile> pending_;
  std::vector<std::string> borrowed_;  // the temporary files to use in turn, if another process made them
  NamedLayouts variables_;

 private:
  static DataFile& of(wf_context* context) { return *reinterpret_cast<DataFile*>(context); }
  void remember(const std::string& message, const std::string& hint);
  void note_loss(std::int64_t start, std::int64_t count);

  Warn warn_;
  std::mutex mutex_;
  std::string failure_;
  std::string hint_;
  Losses losses_;
  std::uint64_t loss_reports_ = 0;
};

}  // namespace wavefuse::core
