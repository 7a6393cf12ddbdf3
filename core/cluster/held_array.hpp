// An array in host memory between two sweeps. Under MPI each process holds only the pieces that it computed.
#pragma once

#include "cluster/team.hpp"
#include "io/samples/samples.hpp"
#include "ir/graph.hpp"

namespace wavefuse::core {

// A range along each axis.
using Box = std::vector<Range>;

// All of the node, but for a range of one axis, if that is not negative.
Box box_of(const Node& node, int axis = -1, Range range = {});

class HeldArray {
 public:
  HeldArray(const Node& node, const ProcessTeam& team)
      : whole_(box_of(node)), element_(size_of(node.dtype)), team_(team) {}
  // One that every process has in full.
  HeldArray(const Node& node, std::shared_ptr<HostBuffer> data);

  // Every process learns of every piece, but only the owner gives its data.
  void put(const Box& box, int owner, ConstHostSpan data);
  // Brings each process the box that it will read next, which may be empty. All of them call it together.
  void fetch(const std::vector<std::optional<Box>>& boxes);

  // Whether `fetch` changes what `read` draws on.
  bool is_spread() const { return !team_.is_alone(); }
  // Safe on several threads at once.
  void read(const Box& box, HostSpan data) const;
  ConstHostSpan all() const { return local_.data ? local_.data->span() : HostSpan(); }

 private:
  struct Piece {
    Box box;
    int owner = 0;
    std::shared_ptr<HostBuffer> data;
  };

  std::shared_ptr<HostBuffer> allocate(const Box& box) const;
  void copy(const Box& from_box, ConstHostSpan from, const Box& to_box, HostSpan to) const;

  Box whole_;
  std::int64_t element_;
  ProcessTeam team_;
  std::vector<Piece> pieces_;
  Piece local_;  // what `read` draws on
};

}  // namespace wavefuse::core
