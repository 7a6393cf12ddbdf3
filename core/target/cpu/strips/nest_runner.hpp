#pragma once

#include "target/cpu/strips/search.hpp"

namespace wavefuse::core::cpu {

// Runs a nest over one tile, strip by strip.
class NestRunner {
 public:
  NestRunner(const Nest& nest, const Tiling& tiling);

  std::int64_t register_bytes() const {
    return std::max(program_.register_bytes(), search_ ? search_->register_bytes() : 0);
  }
  std::size_t value_count() const { return std::max(program_.value_count(), search_ ? search_->value_count() : 0); }
  // The frame gives the tile's numbers.
  void run(Frame& frame) const;

 private:
  struct Loop {
    Variable variable;
    int stride = 1;
    std::optional<TiledVariable> tiled;
  };

  static Variables variables_of(const Nest& nest, const Tiling& tiling);
  void run_in_parts(Frame& frame, Block strip) const;
  void run_from(std::size_t depth, Frame& frame, Block strip) const;

  StripShape shape_;
  StripProgram program_;
  std::optional<Search> search_;
  bool streams_;
  bool cuts_strips_;
  std::vector<Loop> loops_;
};

}  // namespace wavefuse::core::cpu
