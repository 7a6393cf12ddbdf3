// Plans whose results have a length that depends on the data.
#include <algorithm>
#include <span>

#include "usage.hpp"
#include "wavefuse/pipeline.hpp"

using namespace wavefuse;

TEST_CASE("a plan that finds events allocates its results") {
  for (const std::string& device : test_devices()) {
    const Plan plan = Pipeline::from_text("{inputs: {x: }, stages: [nonzero], outputs: {places: }}", {.device = device})
                          .plan({{"x", {DType::float32, {5}}}});
    CHECK(plan.finds_events());
    CHECK(plan.outputs()[0].type.shape == std::vector<std::int64_t>{-1});
    const std::vector<float> some{0, 2, 0, 0, -1};
    const std::vector<float> none(5);
    const Plan::Result found = plan.collect_on_host({some.data()}).at(0);
    CHECK(plan.collect_on_host({none.data()}).at(0).type.shape == std::vector<std::int64_t>{0});
    const std::span places(static_cast<const std::int64_t*>(found.data.get()), found.type.shape.at(0));
    CHECK(std::ranges::equal(places, std::vector{1, 4}));
    CHECK_THROWS_WITH(plan.run_on_host({some.data()}, {nullptr}), doctest::Contains("collect_on_host"));
  }
}
