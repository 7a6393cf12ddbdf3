// What every live source's Reader is made of: a thread that receives, and a backlog that the pipeline reads.
#pragma once

#include <atomic>
#include <bit>
#include <thread>

#include "formats/common/datatype.hpp"
#include "formats/common/storage.hpp"
#include "formats/live/allowance.hpp"
#include "formats/live/backlog.hpp"
#include "formats/live/socket.hpp"
#include "wavefuse/sdk/live.hpp"

namespace wavefuse::plugins {

inline Datatype stated_datatype(const File& file) {
  if (!file.format().empty()) return Datatype::named(file.format());
  fail(text("its samples have no header, so '", file.name(), "' needs a 'format'"),
       "add one to the input, such as 'format: ci16_le' or 'format: cf32_le'");
}

class Receiver {
 public:
  // Every source takes `buffer` besides its own `options`.
  Receiver(const File& file, std::vector<std::string> options, Datatype type)
      : file_(file), options_(with_buffer(std::move(options))), address_(file.path(), options_), type_(type) {
    type.describe(layout_);
    set_channels(layout_, address_.whole("channels", 1, 1 << 16).value_or(1), Layout::unknown);
    buffer_bytes_ = address_.whole("buffer", 1 << 16, int64_t{1} << 40);
  }
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;
  ~Receiver() {
    if (!thread_.joinable()) return;
    cancel();
    backlog_->end();
    thread_.join();
  }

  const Layout& layout() const { return layout_; }
  void check(const Tuning& tuning) const { retuned(tuning); }
  void cancel() noexcept {
    cancelled_ = true;
    stop_.raise();
  }

  int64_t read(int /*axis*/, int64_t start, int64_t count, void* data) {
    if (!started()) fail("this wavefuse is too old to start a source");
    // A pipeline that is far behind would take as long again to reach the end.
    if (zeros_since_cancel_ > capacity_) {
      file_.warn("the run was stopped while far behind, so the last samples that had arrived are left out");
      return 0;
    }
    std::vector<Backlog::Gap> gaps;
    const std::span to(static_cast<std::byte*>(data), count * sample_bytes());
    const int64_t got = backlog_->take(to, gaps);
    if (type_.big_endian) swap_bytes(data, got, layout_.dtype);
    for (const auto& [offset, bytes, dropped] : gaps) {
      fill_with_zeros(to.subspan(offset, bytes));
      if (dropped) file_.warn("the pipeline did not keep up, so its buffer filled and samples were dropped");
      file_.lost(start + offset / sample_bytes(), bytes / sample_bytes());
      if (cancelled_) zeros_since_cancel_ += bytes;
    }
    if (got % sample_bytes() != 0) file_.warn("it ends in part of a sample, which is left out");
    return got / sample_bytes();
  }

 protected:
  const File& file() const { return file_; }
  const Address& address() const { return address_; }
  int64_t sample_bytes() const { return row_bytes(layout_); }
  bool started() const { return thread_.joinable(); }
  // For the thread.
  Backlog& backlog() const { return *backlog_; }
  const Stop& stop() const { return stop_; }
  bool cancelled() const { return cancelled_; }

  // Only a gain may differ from the first address.
  Address retuned(const Tuning& tuning) const {
    Address address(tuning.address, options_);
    if (address.without("gain") != address_.without("gain")) fail("an address cannot change during a run");
    return address;
  }

  // It takes a while, so a source that cannot wait calls it before it listens.
  void make_room(const Tuning& tuning) {
    const double two_seconds = 2 * tuning.rate * static_cast<double>(sample_bytes());
    capacity_ = buffer_bytes_.value_or(static_cast<int64_t>(std::clamp(two_seconds, 0x1p25, 0x1p30)));
    if (!backlog_) backlog_ = std::make_unique<Backlog>(capacity_);
  }

  // `receive` outlives a derived class's members, so it owns what it needs. The data ends when it returns. It also does
  // if that fails, so that a recording is kept.
  template <class Receive>
  void start(const Tuning& tuning, Receive receive) {
    make_room(tuning);
    thread_ = std::thread([this, receive = std::move(receive)]() mutable {
      try {
        receive();
      } catch (const std::exception& error) {
        file_.warn(text(error.what(), ", so the input ends here"));
      }
      backlog_->end();
    });
  }

  // Until the peer closes it. A source that cannot `wait` is read on, and what finds no room is counted.
  void receive_stream(const Socket& socket, bool wait) const {
    std::vector<std::byte> bytes((1 << 17) + sample_bytes());
    int64_t held = 0;
    for (int64_t left = capacity_; left > 0;) {
      const bool stopping = stop_.wait(socket.fd());
      const ssize_t got = ::recv(socket.fd(), &bytes[held], bytes.size() - held, MSG_DONTWAIT);
      if (got < 0 && errno != EAGAIN) fail("the connection broke: " + system_fault());
      if (got == 0 || (got < 0 && stopping)) break;
      held += std::max<ssize_t>(got, 0);
      const int64_t whole = held - held % sample_bytes();
      backlog_->put(std::span(bytes).first(whole), wait);
      std::memmove(bytes.data(), bytes.data() + whole, held -= whole);
      if (stopping) left -= got;
    }
    if (!cancelled_) backlog_->put(std::span(bytes).first(held), wait);
  }

 private:
  static std::vector<std::string> with_buffer(std::vector<std::string> options) {
    options.emplace_back("buffer");
    return options;
  }

  // An unsigned type stores 0 as half its range.
  void fill_with_zeros(std::span<std::byte> bytes) const {
    std::ranges::fill(bytes, std::byte{0});
    if (layout_.offset == 0) return;
    const std::size_t width = size_of(layout_.dtype);
    const std::size_t top = std::endian::native == std::endian::little ? width - 1 : 0;
    for (std::size_t at = top; at < bytes.size(); at += width) bytes[at] = std::byte{0x80};
  }

  File file_;
  std::vector<std::string> options_;
  Address address_;
  Datatype type_;
  Layout layout_;
  optional<int64_t> buffer_bytes_;
  int64_t capacity_ = 0;
  int64_t zeros_since_cancel_ = 0;
  Stop stop_;
  std::atomic<bool> cancelled_ = false;
  std::unique_ptr<Backlog> backlog_;
  std::thread thread_;
};

// A radio's settings, from its input.
struct RadioTuning {
  RadioTuning(const Tuning& tuning, const Address& address)
      : rate(tuning.rate), center(tuning.center), gain(address.number("gain", -200, 200)) {
    if (!(rate > 0 && center > 0)) fail("a radio needs a 'rate' and a 'center'", "add them to the input, in Hz");
  }

  double rate;
  double center;
  optional<double> gain;  // in dB; with none, the radio sets its own
};

}  // namespace wavefuse::plugins
