#include "stream/products.hpp"

#include <fmt/core.h>

#include <cmath>

#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

std::vector<double> widened(DType dtype, ConstHostSpan data) {
  return with_part(dtype, [&]<class Part>(Part) {
    const auto parts = parts_of<Part>(data);
    return std::vector<double>(parts.begin(), parts.end());
  });
}

// Whether a later value takes the place of an earlier one. The first NaN wins.
bool beats(ReduceOp op, double later, double earlier) {
  return !std::isnan(earlier) && (std::isnan(later) || (op == ReduceOp::min ? later < earlier : later > earlier));
}

void fold(ReduceOp op, std::vector<double> values, std::vector<double>& totals) {
  for (std::size_t i = 0; i < totals.size(); ++i) {
    if (op == ReduceOp::sum) values[i] += totals[i];
    if (op != ReduceOp::sum && !beats(op, values[i], totals[i])) values[i] = totals[i];
  }
  totals = std::move(values);
}

}  // namespace

Products::Products(const Sweep& sweep, Outputs& outputs, Junctions& junctions, const ProcessTeam& team)
    : sweep_(&sweep), outputs_(outputs), junctions_(junctions), team_(team), states_(sweep.products.size()) {
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const Product& product = sweep.products[i];
    if (product.kind == Product::Kind::collection) states_[i].array.emplace(sweep.graph[product.node], team);
    // A file that cannot grow along this axis is written at the end.
    if (product.kind == Product::Kind::output && product.axis > 0)
      states_[i].array.emplace(sweep.graph[product.node], ProcessTeam());
  }
}

bool Products::stays_with_owner(const Chunk::Output& output) const {
  if (output.product < 0) return true;
  const Product& product = sweep_->products[output.product];
  return product.kind == Product::Kind::collection ||
         (product.kind == Product::Kind::output && product.axis == 0 && outputs_.is_shared(product.slot));
}

// Every process notes where each piece of a collection lies.
bool Products::takes(const Chunk::Output& output, int owner) const {
  if (output.product < 0) return false;
  if (sweep_->products[output.product].kind == Product::Kind::collection) return true;
  return team_.rank() == (stays_with_owner(output) ? owner : 0);
}

void Products::take(const Chunk& chunk, int owner, const std::vector<ConstHostSpan>& results) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    const int index = chunk.outputs[i].product;
    const Range range = chunk.outputs[i].range;
    if (!takes(chunk.outputs[i], owner)) continue;
    const Product& product = sweep_->products[index];
    const Node& node = sweep_->graph[product.node];
    State& state = states_[index];

    if (state.array) {
      state.array->put(box_of(node, product.axis, range), owner, results[i]);
    } else if (product.kind == Product::Kind::output && sweep_->slot < 0) {
      outputs_.put_whole(product.slot, node, results[i]);
    } else if (product.kind == Product::Kind::output) {
      outputs_.put(product.slot, range.begin, chunk.graph[chunk.graph.outputs[i]], results[i]);
    } else if (product.kind == Product::Kind::events) {
      const Node& pack = chunk.graph[producer_of(chunk.graph, chunk.graph.outputs[i])];
      const Range all{0, pack.results[1].second[0].value()};
      junctions_.take_packed(product.slot, pack, sweep_->slot < 0 ? all : range,
                             std::span(results).subspan(i, pack.results.size()));
      i += pack.results.size() - 1;
    } else if (product.kind == Product::Kind::tap) {
      junctions_.take_piece(product.slot, sweep_->slot < 0 ? Range{0, length_of(node, 0)} : range, results[i]);
    } else if (product.kind == Product::Kind::reduction) {
      fold(product.merge, widened(node.dtype, results[i]), state.totals);
    } else {
      std::vector<double> places = widened(node.dtype, results[i++]);
      std::vector<double> largest = widened(chunk.graph[chunk.graph.outputs[i]].dtype, results[i]);
      for (std::size_t j = 0; j < state.totals.size(); ++j) {
        const bool tied =
            !beats(ReduceOp::max, largest[j], state.largest[j]) && !beats(ReduceOp::max, state.largest[j], largest[j]);
        if (tied ? state.totals[j] < places[j] : beats(ReduceOp::max, state.largest[j], largest[j]))
          places[j] = state.totals[j];
      }
      fold(ReduceOp::max, std::move(largest), state.largest);
      state.totals = std::move(places);
    }
  }
}

HeldArray Products::finish_partial(const Node& node, ReduceOp merge, State& state) const {
  HeldArray array(node, team_);
  const HostBuffer data(team_.is_first() ? bytes_of(node) : 0);
  if (team_.is_first()) {
    if (state.totals.empty() && count_of(node) > 0 && merge != ReduceOp::sum) {
      const StageLabel& stage = sweep_->graph.stages[node.stage];
      reject_at(stage.location, fmt::format("'{}' has no smallest or largest value: its input is empty", stage.name));
    }
    state.totals.resize(count_of(node) * (is_complex(node.dtype) ? 2 : 1));
    convert_parts(DType::float64, std::as_bytes(std::span(state.totals)), node.dtype, data.span());
  }
  array.put(box_of(node), 0, data.span());
  return array;
}

void Products::finish(const Graph& graph, std::map<int, HeldArray>& held) {
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const Product& product = sweep_->products[i];
    State& state = states_[i];
    if (product.is_tap()) {
      junctions_.end(product.slot);
    } else if (product.is_partial()) {
      held.insert_or_assign(product.slot, finish_partial(graph[product.node], product.merge, state));
    } else if (state.array && product.kind == Product::Kind::collection) {
      held.insert_or_assign(product.slot, std::move(*state.array));
    } else if (state.array && team_.is_first()) {
      outputs_.put_whole(product.slot, graph[product.node], state.array->all());
    }
  }
}

}  // namespace wavefuse::core
