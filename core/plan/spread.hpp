// One large transform that stays spread over several GPUs. A Backend that can do this also derives from Spreader.
#pragma once

#include <memory>
#include <vector>

#include "ir/extent.hpp"
#include "plan/memory.hpp"

namespace wavefuse::core {

struct SpreadShape {
  Sizes sizes;  // of the signal; every axis is transformed
  bool real = false;
  bool wide = false;
};

// Where GPU `index` of `count` starts along an axis. The first ones take what does not divide evenly.
constexpr std::int64_t share_start(std::int64_t length, std::int64_t index, std::int64_t count) {
  return length / count * index + (index < length % count ? index : length % count);
}

// Each GPU has a dense share: of axis 0 as a signal, and of axis 1 as a spectrum. A real signal's rows are padded to
// the size of the spectrum's. Every call waits for its work, and needs earlier work on the shares to be done.
class SpreadTransform {
 public:
  virtual ~SpreadTransform() = default;
  virtual DeviceSpan share(int index) const = 0;
  // Copies from the same GPU.
  virtual void fill_share(int index, DeviceSpan from) = 0;
  virtual void forward() = 0;
  virtual void inverse() = 0;
};

class Spreader {
 public:
  virtual ~Spreader() = default;
  // Throws an Error that gives the rule, if it cannot take the shape.
  virtual std::unique_ptr<SpreadTransform> spread(const std::vector<int>& devices, const SpreadShape& shape) = 0;
};

}  // namespace wavefuse::core
