#include "cluster/held_array.hpp"

#include <cstring>

namespace wavefuse::core {
namespace {

Sizes sizes_of(const Box& box) {
  Sizes sizes;
  for (const Range range : box) sizes.push_back(std::max<std::int64_t>(range.size(), 0));
  return sizes;
}

Box overlap(Box a, const Box& b) {
  for (std::size_t axis = 0; axis < a.size(); ++axis) a[axis] = core::overlap(a[axis], b[axis]);
  return a;
}

// Copies in the longest runs that are dense on both sides.
struct BoxCopy {
  const Box& from_box;
  const Box& to_box;
  std::int64_t element;
  Box common = overlap(from_box, to_box);
  Sizes from_strides = dense_strides(sizes_of(from_box));
  Sizes to_strides = dense_strides(sizes_of(to_box));

  void run(std::size_t axis, const std::byte* from, std::byte* to) const {
    if (axis == common.size()) return static_cast<void>(std::memcpy(to, from, element));
    const std::int64_t from_step = from_strides[axis] * element;
    const std::int64_t to_step = to_strides[axis] * element;
    from += (common[axis].begin - from_box[axis].begin) * from_step;
    to += (common[axis].begin - to_box[axis].begin) * to_step;
    const auto inner = static_cast<std::ptrdiff_t>(axis) + 1;
    if (std::equal(from_box.begin() + inner, from_box.end(), to_box.begin() + inner)) {
      return static_cast<void>(std::memcpy(to, from, common[axis].size() * to_step));
    }
    for (std::int64_t i = 0; i < common[axis].size(); ++i) run(axis + 1, from + i * from_step, to + i * to_step);
  }
};

}  // namespace

Box box_of(const Node& node, int axis, Range range) {
  Box box;
  for (int each = 0; each < node.rank(); ++each) box.push_back(each == axis ? range : Range{0, length_of(node, each)});
  return box;
}

HeldArray::HeldArray(const Node& node, std::shared_ptr<HostBuffer> data)
    : whole_(box_of(node)), element_(size_of(node.dtype)), local_{whole_, 0, std::move(data)} {}

std::shared_ptr<HostBuffer> HeldArray::allocate(const Box& box) const {
  return std::make_shared<HostBuffer>(element_count(sizes_of(box)) * element_);
}

void HeldArray::copy(const Box& from_box, ConstHostSpan from, const Box& to_box, HostSpan to) const {
  const BoxCopy copier{from_box, to_box, element_};
  if (element_count(sizes_of(copier.common)) > 0) copier.run(0, from.data(), to.data());
}

void HeldArray::put(const Box& box, int owner, ConstHostSpan data) {
  if (!is_spread()) {
    if (!local_.data) local_ = {whole_, 0, allocate(whole_)};
    return copy(box, data, whole_, local_.data->span());
  }
  Piece& piece = pieces_.emplace_back(Piece{box, owner});
  if (owner != team_.rank()) return;
  piece.data = allocate(box);
  copy(box, data, box, piece.data->span());
}

void HeldArray::fetch(const std::vector<std::optional<Box>>& boxes) {
  if (!is_spread()) return;
  const std::optional<Box>& mine = boxes[team_.rank()];
  // Visits, in the same order on both sides, what `sender` has of `box`.
  const auto each_part = [&](int sender, const std::optional<Box>& box, const auto& visit) {
    std::size_t offset = 0;
    for (const Piece& piece : pieces_) {
      if (!box || piece.owner != sender) continue;
      const Box part = overlap(piece.box, *box);
      visit(piece, part, offset);
      offset += element_count(sizes_of(part)) * element_;
    }
    return offset;
  };
  const auto measure = [](const Piece&, const Box&, std::size_t) {};

  if (mine) local_ = {*mine, 0, allocate(*mine)};
  // One partner at a time, so that only a small share of the data is ever packed.
  for (int distance = 0; distance < team_.size(); ++distance) {
    const int receiver = (team_.rank() + distance) % team_.size();
    const int sender = (team_.rank() + team_.size() - distance) % team_.size();
    const HostBuffer outgoing(each_part(team_.rank(), boxes[receiver], measure));
    const HostBuffer incoming(each_part(sender, mine, measure));
    each_part(team_.rank(), boxes[receiver], [&](const Piece& piece, const Box& part, std::size_t offset) {
      copy(piece.box, piece.data->span(), part, outgoing.span().subspan(offset));
    });
    team_.pass(outgoing.span(), receiver, incoming.span(), sender);
    each_part(sender, mine, [&](const Piece&, const Box& part, std::size_t offset) {
      copy(part, incoming.span().subspan(offset), local_.box, local_.data->span());
    });
  }
}

void HeldArray::read(const Box& box, HostSpan data) const { copy(local_.box, all(), box, data); }

}  // namespace wavefuse::core
