#pragma once

#include <atomic>
#include <optional>

#include "io/data_file.hpp"
#include "wavefuse/abi/live.h"

namespace wavefuse::core {

// As wf_tuning.
struct SourceTuning {
  std::string address;
  double rate = 0;
  double center = 0;

  friend bool operator==(const SourceTuning&, const SourceTuning&) = default;
};

class FileReader : public DataFile, public std::enable_shared_from_this<FileReader> {
 public:
  FileReader(const Registry& registry, FileSpec spec, Warn warn);
  virtual ~FileReader();

  // The arrays in a file that can hold several. It needs no `open`.
  NamedLayouts variables();
  virtual void open();

  const wf_layout& layout() const { return layout_; }
  const std::vector<Axis>& axes() const { return axes_; }
  // WF_READ_ flags.
  std::uint32_t flags() const { return flags_; }
  // Whether it offers wf_format_source. The next two are as there, and do nothing for any other file.
  bool is_tunable() const { return source_.tune != nullptr; }
  void check(const SourceTuning& tuning);
  void tune(const SourceTuning& tuning);
  // Makes a source of unknown length end there at the latest.
  void end_at(std::int64_t length) { end_ = length; }
  // As wf_format::read.
  virtual std::int64_t read(int axis, std::int64_t start, std::int64_t count, HostSpan data);
  // Makes a source of unknown length end, though a `read` may be waiting for it on another thread. It is safe in
  // a signal handler.
  void cancel() noexcept;

 protected:
  wf_layout layout_{};
  std::vector<Axis> axes_;
  std::uint32_t flags_ = 0;

 private:
  std::int64_t read_now(int axis, std::int64_t start, std::int64_t count, HostSpan data);
  std::int64_t read_or_give_up(int axis, std::int64_t start, std::int64_t count, HostSpan data);

  void pass(decltype(wf_format_source::tune) function, Fault fault, const SourceTuning& tuning);

  wf_format_source source_{};
  std::optional<SourceTuning> tuned_;
  std::atomic<std::int64_t> end_ = INT64_MAX;
  std::atomic<bool> cancelled_ = false;
  wf_reader* reader_ = nullptr;
};

}  // namespace wavefuse::core
