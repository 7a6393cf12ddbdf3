#include "target/serial/recurrence.hpp"

#include <numeric>

namespace wavefuse::core {
namespace {

constexpr std::int64_t block_length = 256;

// A block of each real or imaginary part of some arrays, in double precision.
class Blocks {
 public:
  using Array = RecurrenceLayout::Array;

  Blocks(const std::vector<Array>& arrays, const std::function<void*(BufferId)>& address) : arrays_(arrays) {
    for (const Array& array : arrays) {
      addresses_.push_back(address(array.buffer));
      for (int part = 0; part < part_count(array.dtype); part++) {
        parts.push_back(memory_.emplace_back(block_length + array.width - 1).data());
      }
    }
  }

  void load(const Sizes& row, std::int64_t first, std::int64_t count) {
    move(row, first, count, [](double& part, auto& stored) { part = stored; });
  }
  void store(const Sizes& row, std::int64_t first, std::int64_t count) {
    move(row, first, count, []<class T>(double& part, T& stored) { stored = static_cast<T>(part); });
  }

  std::vector<double*> parts;

 private:
  void move(const Sizes& row, std::int64_t first, std::int64_t count, const auto& assign) {
    double* const* part = parts.data();
    for (std::size_t i = 0; i < arrays_.size(); i++) {
      const Array& array = arrays_[i];
      const std::int64_t own_parts = part_count(array.dtype);
      const std::int64_t start =
          std::inner_product(row.begin(), row.end(), array.row_strides.begin(), first * array.stride);
      with_floating_part(array.dtype, [&]<class T>(T) {
        T* const stored = static_cast<T*>(addresses_[i]) + start * own_parts;
        // The usual strides are literals, so that the compiler can use vectors.
        const auto walk = [&](auto stride) {
          for (int which = 0; which < own_parts; which++) {
            double* const block = *part++;
            for (std::int64_t n = 0, end = count + array.width - 1; n < end; n++)
              assign(block[n], stored[n * stride + which]);
          }
        };
        const std::int64_t stride = array.stride * own_parts;
        stride == 1   ? walk(std::integral_constant<int, 1>())
        : stride == 2 ? walk(std::integral_constant<int, 2>())
                      : walk(stride);
      });
    }
  }

  const std::vector<Array>& arrays_;
  std::vector<void*> addresses_;
  std::vector<std::vector<double>> memory_;
};

}  // namespace

SerialRecurrence::SerialRecurrence(const OperationStep& call, const std::vector<Buffer>& buffers)
    : layout_(call, buffers), program_(compile_step(*layout_.step, layout_.inputs.size())) {}

void SerialRecurrence::run(Range rows, const std::function<void*(BufferId)>& address) const {
  Blocks inputs(layout_.inputs, address);
  Blocks results(layout_.results, address);
  std::vector<double> registers = program_.registers;
  const std::int64_t checkpoint = layout_.op.checkpoint.value_or(-1);
  Sizes at(layout_.rows.size());
  for (std::int64_t row = rows.begin; row < rows.end; row++) {
    for (std::int64_t axis = std::ssize(at) - 1, rest = row; axis >= 0; rest /= layout_.rows[axis--]) {
      at[axis] = rest % layout_.rows[axis];
    }
    double* const states =
        static_cast<double*>(address(layout_.states.buffer)) +
        std::inner_product(at.begin(), at.end(), layout_.states.row_strides.begin(), std::int64_t{0});
    for (int i = 0; i < program_.state_count; i++) registers[i] = states[i * layout_.states.stride];
    for (std::int64_t done = 0; done < layout_.length;) {
      const std::int64_t count = std::min(block_length, (done < checkpoint ? checkpoint : layout_.length) - done);
      inputs.load(at, done, count);
      if (const auto& native = layout_.op.native) {
        native->table.advance(native->table.closure, registers.data(), inputs.parts.data(), results.parts.data(),
                              count);
      } else {
        interpret(program_, registers.data(), inputs.parts.data(), results.parts.data(), count);
      }
      results.store(at, done, count);
      done += count;
      for (int i = 0; done == checkpoint && i < program_.state_count; i++)
        states[i * layout_.states.stride] = registers[i];
    }
  }
}

}  // namespace wavefuse::core
