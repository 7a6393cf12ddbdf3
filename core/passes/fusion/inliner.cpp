#include "passes/fusion/inliner.hpp"

#include "ir/functions.hpp"
#include "ir/rules.hpp"

namespace wavefuse::core {

// Adds the instructions of one node.
class Inliner::Writer final : public Elements {
 public:
  Writer(Inliner& inliner, const Node& node) : inliner_(inliner), node_(node) {}

  ValueId argument(std::size_t position, const Indices& at) override {
    return inliner_.element(node_.args[position], at);
  }
  // No literal is an integer.
  ValueId literal(std::complex<double> value) override {
    if (!is_integer(node_.dtype)) return add(code::Scalar{value});
    return apply(ScalarOp::cast, {inliner_.builder_.add({code::Scalar{value}, DType::float32, node_.stage})});
  }
  ValueId position(const Index& index) override { return add(code::Position{index}); }
  ValueId twiddle(const Index& row, const Index& column, std::int64_t n) override {
    return add(code::Twiddle{row, column, n});
  }
  ValueId apply(ScalarOp op, std::vector<ValueId> args) override { return add(code::Apply{op, std::move(args)}); }
  ValueId select(const Index& index, std::int64_t count, ValueId inside, ValueId outside) override {
    return add(code::Select{index, count, inside, outside});
  }

 private:
  ValueId add(decltype(Instruction::code) code) {
    return inliner_.builder_.add({std::move(code), node_.dtype, node_.stage});
  }

  Inliner& inliner_;
  const Node& node_;
};

ValueId Inliner::element(NodeId id, const Indices& at) {
  if (const auto done = done_.find({id, at}); done != done_.end()) return done->second;
  const Node& node = graph_[id];
  if (std::optional<Instruction> outside = source_(id, at)) return done_[{id, at}] = builder_.add(std::move(*outside));
  if (node.stage >= 0) stages_.insert(node.stage);
  Writer writer(*this, node);
  return done_[{id, at}] = node.op->element(writer, {graph_, node}, at);
}

}  // namespace wavefuse::core
