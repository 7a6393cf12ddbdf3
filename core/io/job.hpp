// A config with its inputs opened, and the graph that it describes. Nothing here runs anything.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "frontend/registry/oscillators.hpp"
#include "io/sink.hpp"
#include "io/source.hpp"

namespace wavefuse::core {

struct ConfigText {
  std::string bytes;
  std::string path;
  Overrides params;
};

// A config and its plugins: what stays the same whichever inputs it is given.
struct Recipe {
  Recipe(Config config, const std::vector<std::string>& plugins, const Warn& warn);
  Recipe(ConfigText text, const std::vector<std::string>& plugins, const Warn& warn);
  // The same text and plugins, with some parameters changed.
  Recipe(const Recipe& earlier, const Overrides& changes);
  // Reports `errors`, and the faults that do not depend on the inputs' shapes.
  void check_names(ErrorCollector errors = {}) const;

  ConfigText text;  // if it was made from that
  Config config;
  Warn warn;  // passes each distinct warning on once; callable from any thread
  std::shared_ptr<const Registry> registry;
};

// By the entries' names.
struct Replacements {
  std::map<std::string, Replacement> inputs;
  std::map<std::string, std::string> outputs;  // FILE or FILE#SELECT
  std::set<std::string> kept;                  // outputs that go to the caller, and to no file
  std::optional<double> duration;              // as limit_duration
  std::optional<std::string> stem;             // for {stem} in an output's file
};

// Rejects a name that the config lacks.
void check_replaced_entries(const Config& config, const Replacements& replacements);
FileSpec destination_of(const OutputEntry& output, const Replacements& replacements);

struct DescribeOptions {
  bool sinks = true;   // if not, outputs stay in C order and their files are ignored
  bool keep = false;   // the sinks keep the values for the caller, and their files are ignored
  bool widen = false;  // see Builder
  // Logical shapes to use in place of the sources' own, by slot. One of all their lengths may be Extent::open().
  std::map<int, Shape> shapes;
  std::map<int, int> leading_axes;  // by output slot: the axis along which its sink should take pieces, if it can
};

// The graph's input slots are the job's sources, and its output slots are the config's outputs, and then their
// annotations.
struct Description {
  Graph graph;
  std::vector<NodeId> inputs;   // decoded
  std::vector<NodeId> stages;   // each of the config's stages' results
  std::vector<NodeId> outputs;  // before a sink arranges them
  std::vector<OutputSink> sinks;
  std::vector<Oscillator> oscillators;
};

class Job {
 public:
  // Opens the inputs, but reads no samples.
  Job(std::shared_ptr<const Recipe> recipe, Replacements replacements);

  // It shares this one's open files. Rejects a change of any file. It warns as this one does, or else by `warn`.
  Job with_params(const Overrides& changes, Warn warn = {}) const;
  // Its graphs' oscillators go on from these.
  void continue_phases(std::vector<Oscillator> oscillators) { oscillators_ = std::move(oscillators); }

  const Recipe& recipe() const { return *recipe_; }
  std::vector<InputSource>& sources() { return sources_; }
  const std::vector<InputSource>& sources() const { return sources_; }
  // Whether a source, such as a pipe, does not know its length.
  bool has_open_length() const;
  bool writes_standard_output() const;
  FileSpec destination(const OutputEntry& output) const { return destination_of(output, replacements_); }

  // Reports every fault that it can find. Touches no file. A length that a source does not know is left open.
  Description describe(const DescribeOptions& options = {}) const;

 private:
  void add_sinks(Description& description, const DescribeOptions& options, Builder& builder,
                 ErrorCollector& errors) const;
  void add_annotations(Description& description, std::size_t slot, const Scope& scope) const;

  std::shared_ptr<const Recipe> recipe_;
  Replacements replacements_;
  std::vector<InputSource> sources_;
  std::vector<Oscillator> oscillators_;
};

}  // namespace wavefuse::core
