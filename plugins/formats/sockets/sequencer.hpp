// Puts one sender's datagrams in order, and finds the gaps between them. It does no input or output.
#pragma once

#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "formats/live/allowance.hpp"
#include "formats/sockets/datagram.hpp"

namespace wavefuse::plugins {

enum class Oddity : std::uint8_t { malformed, repeated, stray, restart };

// The sink has put(bytes), skip(count of bytes) and note(Oddity). Times are in seconds.
//
// A datagram from another sender, or with a number far from the last, is a stray. Strays are dropped when the stream
// goes on as before. If it does not, and two of them follow one another, the stream goes on from them.
template <class Sink>
class Sequencer {
 public:
  Sequencer(Sink& sink, Header header, std::size_t sample_bytes, double bytes_a_second)
      : sink_(sink), header_(header), sample_bytes_(sample_bytes), allowance_(bytes_a_second) {}

  bool ended() const { return ended_; }

  void receive(std::uint64_t sender, std::span<const std::byte> bytes, double now) {
    now_ = now;
    const std::optional<Datagram> datagram = Datagram::parse(bytes, header_, sample_bytes_);
    if (!datagram) return sink_.note(Oddity::malformed);
    if (datagram->samples.empty() && sender == sender_.value_or(sender)) return finish();
    admit(sender, *datagram);
    const bool own = !strays_.empty() && strays_.back().sender == sender_;
    if (strays_.size() >= (own ? few : many)) follow_strays();
  }

  // The system had no room for some datagrams. Numbers would tell that by themselves.
  void overflowed(std::uint32_t count) {
    if (header_ == Header::none && !ended_) skip(count, size_);
  }

  // To be called often, when all that has arrived is received.
  void wait(double now) {
    now_ = now;
    if (!early_.empty() && now - waiting_since_ > patience) release(early_.size());
    if (now - heard_ > silence) follow_strays();
  }

  void finish() {
    while (!ended_ && !strays_.empty() && strays_.back().sender == sender_ && follow_strays()) continue;
    release(early_.size());
    dismiss(strays_.size());
    ended_ = true;
  }

 private:
  static constexpr std::int64_t reach = 64;  // how far out of order a datagram may be
  static constexpr std::size_t few = 8;
  static constexpr std::size_t many = 1024;
  static constexpr double patience = 0.1;  // for a datagram that was overtaken
  static constexpr double silence = 0.25;  // after which a sender may have gone

  struct Stray {
    std::uint64_t sender;
    std::uint64_t number;
    std::vector<std::byte> samples;
  };

  static std::int64_t distance(std::uint64_t from, std::uint64_t to) { return static_cast<std::int64_t>(to - from); }
  static bool is_near(std::int64_t steps) { return steps >= -reach && steps <= reach; }

  void admit(std::uint64_t sender, const Datagram& datagram) {
    if (ended_) return;
    if (!sender_) start_at(sender, datagram.number);
    const bool own = sender == sender_;
    const std::int64_t ahead = header_ == Header::none ? 0 : distance(next_, datagram.number);
    const std::int64_t furthest = early_.empty() ? 0 : early_.rbegin()->first - given_;
    if (own && datagram.samples.empty()) {
      release(early_.size());
      ended_ = true;
    } else if (own && ahead >= 0 && ahead <= furthest + reach) {
      place(ahead, datagram.samples);
    } else if (own && is_near(ahead) && now_ - heard_ <= silence && strays_.empty()) {
      sink_.note(Oddity::repeated);
    } else {
      strays_.push_back({sender, datagram.number, {datagram.samples.begin(), datagram.samples.end()}});
    }
  }

  // A stream that has only just begun has lost its first datagrams, or they are still to come.
  void start_at(std::uint64_t sender, std::uint64_t number) {
    sender_ = sender;
    next_ = number > 0 && number <= reach ? 1 : number;
  }

  void place(std::int64_t ahead, std::span<const std::byte> samples) {
    dismiss(strays_.size());
    allowance_.arrived(std::ssize(samples), heard_ = now_);
    if (ahead == 0) {
      give(samples);
      return release(0);
    }
    if (early_.empty()) waiting_since_ = now_;
    if (!early_.try_emplace(given_ + ahead, samples.begin(), samples.end()).second) sink_.note(Oddity::repeated);
    if (std::ssize(early_) > reach) release(1);
  }

  void give(std::span<const std::byte> samples) {
    sink_.put(samples);
    size_ = samples.size();
    ++given_;
    ++next_;
  }

  // Gives the early datagrams whose turn has come, and at least `count` whether it has or not.
  void release(std::size_t count) {
    for (std::size_t done = 0; !early_.empty() && (done < count || early_.begin()->first == given_); ++done) {
      const auto& [place, samples] = *early_.begin();
      if (!skip(place - given_, std::max(size_, samples.size()))) sink_.note(Oddity::restart);
      next_ += place - given_;
      given_ = place;
      give(samples);
      early_.erase(early_.begin());
      waiting_since_ = now_;
    }
  }

  bool skip(std::int64_t count, std::size_t each) {
    if (!allowance_.spend(static_cast<double>(count) * static_cast<double>(each), now_)) return false;
    if (count > 0) sink_.skip(count * static_cast<std::int64_t>(each));
    return true;
  }

  void dismiss(std::size_t count) {
    for (; count > 0; --count, strays_.pop_front()) sink_.note(Oddity::stray);
  }

  // The least number among a stray and those that bear it out, if any does.
  std::optional<std::uint64_t> confirmed(std::size_t index) const {
    const Stray& stray = strays_[index];
    std::optional<std::int64_t> least;
    for (std::size_t i = index + 1; i < std::min(index + few, strays_.size()); ++i) {
      const Stray& other = strays_[i];
      const std::int64_t steps = distance(stray.number, other.number);
      if (other.sender != stray.sender || other.samples.empty() || stray.samples.empty()) continue;
      if (header_ == Header::none || (steps != 0 && is_near(steps))) least = std::min(least.value_or(0), steps);
    }
    return least ? std::optional(stray.number + *least) : std::nullopt;
  }

  bool follow_strays() {
    for (std::size_t i = 0; i < strays_.size(); ++i) {
      const std::optional<std::uint64_t> number = confirmed(i);
      if (!number) continue;
      dismiss(i);
      release(early_.size());
      const Stray& first = strays_.front();
      if (first.sender == sender_ && skip(distance(next_, *number), std::max(size_, first.samples.size()))) {
        next_ = *number;
      } else {
        sink_.note(Oddity::restart);
        start_at(first.sender, *number);
      }
      for (const Stray& stray : std::exchange(strays_, {})) admit(stray.sender, {stray.number, stray.samples});
      return true;
    }
    dismiss(strays_.size() - std::min(strays_.size(), few - 1));
    return false;
  }

  Sink& sink_;
  Header header_;
  std::size_t sample_bytes_;
  GapAllowance allowance_;
  std::optional<std::uint64_t> sender_;
  std::uint64_t next_ = 0;                                // the number that is due
  std::int64_t given_ = 0;                                // its place among all the datagrams so far
  std::size_t size_ = 0;                                  // of the last samples
  std::map<std::int64_t, std::vector<std::byte>> early_;  // by place
  std::deque<Stray> strays_;
  double now_ = 0;
  double heard_ = 0;
  double waiting_since_ = 0;
  bool ended_ = false;
};

}  // namespace wavefuse::plugins
