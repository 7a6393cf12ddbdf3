// Turns a class into a stage.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "wavefuse/abi/extensions.h"
#include "wavefuse/sdk/array.hpp"

namespace wavefuse::sdk {

namespace detail {

// Gives a variable a value until the end of the scope.
template <class T>
class Scoped {
 public:
  Scoped(T& variable, T value) : variable_(variable), saved_(std::exchange(variable, value)) {}
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;
  ~Scoped() { variable_ = saved_; }

 private:
  T& variable_;
  T saved_;
};

template <class Stage>
Stage construct(Binding with) {
  const Scoped<Binding> scope(binding, with);
  return Stage{};
}

template <class Input>
Input take_input(const std::vector<Array>& inputs, std::size_t position) {
  if constexpr (std::is_same_v<Input, std::vector<Array>>) {
    return Input(inputs.begin() + static_cast<std::ptrdiff_t>(position), inputs.end());
  } else if constexpr (std::is_same_v<Input, std::optional<Array>>) {
    return position < inputs.size() ? Input(inputs[position]) : std::nullopt;
  } else {
    static_assert(std::is_same_v<Input, Array>, "an input is an Array, or a std::optional or std::vector of them");
    return inputs.at(position);
  }
}

inline std::array<Array, 1> listed(Array result) { return {result}; }
template <std::size_t count>
std::array<Array, count> listed(const std::array<Array, count>& results) {
  return results;
}

template <class Function>
struct Signature;

// Each call has a stage object of its own, so `const` may be left out.
template <class Result, class Class, class... Inputs>
struct Signature<Result (Class::*)(Inputs...)> : Signature<Result (Class::*)(Inputs...) const> {};

template <class Result, class Class, class... Inputs>
struct Signature<Result (Class::*)(Inputs...) const> {
  static constexpr std::int32_t results = std::tuple_size_v<decltype(listed(std::declval<Result>()))>;
  static constexpr std::int32_t min_inputs = (0 + ... + !is_a<std::decay_t<Inputs>, std::optional>);
  static constexpr std::int32_t max_inputs =
      (is_a<std::decay_t<Inputs>, std::vector> || ...) ? -1 : static_cast<std::int32_t>(sizeof...(Inputs));

  template <class Stage, std::size_t... Positions>
  static auto apply(Stage stage, [[maybe_unused]] const std::vector<Array>& inputs,
                    std::index_sequence<Positions...> /*positions*/) {
    return listed(stage(take_input<std::decay_t<Inputs>>(inputs, Positions)...));
  }
  using Sequence = std::index_sequence_for<Inputs...>;
};

// Gives the first `wanted` results.
template <class Stage, int wanted = 1>
wf_status build(const wf_builder* table, const wf_array* ids, std::int32_t id_count, const wf_value* values,
                wf_array* results) noexcept {
  using Call = Signature<decltype(&Stage::operator())>;
  const Scoped<const wf_builder*> scope(current_builder, table);
  return guarded(table->reporter, [&] {
    const std::vector<Array> inputs = arrays({ids, ids + id_count});
    const auto all = Call::apply(construct<Stage>({nullptr, values}), inputs, typename Call::Sequence());
    for (int i = 0; i < wanted; ++i) results[i] = all[i].handle();
  });
}

// Static, or the loader would share its table between libraries whose stages have one class name.
template <class Stage>
static const void* stage_extension([[maybe_unused]] const char* name) {
  if constexpr (constexpr std::int32_t count = Signature<decltype(&Stage::operator())>::results; count > 1) {
    static constexpr wf_stage_results results{sizeof results, count, build<Stage, count>};
    if (std::string_view(name) == WF_STAGE_RESULTS) return &results;
  }
  return nullptr;
}

// A wf_stage and what it points to. Moving it keeps those pointers valid.
class StageEntry {
 public:
  StageEntry(wf_stage table, std::vector<Declaration> declarations)
      : table_(table), declarations_(std::move(declarations)) {
    for (const Declaration& declared : declarations_) {
      const ParamOptions& options = declared.options;
      const auto flags = static_cast<std::uint32_t>((declared.required ? WF_PARAM_REQUIRED : 0) |
                                                    (options.primary ? WF_PARAM_PRIMARY : 0));
      params_.push_back({sizeof(wf_param), declared.type, declared.name, declared.doc, declared.fallback.to_abi(),
                         options.min, options.max, options.choices.data(), count(options.choices), flags});
    }
    for (const wf_param& param : params_) pointers_.push_back(&param);
    table_.params = pointers_.data();
    table_.param_count = count(pointers_);
  }
  StageEntry(StageEntry&&) = default;

  const wf_stage& table() const { return table_; }

 private:
  wf_stage table_;
  std::vector<Declaration> declarations_;
  std::vector<wf_param> params_;
  std::vector<const wf_param*> pointers_;
};

}  // namespace detail

// An entry for WAVEFUSE_PLUGIN. `Stage` has a static `doc`, Param members, and an operator() that returns an
// Array, or a std::array of them. Its arguments are the stage's inputs: Arrays, then any std::optional<Array>s or one
// std::vector<Array>.
template <class Stage>
detail::StageEntry stage(const char* name) {
  using Call = detail::Signature<decltype(&Stage::operator())>;
  std::vector<detail::Declaration> declarations;
  detail::construct<Stage>({&declarations, nullptr});
  return {{sizeof(wf_stage), 0, name, Stage::doc, nullptr, Call::min_inputs, Call::max_inputs, detail::build<Stage>,
           detail::stage_extension<Stage>},
          std::move(declarations)};
}

}  // namespace wavefuse::sdk
