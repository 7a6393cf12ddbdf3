#include "io/sink.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "io/samples/layout.hpp"

namespace wavefuse::core {
namespace {

// From the layout's order of axes to C order.
HostBuffer in_c_order(ConstHostSpan stored, const wf_layout& layout, const Sizes& sizes, std::int64_t value_bytes) {
  Sizes strides(sizes.size());
  std::int64_t stride = value_bytes;
  for (int position = layout.rank - 1; position >= 0; --position) {
    strides[layout.order[position]] = std::exchange(stride, stride * sizes[layout.order[position]]);
  }
  HostBuffer result(stored.size());
  if (std::is_sorted(layout.order, layout.order + layout.rank)) {
    std::ranges::copy(stored, result.data());
    return result;
  }
  for (std::int64_t flat = 0; flat < std::ssize(stored) / value_bytes; ++flat) {
    std::int64_t offset = 0;
    std::int64_t rest = flat;
    for (int axis = layout.rank - 1; axis >= 0; rest /= sizes[axis--]) offset += rest % sizes[axis] * strides[axis];
    std::copy_n(stored.data() + offset, value_bytes, result.span().data() + flat * value_bytes);
  }
  return result;
}

// A format may write companions beside the file that it was given, as SigMF does, and only it knows their names.
void check_distinct(const std::vector<OutputSink>& sinks) {
  std::map<std::string, const FileSpec*> writers;
  for (const OutputSink& sink : sinks) {
    if (sink.file() == nullptr) continue;
    const FileSpec& spec = sink.file()->spec();
    for (const std::string& path : sink.file()->destinations()) {
      const FileSpec* const other = writers.emplace(path, &spec).first->second;
      if (other == &spec) continue;
      reject(fmt::format("the outputs '{}' ('{}') and '{}' ('{}') both write '{}'", other->name, other->path, spec.name,
                         spec.path, path),
             "give them names that differ before the extension");
    }
  }
}

}  // namespace

OutputSink::OutputSink(std::string name, const Node& value, const wf_layout& own, std::unique_ptr<FileWriter> file,
                       bool keep, Warn warn)
    : report_{std::move(name), value.dtype},
      layout_(file ? file->layout() : own),
      file_(std::move(file)),
      warn_(std::move(warn)),
      keep_(keep) {
  if (!file_) return;
  report_.destination = file_->spec().path;
  const bool same_shape = std::equal(own.shape, own.shape + own.rank, layout_.shape, layout_.shape + layout_.rank);
  if (!same_shape || (is_complex(value.dtype) && !is_complex(logical_dtype(layout_)))) {
    reject(fmt::format("'{}' cannot hold {}", report_.destination, describe(value)));
  }
}

NodeId OutputSink::arrange(Builder& builder, NodeId value) const {
  if (std::is_sorted(layout_.order, layout_.order + layout_.rank)) return value;
  return builder.transpose(value, Axes(layout_.order, layout_.order + layout_.rank));
}

int OutputSink::leading_axis() const { return slowest_axis(layout_); }

bool OutputSink::awaits_shape() const {
  return layout_.rank > 1 && std::any_of(layout_.order + 1, layout_.order + layout_.rank,
                                         [&](int axis) { return layout_.shape[axis] < 0; });
}

void OutputSink::settle(const Shape& arranged) {
  if (!awaits_shape()) return;
  for (int position = 0; position < layout_.rank; ++position)
    layout_.shape[layout_.order[position]] = arranged[position].value();
  if (file_) file_->create(layout_);
}

std::vector<std::string> OutputSink::shareable_paths() const {
  return file_ && !keep_ ? file_->shareable_paths() : std::vector<std::string>();
}

void OutputSink::share(const std::vector<std::string>& paths, bool first) {
  shared_ = true;
  if (!first) file_->join(paths);
}

OutputSink::Tally OutputSink::finish_part() {
  file_->commit();
  return tally_;
}

void OutputSink::add_part(const Tally& part) {
  tally_.summary.add(part.summary);
  tally_.length += part.length;
  tally_.clipped += part.clipped;
}

void OutputSink::append(std::int64_t start, std::int64_t count, ConstHostSpan data) {
  if (count == 0) return;
  tally_.length += count;
  tally_.summary.add(report_.dtype, data);
  if (keep_) kept_.insert(kept_.end(), data.begin(), data.end());
  kept_length_ += count;
  if (shared_) file_->seek(start);
  if (file_) write(count, data);
}

void OutputSink::write(std::int64_t count, ConstHostSpan data) {
  const DType dtype = report_.dtype;
  if (stored_dtype(layout_) == dtype && logical_dtype(layout_) == dtype && layout_.scaled == 0) {
    return file_->append(count, data);
  }
  constexpr std::int64_t piece_bytes = std::int64_t{4} << 20;
  const std::int64_t given_row = std::ssize(data) / count;
  const std::int64_t stored_row =
      given_row / size_of(dtype) * size_of(static_cast<DType>(layout_.dtype)) * (layout_.pairs != 0 ? 2 : 1);
  const std::int64_t rows = std::clamp<std::int64_t>(piece_bytes / std::max<std::int64_t>(stored_row, 1), 1, count);
  const HostBuffer stored(rows * stored_row);
  const bool scaled = layout_.scaled != 0;
  std::vector<std::complex<double>> with_zeros;  // a real value in a complex file
  for (std::int64_t start = 0; start < count; start += rows) {
    const std::int64_t taken = std::min(rows, count - start);
    ConstHostSpan piece = data.subspan(start * given_row, taken * given_row);
    DType piece_dtype = dtype;
    if (!is_complex(dtype) && is_complex(logical_dtype(layout_))) {
      with_zeros.resize(piece.size() / size_of(dtype));
      for (std::size_t i = 0; i < with_zeros.size(); ++i) with_zeros[i] = number_at(dtype, piece, i).value;
      piece = std::as_bytes(std::span(with_zeros));
      piece_dtype = DType::complex128;
    }
    tally_.clipped += convert_parts(piece_dtype, piece, static_cast<DType>(layout_.dtype), stored.span(),
                                    scaled ? layout_.scale : 1, scaled ? layout_.offset : 0);
    file_->append(taken, stored.span().first(taken * stored_row));
  }
}

HostArray OutputSink::take_kept() {
  Sizes sizes(layout_.shape, layout_.shape + layout_.rank);
  if (layout_.rank > 0) sizes[leading_axis()] = std::exchange(kept_length_, 0);
  HostArray array{sizes, in_c_order(kept_, layout_, sizes, size_of(report_.dtype))};
  kept_.clear();
  return array;
}

std::optional<HostArray> OutputSink::take() {
  if (!keep_ || layout_.rank == 0 || layout_.shape[leading_axis()] >= 0 || awaits_shape()) return std::nullopt;
  return take_kept();
}

bool OutputSink::leave_pipe() {
  if (!file_ || !file_->destinations().empty()) return false;
  file_.reset();
  return true;
}

void OutputSink::annotate(Range range, const std::string& label) const {
  if (file_ && file_->can_annotate()) file_->annotate(range.begin, range.size(), label);
}

void OutputSink::pass_annotations(const OutputSink& to) {
  const HostArray ranges = take_kept();
  std::vector<std::int64_t> ends(element_count(ranges.sizes));
  convert_parts(report_.dtype, ranges.data.span(), DType::int64, std::as_writable_bytes(std::span(ends)));
  for (std::size_t i = 0; i < ends.size() / 2; ++i) {
    const Range range{ends[i], ends[ends.size() / 2 + i]};
    if (range.begin < 0 || range.end < range.begin)
      reject(fmt::format("'{}' cannot mark '{}' from {} to {}", name(), to.name(), range.begin, range.end));
    to.annotate(range, name());
  }
}

OutputReport OutputSink::finish() {
  report_.summary = tally_.summary;
  report_.sizes.assign(layout_.shape, layout_.shape + layout_.rank);
  if (layout_.rank > 0) report_.sizes[leading_axis()] = tally_.length;
  if (keep_) report_.values = take_kept();
  if (file_) file_->commit();
  if (tally_.clipped > 0) {
    warn_(fmt::format("{} sample{} of '{}' clipped in '{}'; scale it down first, as 'normalize: peak' does",
                      tally_.clipped, tally_.clipped == 1 ? "" : "s", report_.name, report_.destination),
          {});
  }
  return std::move(report_);
}

void open_all(std::vector<OutputSink>& sinks) {
  for (OutputSink& sink : sinks) {
    if (sink.file_ && !sink.awaits_shape()) sink.file_->create(sink.layout_);
  }
  check_distinct(sinks);
}

std::vector<OutputReport> commit(std::vector<OutputSink>& sinks) {
  std::vector<OutputReport> reports;
  reports.reserve(sinks.size());
  for (OutputSink& sink : sinks) {
    if (sink.annotated_) sink.pass_annotations(sinks[*sink.annotated_]);
  }
  for (OutputSink& sink : sinks) {
    if (!sink.annotated_) reports.push_back(sink.finish());
  }
  check_distinct(sinks);
  for (OutputSink& sink : sinks) {
    if (sink.file_) sink.file_->publish();
  }
  return reports;
}

}  // namespace wavefuse::core
