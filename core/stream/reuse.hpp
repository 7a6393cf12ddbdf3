#pragma once

#include <list>

#include "cluster/cluster.hpp"
#include "stream/lane.hpp"

namespace wavefuse::core {

// What one run leaves to the next that has the same options: the open devices, and the latest plans on them.
class Reuse {
 public:
  std::shared_ptr<Cluster> cluster;

  // Null unless a graph that computes the same was added.
  std::shared_ptr<Worker::Program> find(const Device& device, const Graph& graph);
  void add(const Device& device, const Graph& graph, std::shared_ptr<Worker::Program> program);

 private:
  struct Entry {
    const Device* device;
    Graph graph;
    std::shared_ptr<Worker::Program> program;
  };

  std::mutex mutex_;          // a sweep's followers compile on threads of their own
  std::list<Entry> entries_;  // the latest first
};

}  // namespace wavefuse::core
