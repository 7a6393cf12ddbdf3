#include <sys/wait.h>
#include <unistd.h>

#include <numeric>

#include "cpu/harness.hpp"
#include "ir/ops/scatter.hpp"

namespace wavefuse::core::test {
namespace {

Kernel row_sums(OneStep& step, std::vector<double>& data, std::vector<double>& sums) {
  const Variable row{0, std::ssize(sums)};
  const Variable term{1, std::ssize(data) / row.extent};
  const Instruction load{code::Load{step.add(DType::float64, data), flatten({row, term})}, DType::float64};
  const Phase phase{{}, {load}, 0, Reduction{ReduceOp::sum, {term}}};
  return {{row}, {phase}, {{}, {}, {{code::Read{0, {}}, DType::float64}}, step.add(DType::float64, sums), {{row, 0}}}};
}

TEST_CASE("sums and bins have the same bits with any number of threads") {
  auto data = noise<double>(300 * 1001L);
  auto bins = noise<float>(std::ssize(data), 2);
  for (float& bin : bins) bin = std::floor(bin * 6 + 4);
  std::vector<double> expected(7);
  for (std::size_t i = 0; i < data.size(); ++i) {
    if (bins[i] >= 0 && bins[i] < 7) expected[static_cast<int>(bins[i])] += data[i];
  }

  std::vector<double> first;
  for (const int threads : {1, 2, 7}) {
    std::vector<double> sums(300);
    std::vector<double> totals(7);
    OneStep step;
    step.run(row_sums(step, data, sums), threads);
    const Sizes all{std::ssize(data)};
    const Operand numbers{step.add(DType::float32, bins), all};
    step.run(OperationStep{op::Scatter{7}, {{0, all}, numbers}, {{step.add(DType::float64, totals), {7}}}}, threads);
    CHECK(sums[0] == doctest::Approx(std::accumulate(data.begin(), data.begin() + 1001, 0.0)).epsilon(1e-12));
    CHECK(relative_error(totals, expected) < 1e-13);
    sums.insert(sums.end(), totals.begin(), totals.end());
    if (first.empty()) first = sums;
    CHECK((sums == first));
  }
}

TEST_CASE("a result that is written past the cache is whole, at any alignment") {
  const Variable point{0, (std::int64_t{8} << 20) + 5};
  std::vector<double> result(point.extent + 4, -1);
  OneStep step;
  const Instruction position{code::Position{point}, DType::float64};
  step.run(Kernel{{point}, {}, {{}, {}, {position}, step.add(DType::float64, result), {{Index(point) + 3, 0}}}});
  std::vector<double> expected(result.size(), -1);
  std::iota(expected.begin() + 3, expected.end() - 1, 0.0);
  CHECK((result == expected));
}

TEST_CASE("a forked child can run and destroy its parent's plan") {
  std::vector<double> data(300 * 1000L, 1);
  std::vector<double> sums(300);
  OneStep step;
  step.plan.steps = {{row_sums(step, data, sums)}};
  auto device = open_cpu();
  auto executable = device->compile(step.plan, {});
  executable->run(step.bindings);

  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    data.back() = 2;
    executable->run(step.bindings);
    executable.reset();
    device.reset();
    _exit(sums.back() == 1001 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

}  // namespace
}  // namespace wavefuse::core::test
