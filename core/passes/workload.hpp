// A plan's lengths are fixed, so a graph is cut wherever a length depends on the data. What leads up to such a junction
// becomes an output, which is called a tap. What follows reads new inputs, which the host fills with the events.
#pragma once

#include <optional>
#include <set>

#include "ir/ops/events/sift.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {

struct Junction {
  enum class Kind : std::uint8_t {
    compaction,  // its tap is an op::Pack, and each value that is packed fills a slot
    sieve,       // the same tap, and one slot
    excerpt      // its taps are a signal, with time first, and starts. It has one slot
  };
  Kind kind;
  Symbol symbol;           // the length of its slots, whose first axis is the events
  std::vector<int> slots;  // of inputs
  StageLabel stage;
  std::optional<int> places_slot;  // one more of a compaction's slots, for the places as float64
  std::optional<Sieve> sieve;
  bool piped = false;  // an excerpt's signal cannot wait for its starts

  int tap_count() const { return kind == Kind::excerpt ? 2 : 1; }
  std::vector<int> all_slots() const;
};

// In Workload::output_slots, a tap stands beyond any real output.
inline constexpr int first_tap = 1 << 30;
constexpr int tap_slot(int junction, int which) { return first_tap + 2 * junction + which; }
constexpr bool is_tap(int slot) { return slot >= first_tap; }
constexpr int junction_of(int tap) { return (tap - first_tap) / 2; }

// What is still to be computed. An input's node may also be a formula that generates it.
struct Workload {
  Graph graph;
  std::vector<int> output_slots;  // in the original graph, or taps
  std::vector<Junction> junctions;
  std::set<int> pending;  // the slots of inputs that are not there yet
};

// All of a graph's outputs, with junctions for its events. Excerpts of a pipe, or of a signal of more than
// `most_held_bytes`, are cut as it goes by.
Workload workload_of(const Graph& graph, std::int64_t most_held_bytes = INT64_MAX);

// For each node, whether it depends on a pending input or an open length.
std::vector<bool> find_waiting(const Workload& work);
enum class Readiness : std::uint8_t { ready, waiting };
// With only those outputs.
Workload part_of(Workload work, Readiness part);
// For work in which everything waits.
[[noreturn]] void reject_circle(const Workload& work);

// Gives an event axis its length. Rejects one that is too short for a stage.
Graph bind_events(const Graph& graph, Symbol symbol, std::int64_t count);
// What can be computed now, as a graph that can be planned. The outputs of a tap that packs are all of its results.
Graph ready_graph(const Workload& work);
// All the work in one graph, as if each event axis had this length. It is for reports, and cannot be run.
Graph with_example_events(const Graph& graph, std::int64_t count);

}  // namespace wavefuse::core
