// Each pass alone, graph in and graph out. What the results compute is tested in tests/kernels.
#include "passes/passes.hpp"

#include <doctest/doctest.h>

#include "ir/inspect.hpp"
#include "ir/ops/fft.hpp"
#include "passes/rewrite.hpp"
#include "target/cuda/codegen/gpu_target.hpp"

namespace wavefuse::core {
namespace {

struct Example {
  Graph graph;
  Builder b{graph};
  const Target card = typical_gpu("sm_90");

  NodeId real(const Shape& shape) { return b.input(DType::float32, shape); }
  NodeId complex(const Shape& shape) { return b.input(DType::complex64, shape); }
  NodeId add(NodeId x, NodeId y) { return b.map(WF_MAP_ADD, {x, y}); }
  const Graph& giving(NodeId result) {
    b.output(result);
    return graph;
  }
};

// The text of what the outputs need, once it is verified.
std::string text(const Graph& graph) {
  verify_graph(graph);
  return "\n" +
         to_string(rewrite(graph, [](Builder& builder, Node node, NodeId) { return builder.add(std::move(node)); }));
}

int count(const Graph& graph, const std::string& part) {
  const std::string all = text(graph);
  int found = 0;
  for (std::size_t at = all.find(part); at != std::string::npos; at = all.find(part, at + 1)) found++;
  return found;
}

TEST_CASE_FIXTURE(Example, "merge_equal computes a repeated value once") {
  const NodeId x = real({5});
  const auto root = [&] { return b.map(WF_MAP_SQRT, {b.roll(x, 0, 2)}); };
  const NodeId first = root();
  const NodeId twice = add(first, root());
  CHECK(text(merge_equal(giving(add(twice, b.roll(x, 0, 3))))) == R"(
%0 = input() slot=0 : float32[5]
%1 = roll(%0) axis=0 shift=2 : float32[5]
%2 = map(%1) op=sqrt : float32[5]
%3 = map(%2, %2) op=add : float32[5]
%4 = roll(%0) axis=0 shift=3 : float32[5]
%5 = map(%3, %4) op=add : float32[5]
return %5
)");
}

TEST_CASE_FIXTURE(Example, "fold_filters takes only a long spectrum that nothing else needs") {
  const auto filter = [&](std::int64_t length) {
    const NodeId spectrum = b.fft(real({length}), FftKind::real_forward, {0});
    b.output(b.fft(add(spectrum, complex({length / 2 + 1})), FftKind::real_inverse, {0}, length));
    return spectrum;
  };
  filter(4096);
  b.output(filter(100000));
  filter(200000);
  const Graph folded = fold_filters(graph, card, Transforms::best);
  CHECK(count(folded, "kind=real_forward") == 2);
  CHECK(count(folded, "kind=forward") == 2);
  CHECK(count(fold_filters(graph, card, Transforms::library), "kind=real_forward") == 3);
}

TEST_CASE_FIXTURE(Example, "fold_filters copies a complex filter only if many large rows share it") {
  const auto filter = [&](std::int64_t rows, std::int64_t filters) {
    const NodeId spectrum = b.fft(complex({rows, 1 << 20}), FftKind::forward, {1});
    b.output(b.fft(add(spectrum, complex({filters, 1 << 20})), FftKind::inverse, {1}));
  };
  filter(2, 1);
  filter(16, 16);
  filter(16, 1);
  const Graph folded = fold_filters(graph, card, Transforms::best);
  CHECK(count(folded, "the order of the middle pass") == 1);
  CHECK(count(folded, "kind=forward") == 4);
}

TEST_CASE_FIXTURE(Example, "merge_equal tells apart what only prints alike") {
  const NodeId x = real({2});
  const auto plus_table = [&](float first) {
    return add(x, b.constant(DType::float32, {2}, std::array{first, 1.F}.data()));
  };
  for (const float first : {1.F, 2.F, 1.F}) b.output(plus_table(first));
  const Graph merged = merge_equal(graph);
  CHECK(merged.outputs[0] != merged.outputs[1]);
  CHECK(merged.outputs[0] == merged.outputs[2]);
}

TEST_CASE_FIXTURE(Example, "a repeated transform is merged, unless storing it costs more than computing it twice") {
  const NodeId x = complex({4096, 256});
  const auto spectrum = [&] { return b.fft(x, FftKind::forward, {1}); };
  SUBCASE("in one kernel") {
    const NodeId first = spectrum();
    const Plan plan = make_plan(giving(b.map(WF_MAP_MULTIPLY, {first, b.map(WF_MAP_CONJ, {spectrum()})})), card);
    CHECK(std::get<Kernel>(plan.steps.at(0).work).phases.size() == 1);
  }
  SUBCASE("in two") {
    b.output(b.map(WF_MAP_REAL, {spectrum()}));
    b.output(b.map(WF_MAP_IMAG, {spectrum()}));
    CHECK(make_plan(graph, card).steps.size() == 2);
  }
}

TEST_CASE_FIXTURE(Example, "lower_operations writes a search in double precision as two reductions") {
  const Graph lowered = lower_operations(giving(b.argmax(b.input(DType::float64, {3, 7}), {1})), card);
  CHECK(count(graph, "argmax(") == 1);
  CHECK(count(lowered, "argmax(") + count(lowered, "result(") == 0);
  CHECK(count(lowered, "op=max axes=[1]") == 1);
  CHECK(count(lowered, "op=min axes=[1]") == 1);
}

TEST_CASE_FIXTURE(Example, "lower_operations writes a search in single precision as one") {
  CHECK(count(lower_operations(giving(b.argmax(real({3, 7}), {1})), card), "reduce(") == 1);
}

TEST_CASE_FIXTURE(Example, "split_searches takes a long search in double precision in two kernels") {
  b.output(b.argmax(b.input(DType::float64, {3, 1 << 20}), {1}));
  CHECK(count(split_searches(graph, card), "argmax(") == 2);
  CHECK(make_plan(graph, card).steps.size() == 2);
}

TEST_CASE_FIXTURE(Example, "find_contractions finds matrix products, and not products of vectors") {
  const NodeId x = complex({64, 5000});
  for (const std::int64_t rows : {32, 1})
    b.output(b.reduce(b.map(WF_MAP_MULTIPLY, {complex({rows, 64, 1}), x}), ReduceOp::sum, {1}));
  const Graph found = find_contractions(graph, card);
  CHECK(count(found, "contract(") == 1);
  CHECK(count(found, ": complex64[1, 32, 5000]") == 1);
  CHECK(count(found, "reduce(") == 1);
}

TEST_CASE_FIXTURE(Example, "store_searched stores a computed value for all of its users, and never an input") {
  const NodeId x = b.input(DType::float64, {7});
  const NodeId root = b.map(WF_MAP_SQRT, {x});
  b.output(b.argmax(b.roll(x, 0, 1), {0}));
  b.output(b.map(WF_MAP_EXP, {root}));
  const Graph stored = store_searched(lower_operations(giving(b.argmax(root, {0})), card));
  CHECK(count(stored, "materialize(") == 1);
  CHECK(stored[stored[stored.outputs[1]].args[0]].role() == Role::store);
}

TEST_CASE_FIXTURE(Example, "drop_empty leaves zeros where nothing is read") {
  CHECK(text(drop_empty(giving(b.reduce(real({0, 2}), ReduceOp::sum, {0})))) == R"(
%0 = input() slot=0 : float32[0, 2]
%1 = scalar() value=0 : float32[]
%2 = broadcast(%1) : float32[1, 2]
return %2
)");
}

TEST_CASE_FIXTURE(Example, "separate_stages stores what passes from one stage to the next") {
  graph.stages = {{"first"}, {"second"}};
  b.set_stage(0);
  const NodeId x = b.map(WF_MAP_SQRT, {real({4})});
  b.set_stage(1);
  CHECK(text(separate_stages(giving(b.map(WF_MAP_SIN, {b.map(WF_MAP_COS, {x})})))) == R"(
%0 = input() slot=0 : float32[4]  # first
%1 = map(%0) op=sqrt : float32[4]
%2 = materialize(%1) reason="fusion is off" : float32[4]
%3 = map(%2) op=cos : float32[4]  # second
%4 = map(%3) op=sin : float32[4]
return %4
)");
}

TEST_CASE_FIXTURE(Example, "split_joins leaves no wide concatenation, and keeps the parts' order") {
  std::vector<NodeId> parts;
  for (int i = 1; i <= 300; i++) parts.push_back(real({i}));
  const Graph split = split_joins(giving(b.concat(parts, 0)));
  verify_graph(split);
  std::vector<NodeId> leaves;
  const std::function<void(NodeId)> walk = [&](NodeId id) {
    CHECK(split[id].args.size() <= 16);
    if (split[id].args.empty()) leaves.push_back(id);
    std::ranges::for_each(split[id].args, walk);
  };
  walk(split.outputs[0]);
  CHECK(leaves == split.inputs);
}

TEST_CASE_FIXTURE(Example, "lower_convolutions follows the target's costs") {
  const NodeId signal = complex({100000});
  giving(b.convolve(signal, complex({200}), {0}));
  Target slow_transforms = card;
  slow_transforms.convolution.fixed = 1000;
  CHECK(count(lower_convolutions(graph, card), "fft(") == 3);
  CHECK(count(lower_convolutions(graph, slow_transforms), "convolve(") == 1);
  slow_transforms.support = [](const NodeView& /*view*/) { return StepSupport::none; };
  CHECK(count(lower_convolutions(graph, slow_transforms), "fft(") == 0);
  CHECK(count(lower_convolutions(graph, slow_transforms), "convolve(") == 0);
}

TEST_CASE_FIXTURE(Example, "lower_transforms follows the target's abilities") {
  giving(b.fft(complex({8, 53}), FftKind::forward, {1}));
  Target larger_radix = card;
  larger_radix.transforms.largest_radix = 53;
  CHECK(count(lower_transforms(graph, card, Transforms::generated), " fft(") == 3);  // Bluestein's
  CHECK(count(lower_transforms(graph, larger_radix, Transforms::generated), " fft(") == 1);
  CHECK(count(lower_transforms(graph, card, Transforms::library), "library_fft(") == 1);
}

TEST_CASE_FIXTURE(Example, "lower_transforms cuts a long transform into passes that fit") {
  const Graph lowered =
      lower_transforms(giving(b.fft(complex({1 << 20}), FftKind::forward, {0})), card, Transforms::generated);
  CHECK(count(lowered, " fft(") == 2);
  CHECK(count(lowered, "materialize(") == 1);
  for (const Node& node : lowered.nodes) {
    if (const auto* fft = node.as<op::Fft>()) CHECK(length_of(node, fft->axes[0]) == 1024);
  }
}

TEST_CASE_FIXTURE(Example, "split_reductions sums a long row in levels") {
  const Graph split = split_reductions(giving(b.reduce(real({1 << 20}), ReduceOp::sum, {0})), card);
  CHECK(count(split, "op=sum axes=[2] : float32[1, 128, 1, 1]") == 1);
  CHECK(count(split, "op=sum axes=[1] : float32[1, 1, 1]") == 1);
}

TEST_CASE_FIXTURE(Example, "store_operands stores outputs and what a step reads") {
  giving(b.scan(b.roll(real({4}), 0, 1), 0, {{1, 0, 0, 1, -1, 0}}));
  CHECK(count(store_operands(graph, card), "materialize(") == 1);
  Target unfused = card;
  unfused.support = [](const NodeView& /*view*/) { return StepSupport::on_buffers; };
  CHECK(text(store_operands(graph, unfused)) == R"(
%0 = input() slot=0 : float32[4]
%1 = roll(%0) axis=0 shift=1 : float32[4]
%2 = materialize(%1) reason="a scan reads its result from memory" : float32[4]
%3 = scan(%2) axis=0 sections=[[1, 0, 0, -1, 0]] : float32[4]
%4 = materialize(%3) reason="its result is an output" : float32[4]
return %4
)");
}

TEST_CASE_FIXTURE(Example, "lower_states computes the next value before it replaces the state") {
  const NodeId x = real({4});
  const NodeId total = b.state(x, false);
  b.carry(total, add(total, x));
  CHECK(text(lower_states(giving(x))) == R"(
%0 = input() slot=0 : float32[4]
%1 = input() slot=1 : float32[4]
%2 = map(%1, %0) op=add : float32[4]
%3 = materialize(%2) reason="it is the next state" : float32[4]
%4 = materialize(%3) reason="it is kept for the next run" state_slot=1 : float32[4]
next %1 = %4
return %0
)");
}

TEST_CASE_FIXTURE(Example, "store_tangled stores views whose indices grow, and not those that cancel") {
  for (const bool cancels : {false, true}) {
    graph = {};
    NodeId x = real({1200, 4099});
    for (int round = 0; round < 40; round++) {
      if (cancels && round % 2 == 1) {
        x = b.transpose(b.reshape(x, {4099, 1200}), {1, 0});
      } else {
        x = b.reshape(b.transpose(x, {1, 0}), {1200, 4099});
      }
    }
    const int stores = count(store_tangled(store_operands(giving(x), card)), "too involved");
    CHECK((cancels ? stores == 0 : stores >= 5 && stores <= 20));
  }
}

TEST_CASE_FIXTURE(Example, "tile_for_cache cuts independent rows, and keeps the inputs' slots") {
  const NodeId unused = real({3});
  const NodeId filter = complex({65536});
  const NodeId spectrum = b.fft(complex({1000, 65536}), FftKind::forward, {1});
  const auto tile_of = [&](NodeId x) { return tile_for_cache(giving(x), card, Tiles::best_bytes(card)); };
  SUBCASE("rows") {
    const auto tile = tile_of(b.map(WF_MAP_MULTIPLY, {spectrum, filter}));
    REQUIRE(tile.has_value());
    CHECK(text(tile->first) == R"(
%0 = input() slot=1 : complex64[65536]
%1 = input() slot=2 tiled=true : complex64[8, 65536]
%2 = fft(%1) kind=forward axes=[1] : complex64[8, 65536]
%3 = map(%2, %0) op=multiply : complex64[8, 65536]
%4 = input() slot=0 : float32[3]
return %3
)");
    CHECK(tile->second.input_row_bytes == Sizes{0, 0, 65536 * 8});
    CHECK(tile->second.lanes == 6);
  }
  SUBCASE("the terms of a product take no room") {
    const NodeId terms = b.map(WF_MAP_MULTIPLY, {b.reshape(spectrum, {1000, 1, 65536}), complex({8, 65536})});
    CHECK(tile_of(b.reduce(terms, ReduceOp::sum, {2})).value().second.rows == 8);
  }
  SUBCASE("rows that move") { CHECK(!tile_of(b.roll(spectrum, 0, 1))); }
  SUBCASE("rows that know their place") { CHECK(!tile_of(add(spectrum, b.index(spectrum, 0)))); }
  SUBCASE("a shared reduction") { CHECK(tile_of(add(spectrum, b.reduce(unused, ReduceOp::sum, {0})))); }
  SUBCASE("a sum of the rows") { CHECK(!tile_of(add(spectrum, b.reduce(spectrum, ReduceOp::sum, {0})))); }
}

TEST_CASE_FIXTURE(Example, "choose_stores makes a table of a costly constant that every row reads") {
  const NodeId x = real({64, 256});
  const NodeId window = b.cast(b.map(WF_MAP_COS, {b.index(x, 1)}), DType::float32);
  const std::vector<std::string> reasons = choose_stores(giving(b.map(WF_MAP_MULTIPLY, {x, window})), card);
  CHECK(reasons[window] == "it is the same on every run");
  CHECK(std::ranges::count(reasons, "") + 1 == std::ssize(reasons));
}

TEST_CASE_FIXTURE(Example, "the graph can be printed after each pass") {
  giving(b.argmax(real({5}), {0}));
  CHECK(print_after(graph, card, {}, "") == to_string(graph));
  bool lowered = false;
  for (const std::string_view pass : pass_names()) {
    lowered = lowered || pass == "lower_operations";
    CHECK((print_after(graph, card, {}, pass).find("argmax(") == std::string::npos) == lowered);
  }
  CHECK_THROWS_AS(print_after(graph, card, {}, "fusion"), Error);
}

}  // namespace
}  // namespace wavefuse::core
