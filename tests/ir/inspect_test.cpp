#include "ir/inspect.hpp"

#include <doctest/doctest.h>

#include "ir/ops/argmax.hpp"
#include "ir/ops/views/roll.hpp"

namespace wavefuse::core {
namespace {

// A view that says nothing of how to read it or cut it.
struct Unfinished {
  static constexpr Traits traits{"unfinished", Role::view, Pieces::alike};
  void fields(auto /*visit*/) {}
  bool operator==(const Unfinished&) const = default;
  void infer(Site& /*site*/) const {}
};
static_assert(HasCoreRules<Unfinished> && !HasRulesOfItsRole<Unfinished> && !HasRulesOfItsPieces<Unfinished>);
static_assert(HasCoreRules<op::Roll> && HasRulesOfItsRole<op::Roll> && HasRulesOfItsPieces<op::Roll>);

struct Search {
  Graph graph{.stages = {{"peak"}}};
  Builder builder{graph};
  NodeId search;

  Search() {
    const NodeId x = builder.input(DType::float32, {3, Extent::open()});
    const NodeId places = builder.input(DType::float64, {1, 1});
    builder.set_stage(0);
    search = builder.apply(op::Argmax{{1}, Extent::open()}, {x, places});
    builder.output(builder.result(search, 1));
  }

  std::string fault() const {
    try {
      verify_graph(graph);
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  }
};

TEST_CASE_FIXTURE(Search, "a graph prints a line for each node") {
  CHECK(to_string(graph) == R"(%0 = input() slot=0 : float32[3, ?]
%1 = input() slot=1 : float64[1, 1]
%2 = argmax(%0, %1) axes=[1] places=? : float64[3, 1], float32[3, 1]  # peak
%3 = result(%2) index=1 : float32[3, 1]
return %3
)");
  CHECK(fault().empty());
}

TEST_CASE_FIXTURE(Search, "the verifier shows what is wrong") {
  std::string expected;
  SUBCASE("a shape") {
    graph.nodes[3].shape[0] = 4;
    expected = "%3 = result(%2) index=1 : float32[4, 1]: its operation gives float32[3, 1]";
  }
  SUBCASE("a later argument") {
    graph.nodes[search].args[1] = 3;
    expected = "an argument is not an earlier node";
  }
  SUBCASE("several results read as one") {
    builder.output(builder.roll(search, 0, 1));
    expected = "only 'result' reads several results";
  }
  SUBCASE("several results as an output") {
    builder.output(search);
    expected = "%2 is not a value";
  }
  SUBCASE("a slot") {
    std::swap(graph.inputs[0], graph.inputs[1]);
    expected = "its slot holds another node";
  }
  SUBCASE("a state that changes its type") {
    builder.carry(builder.state(1, false), 3);
    expected = "the state float64[1, 1] is followed by float32[3, 1]";
  }
  CHECK_MESSAGE(fault().ends_with(expected), fault());
}

}  // namespace
}  // namespace wavefuse::core
