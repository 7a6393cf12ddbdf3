#include "io/cancellation.hpp"

#include <thread>

namespace wavefuse::core {

bool Cancellation::request() noexcept {
  Watch* const watch = watch_.exchange(nullptr);
  (watch != nullptr ? ended_ : abandoned_) = true;
  if (watch == nullptr) return false;
  for (const auto& reader : watch->readers_) reader->cancel();
  watch->told_ = true;
  return true;
}

void Cancellation::check() const {
  if (abandoned_) throw Error(Fault::running, "the run was cancelled, so no file was written");
}

Cancellation::Watch::Watch(Cancellation& cancellation, const std::vector<InputSource>& sources)
    : cancellation_(cancellation) {
  cancellation.check();
  for (const InputSource& source : sources) {
    if (source.file && source.is_open()) readers_.push_back(source.file);
  }
  if (!readers_.empty()) cancellation.watch_ = this;
}

Cancellation::Watch::~Watch() {
  if (readers_.empty() || cancellation_.watch_.exchange(nullptr) != nullptr) return;
  // A request has taken it, and may still be using it on another thread.
  while (!told_) std::this_thread::yield();
  cancellation_.abandoned_ = true;
}

}  // namespace wavefuse::core
