// Ending a run from another thread, or from a signal handler.
#pragma once

#include <atomic>

#include "io/source.hpp"

namespace wavefuse::core {

class Cancellation {
 public:
  // While it lives, a request goes to those of the sources whose length is not known.
  class Watch {
   public:
    Watch(Cancellation& cancellation, const std::vector<InputSource>& sources);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

   private:
    friend Cancellation;
    Cancellation& cancellation_;
    std::vector<std::shared_ptr<FileReader>> readers_;
    std::atomic<bool> told_ = false;
  };

  // Ends the live sources, so that the run finishes in the usual way, and returns true. If there are none, or they
  // were ended before, it abandons the run. It is safe in a signal handler.
  bool request() noexcept;
  bool ended_sources() const { return ended_; }
  // Throws if the run is abandoned.
  void check() const;

 private:
  std::atomic<Watch*> watch_ = nullptr;
  std::atomic<bool> ended_ = false;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace wavefuse::core
