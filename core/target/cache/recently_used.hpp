#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <utility>

namespace wavefuse::core {

// A few values in memory, of which the one that was used longest ago makes room for a new one.
template <class Key, class Value>
class RecentlyUsed {
 public:
  explicit RecentlyUsed(std::size_t capacity) : capacity_(capacity) {}

  // Null if there is none. Finding a value counts as using it.
  Value* find(const Key& key) {
    const auto found = std::ranges::find(entries_, key, &Entry::first);
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return &found->second;
  }

  // The old value goes before `make` runs, so that the two never take memory together.
  template <class Make>
  Value& add(Key key, const Make& make) {
    if (entries_.size() == capacity_) entries_.pop_back();
    return entries_.emplace_front(std::move(key), make()).second;
  }

  // Spares the latest.
  template <class Test>
  void drop_older_if(const Test& test) {
    entries_.remove_if([&](const Entry& entry) { return &entry != &entries_.front() && test(entry.second); });
  }

  void clear() { entries_.clear(); }

 private:
  using Entry = std::pair<Key, Value>;

  std::size_t capacity_;
  std::list<Entry> entries_;  // the latest first
};

}  // namespace wavefuse::core
