// What the run has shown lately. The run only ever adds to it, and each page takes what is new to that page.
#pragma once

#include <nlohmann/json.hpp>

#include <condition_variable>
#include <deque>
#include <mutex>

#include "wavefuse/watch.hpp"

namespace wavefuse::cli {

// A record is the length of a JSON header in 32 bits, that header, and the float32 values that it counts.
class Board {
 public:
  explicit Board(std::string title) : title_(std::move(title)) {}

  void add(const Preview& preview);
  void update(const Status& status);
  void update(const std::vector<LiveParameter>& parameters);
  void end();

  // A record of the run's state, and then the previews since the one that an earlier state names as `last`. It waits a
  // moment for one.
  std::string since(std::uint64_t last);

 private:
  struct Shelf {
    std::deque<std::pair<std::uint64_t, std::shared_ptr<const std::string>>> records;
    std::size_t bytes = 0;
  };

  std::string state() const;

  std::string title_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, Shelf> shelves_;  // by output, so that a busy one does not push out a rare one
  std::uint64_t last_ = 0;
  Status status_;
  std::vector<LiveParameter> parameters_;
  bool ended_ = false;
};

}  // namespace wavefuse::cli
