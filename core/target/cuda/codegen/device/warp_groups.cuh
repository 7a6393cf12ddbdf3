// On sm_90, four warps multiply 64 rows at once, at twice the rate. They take one factor from their registers and the
// other from shared memory, and are free to load the next tiles meanwhile.
#pragma once

#include "tensor_cores.cuh"

template <int Value>
struct Sign {
  static constexpr int value = Value;
};

// The products of one pair of tiles. The instruction has an operand for each sum, so the generator writes it:
// multiply(sums, piece, tile, whether to keep the sums, sign).
template <class Sum, int Across, int Depth>
struct GroupProduct;

#ifndef __CUDA_ARCH_FEAT_SM90_ALL
constexpr bool has_warp_groups = false;
#else
constexpr bool has_warp_groups = true;

template <class Sum, int Across, int Depth>
struct GroupProduct {
  static constexpr int parts = sizeof(Sum) / 4, steps = Depth / 8;
  float partial[parts][4 * Across] = {};

  // Between the stores to a tile and the barrier after them.
  INLINE static void publish() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

  // In units of 16 bytes: its address, and the distance between groups of eight rows. The top bits name the order
  // within a row, which is that of FactorTile.
  INLINE static long long describe(const unsigned* tile) {
    constexpr unsigned long long order = Depth == 8 ? 3 : Depth == 16 ? 2 : 1;
    constexpr unsigned long long fixed = order << 62 | 2ULL * Depth << 32 | 1 << 16;
    return fixed | unsigned(__cvta_generic_to_shared(tile)) % (1 << 18) / 16;
  }

  // The compiler must move no use of the registers past the start or the end.
  INLINE void pin() { EACH(part, parts) EACH(i, 4 * Across) asm volatile("" : "+f"(partial[part][i])::"memory"); }

  template <class A, class B, class Multiply>
  INLINE void start(const A& a, const B& b, int top, Multiply multiply) {
    constexpr int parts_of_a = sizeof(typename A::Value) / 4;
    Fragment<typename A::Value, 4> pieces[steps];
    EACH(step, steps) {
      load_fragment(a, top, 8 * step, pieces[step]);
      EACH(part, parts_of_a) EACH(r, 4) {
        asm volatile("" : "+r"(pieces[step].parts[part].high[r]), "+r"(pieces[step].parts[part].low[r])::"memory");
      }
    }
    const long long tile = describe(b.words[0][0]);
    pin();
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    // As in add_piece, the small products go first.
    bool has_begun[parts] = {};
    EACH(product, 3) EACH(step, steps) EACH(i, parts_of_a) EACH(j, B::parts) {
      const auto& piece = product == 0 ? pieces[step].parts[i].low : pieces[step].parts[i].high;
      const long long terms = tile + (2 * j + (product == 1)) * int(sizeof b.words[0][0] / 16) + 2 * step;
      if (i + j == 2) {
        multiply(partial[0], piece, terms, 1, Sign<-1>{});
      } else {
        multiply(partial[(i + j) % parts], piece, terms, has_begun[(i + j) % parts], Sign<1>{});
        has_begun[(i + j) % parts] = true;
      }
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  }

  INLINE void add_to(Sum (&sums)[Across][4]) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    pin();
    EACH(j, Across) EACH(r, 4) {
      if constexpr (parts == 2) {
        sums[j][r] = sums[j][r] + c32{partial[0][4 * j + r], partial[1][4 * j + r]};
      } else {
        sums[j][r] += partial[0][4 * j + r];
      }
    }
  }
};
#endif
