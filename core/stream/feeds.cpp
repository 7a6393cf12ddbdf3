#include "stream/feeds.hpp"

#include <fmt/core.h>

namespace wavefuse::core {

Feeds::Feeds(std::vector<InputSource>& sources, Progress progress) : sources_(sources), progress_(std::move(progress)) {
  for (int slot = 0; slot < std::ssize(sources); ++slot) {
    if (sources[slot].comes_in_order()) windows.try_emplace(slot, sources[slot]);
  }
}

void Feeds::add_whole(int slot, Residency& residency) {
  if (slot < std::ssize(sources_)) return make_resident(sources_[slot], residency, progress_);
  // A value with no elements is never held.
  residency.add_input(held.contains(slot) ? held.at(slot).all() : ConstHostSpan());
}

bool Feeds::reads_concurrently(int slot) const {
  if (const auto found = held.find(slot); found != held.end()) return !found->second.is_spread();
  if (slot >= std::ssize(sources_) || sources_[slot].stored) return true;
  return !windows.contains(slot) && (sources_[slot].file->flags() & WF_READ_CONCURRENT) != 0;
}

std::optional<DeviceSpan> Feeds::on_device(int slot, Range range) const {
  const auto window = windows.find(slot);
  if (window == windows.end() || window->second.on_device() == nullptr) return std::nullopt;
  return window->second.on_device()->span(range.begin, range.size());
}

void Feeds::read(int slot, const Node& node, int axis, Range range, HostSpan data) {
  if (const auto found = held.find(slot); found != held.end())
    return found->second.read(box_of(node, axis, range), data);
  const InputSource& source = sources_[slot];
  if (source.stored) return HeldArray(node, source.stored).read(box_of(node, axis, range), data);
  at_location(source.location, [&] {
    const auto window = windows.find(slot);
    const bool complete = window != windows.end() ? window->second.reach(range.end) == range.end
                                                  : source.file->read(source.layout.order[axis], range.begin,
                                                                      range.size(), data) == range.size();
    if (!complete) reject(fmt::format("'{}' ended before all the entries that it promised", source.origin));
    if (window != windows.end()) window->second.copy(range.begin, data);
  });
}

}  // namespace wavefuse::core
