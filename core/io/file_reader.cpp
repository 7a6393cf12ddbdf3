#include "io/file_reader.hpp"

#include <fmt/core.h>

#include <future>
#include <thread>

#include "io/samples/layout.hpp"
#include "plan/host_buffer.hpp"

namespace wavefuse::core {

FileReader::FileReader(const Registry& registry, FileSpec spec, Warn warn)
    : DataFile(registry, std::move(spec), false, std::move(warn)) {}

FileReader::~FileReader() {
  if (reader_ != nullptr) format_.table.close(reader_);
}

NamedLayouts FileReader::variables() {
  if (format_.table.list != nullptr) call(Fault::input, [&] { return format_.table.list(&file_); });
  for (const auto& variable : variables_) check_layout(variable.second);
  return std::exchange(variables_, {});
}

void FileReader::open() {
  layout_ = plain_layout(DType::float32, {});
  const auto axes = axis_pointers(axes_);
  wf_reader* opened = nullptr;
  call(Fault::input, [&] { return format_.table.open(&file_, &layout_, axes.data(), &flags_, &opened); });
  reader_ = opened;
  call(Fault::input, [&] {
    const void* source = format_.table.extension != nullptr ? format_.table.extension(WF_FORMAT_SOURCE) : nullptr;
    if (source != nullptr) source_ = grown(*static_cast<const wf_format_source*>(source));
    return WF_OK;
  });
  layout_ = refilled(layout_);
  check_layout(layout_);
  axes_.resize(layout_.rank);
  for (int axis = 0; axis < layout_.rank; ++axis) {
    if (layout_.shape[axis] < 0 && axis != slowest_axis(layout_)) reject("only the slowest axis may have no length");
    axes_[axis] = refilled(axes_[axis]);
    axes_[axis].unit[sizeof(Axis::unit) - 1] = axes_[axis].window[sizeof(Axis::window) - 1] = 0;
  }
}

void FileReader::pass(decltype(wf_format_source::tune) function, Fault fault, const SourceTuning& tuning) {
  const wf_tuning given{sizeof given, 0, tuning.address.c_str(), tuning.rate, tuning.center};
  if (function != nullptr) call(fault, [&] { return function(reader_, &given); });
}

void FileReader::check(const SourceTuning& tuning) { pass(source_.check, Fault::input, tuning); }

void FileReader::tune(const SourceTuning& tuning) {
  if (std::exchange(tuned_, tuning) != tuning) pass(source_.tune, Fault::running, tuning);
}

std::int64_t FileReader::read_now(int axis, std::int64_t start, std::int64_t count, HostSpan data) {
  std::int64_t got = 0;
  call(Fault::input, [&] { return format_.table.read(reader_, axis, start, count, data.data(), &got); });
  return std::clamp<std::int64_t>(got, 0, count);
}

std::int64_t FileReader::read(int axis, std::int64_t start, std::int64_t count, HostSpan data) {
  const bool live = layout_.rank > 0 && layout_.shape[axis] < 0;
  if (live && count > end_ - start) {
    count = end_ - start;
    if (count <= 0) return 0;
    data = data.first(count * bytes_per_index(layout_, axis));
  }
  return live && format_.cancelling.cancel == nullptr ? read_or_give_up(axis, start, count, data)
                                                      : read_now(axis, start, count, data);
}

void FileReader::cancel() noexcept {
  cancelled_ = true;
  if (reader_ != nullptr && format_.cancelling.cancel != nullptr) format_.cancelling.cancel(reader_);
}

// A plugin that cannot be cancelled may never return, so it reads on a thread that can be left behind, with its buffer.
std::int64_t FileReader::read_or_give_up(int axis, std::int64_t start, std::int64_t count, HostSpan data) {
  if (cancelled_) return 0;
  const auto buffer = std::make_shared<HostBuffer>(data.size());
  std::packaged_task task(
      [=, self = shared_from_this()] { return self->read_now(axis, start, count, buffer->span()); });
  std::future<std::int64_t> result = task.get_future();
  std::thread reading(std::move(task));
  // A source that still flows has time to complete the read.
  constexpr std::chrono::milliseconds patience(250);
  for (bool last_wait = false; result.wait_for(patience) == std::future_status::timeout; last_wait = cancelled_) {
    if (!last_wait) continue;
    reading.detach();
    warn(fmt::format("its plugin cannot cancel a read, so any of the last {} samples that it had received are left out",
                     count));
    fall_silent();
    return 0;
  }
  reading.join();
  const std::int64_t got = result.get();
  std::copy_n(buffer->data(), got * bytes_per_index(layout_, axis), data.begin());
  return got;
}

}  // namespace wavefuse::core
