// What a file format is told, and how it describes an array.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wavefuse/abi/extensions.h"
#include "wavefuse/sdk/error.hpp"
#include "wavefuse/sdk/types.hpp"

namespace wavefuse::sdk {

// How an array is stored: densely, and in native byte order. The host decodes and encodes it in the graph.
struct Layout {
  static constexpr std::int64_t unknown = -1;

  DType dtype = DType::float32;  // of the stored elements
  Sizes shape = {};              // as users index it; the slowest stored axis may be `unknown`
  Axes order = {};               // the axes from the slowest stored to the fastest; empty for C order
  bool pairs = false;            // each value is two real elements: I, then Q
  double offset = 0;             // a value is (element - offset) * scale
  double scale = 1;
  Quantity quantity = Quantity::unknown;
  std::vector<Axis> axes = {};  // one for each axis, or none

  int rank() const { return static_cast<int>(shape.size()); }
  // The axis at a position in the stored order.
  int stored_axis(int position) const { return order.empty() ? position : order.at(position); }
  std::int64_t value_bytes() const { return size_of(dtype) * (pairs ? 2 : 1); }
};

namespace detail {

inline Layout from_abi(const wf_layout& in, const wf_axis* const* axes) {
  Layout out{DType{in.dtype}, Sizes(in.shape, in.shape + in.rank), Axes(in.order, in.order + in.rank), in.pairs != 0};
  if (in.scaled != 0) {
    out.offset = in.offset;
    out.scale = in.scale;
  }
  out.quantity = Quantity{in.quantity};
  out.axes.resize(in.rank);
  for (int axis = 0; axis < in.rank; ++axis) copy_sized<wf_axis>(out.axes[axis], *axes[axis]);
  return out;
}

inline wf_layout to_abi(const Layout& in) {
  if (in.rank() > WF_MAX_RANK) fail(text("the array has ", in.rank(), " axes, and the limit is ", WF_MAX_RANK));
  wf_layout out{};
  out.size = sizeof out;
  out.dtype = wf_dtype(in.dtype);
  out.rank = in.rank();
  out.pairs = in.pairs ? 1 : 0;
  out.scaled = in.offset != 0 || in.scale != 1 ? 1 : 0;
  out.offset = in.offset;
  out.scale = in.scale;
  out.quantity = static_cast<std::int32_t>(in.quantity);
  for (int axis = 0; axis < in.rank(); ++axis) {
    out.shape[axis] = in.shape[axis];
    out.order[axis] = in.stored_axis(axis);
  }
  return out;
}

}  // namespace detail

// A file that is being read or written. A reader or a writer may keep a copy.
class File {
 public:
  explicit File(const wf_file& file) : file_(&file) {}

  // "-" is standard input or output.
  std::string path() const { return or_empty(file_->path); }
  // The name, `select` and `format` of the config's entry. Each is empty if there is none.
  std::string name() const { return or_empty(file_->name); }
  std::string select() const { return or_empty(file_->select); }
  std::string format() const { return or_empty(file_->format); }
  // Whether they were written for another file, which this one replaces. They then apply only where needed.
  bool inherits_select() const { return (file_->inherited & WF_INHERITED_SELECT) != 0; }
  bool inherits_format() const { return (file_->inherited & WF_INHERITED_FORMAT) != 0; }

  void warn(const std::string& message) const { file_->reporter.warn(file_->reporter.context, message.c_str()); }

  // For a reader: `count` indices of the slowest stored axis, from `start`, never arrived, and it gives 0 for them.
  void lost(std::int64_t start, std::int64_t count) const {
    const auto* loss = static_cast<const wf_file_loss*>(WF_HOST_EXTENSION(file_, WF_FILE_LOSS));
    if (loss == nullptr) return warn(text(count, " samples from ", start, " were lost, and are zeros"));
    loss->lost(file_->reporter.context, start, count);
  }

  // Where a writer really writes `final_path`, which is path() or a companion. The host moves it into place.
  std::string writable_path(const std::string& final_path) const {
    const char* const result = file_->writable_path(file_->reporter.context, final_path.c_str());
    if (result == nullptr) throw detail::HostFailure();
    return result;
  }

  // Reports one variable, from a format's `list`.
  void found(const std::string& variable, const Layout& layout) const {
    const wf_layout converted = detail::to_abi(layout);
    file_->found(file_->reporter.context, variable.c_str(), &converted);
  }

 private:
  static std::string or_empty(const char* words) { return words != nullptr ? words : ""; }

  const wf_file* file_;
};

}  // namespace wavefuse::sdk
