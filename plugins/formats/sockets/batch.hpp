// Receiving many datagrams in one call.
#pragma once

#include <cstring>
#include <string_view>

#include "formats/live/socket.hpp"

namespace wavefuse::plugins {

class DatagramBatch {
 public:
  static constexpr int capacity = 64;

  // Takes what is waiting, and says how many.
  int receive(const Socket& socket) {
    for (int i = 0; i < capacity; ++i) {
      Slot& slot = slots_[i];
      slot.part = {slot.bytes.data(), slot.bytes.size()};
      messages_[i].msg_hdr = {.msg_name = &slot.sender,
                              .msg_namelen = sizeof slot.sender,
                              .msg_iov = &slot.part,
                              .msg_iovlen = 1,
                              .msg_control = slot.control.data(),
                              .msg_controllen = slot.control.size()};
    }
    const int count = ::recvmmsg(socket.fd(), messages_.data(), capacity, MSG_DONTWAIT, nullptr);
    if (count < 0 && errno != EAGAIN && errno != EINTR) fail("cannot receive: " + system_fault());
    return std::max(count, 0);
  }

  ByteView bytes(int i) const { return {slots_[i].bytes.data(), messages_[i].msg_len}; }

  std::uint64_t sender(int i) const {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(&slots_[i].sender), messages_[i].msg_hdr.msg_namelen});
  }

  // How many the system had dropped in all before this one, with SO_RXQ_OVFL.
  std::uint32_t dropped(int i) const {
    std::uint32_t count = 0;
    const cmsghdr* const note = CMSG_FIRSTHDR(&messages_[i].msg_hdr);
    if (note != nullptr && note->cmsg_type == SO_RXQ_OVFL) std::memcpy(&count, CMSG_DATA(note), sizeof count);
    return count;
  }

 private:
  struct Slot {
    sockaddr_storage sender;
    iovec part;
    alignas(cmsghdr) std::array<std::byte, CMSG_SPACE(sizeof(std::uint32_t))> control;
    alignas(64) std::array<std::byte, 1 << 16> bytes;
  };

  std::vector<Slot> slots_{capacity};
  std::array<mmsghdr, capacity> messages_{};
};

}  // namespace wavefuse::plugins
