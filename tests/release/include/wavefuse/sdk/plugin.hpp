// The library's one exported function, and the macro that fills it.
#pragma once

#include <utility>
#include <vector>

#include "wavefuse/abi.h"
#include "wavefuse/sdk/stage.hpp"

namespace wavefuse::sdk::detail {

class Contents;

// One use of WAVEFUSE_PLUGIN. Loading the library only links these up: stages declare themselves when the host asks.
struct Registration {
  [[gnu::visibility("hidden")]] static inline const Registration* last = nullptr;

  explicit Registration(void (*add)(Contents&)) noexcept : add(add), previous(std::exchange(last, this)) {}

  void (*add)(Contents&);
  const Registration* previous;
};

class Contents {
 public:
  Contents() {
    add_from(Registration::last);
    for (const StageEntry& stage : stages_) stage_pointers_.push_back(&stage.table());
    for (const wf_format& format : formats_) format_pointers_.push_back(&format);
    table_ = {sizeof(wf_plugin),       WF_ABI_VERSION, stage_pointers_.data(),
              format_pointers_.data(), count(stages_), count(formats_)};
  }

  template <class... Entries>
  void add(Entries... entries) {
    (keep(std::move(entries)), ...);
  }
  const wf_plugin& table() const { return table_; }

 private:
  void add_from(const Registration* registration) {
    if (registration == nullptr) return;
    add_from(registration->previous);
    registration->add(*this);
  }
  void keep(StageEntry stage) { stages_.push_back(std::move(stage)); }
  void keep(const wf_format& format) { formats_.push_back(format); }

  std::vector<StageEntry> stages_;
  std::vector<wf_format> formats_;
  std::vector<const wf_stage*> stage_pointers_;
  std::vector<const wf_format*> format_pointers_;
  wf_plugin table_{};
};

// Null if a stage's constructor throws.
[[gnu::visibility("hidden")]] inline const wf_plugin* plugin_table() noexcept {
  try {
    static const Contents contents;
    return &contents.table();
  } catch (...) {
    return nullptr;
  }
}

}  // namespace wavefuse::sdk::detail

// Weak, so that any number of a library's files may include this header.
// NOLINTNEXTLINE(misc-definitions-in-headers)
extern "C" [[gnu::weak]] const wf_plugin* wavefuse_plugin() { return wavefuse::sdk::detail::plugin_table(); }

#define WAVEFUSE_DETAIL_JOIN_NOW(a, b) a##b
#define WAVEFUSE_DETAIL_JOIN(a, b) WAVEFUSE_DETAIL_JOIN_NOW(a, b)

// Adds stage<T>("name") and format<T>("name") entries to the library. Use it any number of times, in any of its files.
#define WAVEFUSE_PLUGIN(...)                                                                 \
  static const ::wavefuse::sdk::detail::Registration WAVEFUSE_DETAIL_JOIN(                   \
      wavefuse_registration_, __COUNTER__)([](::wavefuse::sdk::detail::Contents& contents) { \
    using ::wavefuse::sdk::format;                                                           \
    using ::wavefuse::sdk::stage;                                                            \
    contents.add(__VA_ARGS__);                                                               \
  });
