// A config with its inputs opened, and the graph that it describes. Nothing here runs anything.
#pragma once

#include <map>
#include <optional>

#include "runtime/sink.hpp"
#include "runtime/source.hpp"

namespace wavefuse::core {

// A config and its plugins: what stays the same whichever inputs it is given.
struct Recipe {
  Recipe(Config config, const std::vector<std::string>& plugins, const Warn& warn);
  // Reports `errors`, and the faults that do not depend on the inputs' shapes.
  void check_names(ErrorCollector errors = {}) const;

  Config config;
  Warn warn;  // passes each distinct warning on once; callable from any thread
  Registry registry;
};

// By the entries' names.
struct Replacements {
  std::map<std::string, Replacement> inputs;
  std::map<std::string, std::string> outputs;  // FILE or FILE#SELECT
};

struct DescribeOptions {
  bool sinks = true;   // if not, outputs stay in C order and their files are ignored
  bool widen = false;  // see Builder
  // Logical shapes to use in place of the sources' own, by slot. One of all their lengths may be Extent::open().
  std::map<int, Shape> shapes;
  std::map<int, int> leading_axes;  // by output slot: the axis along which its sink should take pieces, if it can
};

// The graph's input slots are the job's sources, and its output slots are the config's outputs.
struct Description {
  Graph graph;
  std::vector<NodeId> inputs;   // decoded
  std::vector<NodeId> stages;   // each of the config's stages' results
  std::vector<NodeId> outputs;  // before a sink arranges them
  std::vector<OutputSink> sinks;
};

class Job {
 public:
  // Opens the inputs, but reads no samples.
  Job(std::shared_ptr<const Recipe> recipe, Replacements replacements);

  const Recipe& recipe() const { return *recipe_; }
  std::vector<InputSource>& sources() { return sources_; }
  const std::vector<InputSource>& sources() const { return sources_; }
  // Whether a source, such as a pipe, does not know its length.
  bool has_open_length() const;
  bool writes_standard_output() const;

  // Reports every fault that it can find. Touches no file. A length that a source does not know is left open.
  Description describe(const DescribeOptions& options = {}) const;

 private:
  FileSpec destination(const OutputEntry& output) const;
  void add_sinks(Description& description, const DescribeOptions& options, Builder& builder,
                 ErrorCollector& errors) const;

  std::shared_ptr<const Recipe> recipe_;
  Replacements replacements_;
  std::vector<InputSource> sources_;
};

}  // namespace wavefuse::core
