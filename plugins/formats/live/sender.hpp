// What every live sink's Writer is made of.
#pragma once

#include <chrono>
#include <thread>

#include "formats/common/samples.hpp"
#include "formats/live/socket.hpp"

namespace wavefuse::plugins {

class Sender {
 public:
  static Datatype datatype_of(const File& file, const Layout& layout) {
    return file.format().empty() ? Datatype::holding(layout) : Datatype::named(file.format());
  }

  static void negotiate(const File& file, Layout& layout) {
    datatype_of(file, layout).encode(file, layout);
    order_as_bare_samples(layout);
  }

  Sender(const File& file, const Layout& layout) : type_(datatype_of(file, layout)), row_bytes_(row_bytes(layout)) {}

  // The bytes to send. They last until the next call.
  ByteView encoded(int64_t count, const void* data) {
    const ByteView bytes(static_cast<const std::byte*>(data), count * row_bytes_);
    if (!type_.big_endian) return bytes;
    swapped_.assign(bytes.begin(), bytes.end());
    swap_bytes(swapped_.data(), std::ssize(swapped_), type_.part);
    return swapped_;
  }

 private:
  Datatype type_;
  int64_t row_bytes_;
  Bytes swapped_;
};

// For a peer that cannot ask us to wait. A file goes at its own rate. A live signal has its own pace already, so its
// chunks are only spread out.
class Pace {
 public:
  Pace(const Address& address, const Layout& layout) {
    const optional<double> speed = address.number("speed", 0, 1e9);
    if (layout.rank() == 0) return;
    const int axis = layout.stored_axis(0);
    const Axis& time = layout.axes[axis];
    const double times = speed.value_or(layout.shape[axis] == Layout::unknown ? 4 : 1);
    if (time.stated == 0 || std::string(time.unit) != "s" || times == 0 || row_bytes(layout) == 0) return;
    seconds_a_byte_ = std::abs(time.step) / times / static_cast<double>(row_bytes(layout));
  }

  void wait_to_send(std::size_t bytes) {
    using namespace std::chrono_literals;
    if (seconds_a_byte_ == 0) return;
    const Time now = std::chrono::steady_clock::now();
    if (due_ < now - 20ms) due_ = now;
    if (due_ > now + 500us) std::this_thread::sleep_for(due_ - now);
    due_ += Seconds(seconds_a_byte_ * static_cast<double>(bytes));
  }

 private:
  using Seconds = std::chrono::duration<double>;
  using Time = std::chrono::time_point<std::chrono::steady_clock, Seconds>;

  double seconds_a_byte_ = 0;
  Time due_;
};

}  // namespace wavefuse::plugins
