// Feedback, sample by sample. wavefuse/sdk.hpp leaves this header out, so that its names stay free in a plugin that has
// its own.
#pragma once

#include <tuple>

#include "wavefuse/sdk/functions.hpp"
#include "wavefuse/sdk/repeat.hpp"
#include "wavefuse/sdk/sample.hpp"

namespace wavefuse::sdk {

// A state that is complex if the samples are.
struct Alike {
  double first = 0;
};
// An input of which the step gets a vector of the most recent samples, the oldest first, with zeros before the start.
struct Recent {
  Array signal;
  int width;
};
// A state that is a vector, at first of zeros. sum(vector, {0}) makes a number of one.
struct Weights {
  int width;
};

namespace detail {

template <class T>
auto as_tuple(T value) {
  if constexpr (requires { std::tuple_size<T>::value; }) {
    return std::apply([](auto... items) { return std::tuple(items...); }, value);
  } else {
    return std::tuple(value);
  }
}

template <class Sample, class First>
using StateOf = std::conditional_t<std::is_same_v<First, Alike>, Sample,
                                   std::conditional_t<std::is_convertible_v<First, double>, Real, Complex>>;

inline void visit_parts(Real& x, const auto& visit) { visit(x.value); }
inline void visit_parts(Complex& z, const auto& visit) {
  visit(z.re.value);
  visit(z.im.value);
}
template <class... Values>
[[gnu::always_inline]] inline void visit_parts(std::tuple<Values...>& values, const auto& visit) {
  std::apply([&](auto&... each) { (visit_parts(each, visit), ...); }, values);
}

template <class Step, class Samples, class States>
[[gnu::always_inline]] inline auto take_step(const Step& step, const Samples& samples, States& states) {
  return std::apply(
      [&](const auto&... sample) {
        return std::apply([&](auto&... state) { return as_tuple(step.step(sample..., state...)); }, states);
      },
      samples);
}

template <class Step, class Samples, class States>
[[gnu::flatten]] void advance(const void* step, double* kept, const double* const* inputs, double* const* results,
                              std::int64_t count) noexcept {
  States states;
  visit_parts(states, [from = &kept](double& part) { part = *(*from)++; });
  for (std::int64_t n = 0; n < count; ++n) {
    Samples samples;
    const double* const* input = inputs;
    visit_parts(samples, [&](double& part) { part = (*input++)[n]; });
    auto values = take_step(*static_cast<const Step*>(step), samples, states);
    double* const* result = results;
    visit_parts(values, [&](double part) { (*result++)[n] = part; });
  }
  visit_parts(states, [&](double /*part*/) { --kept; });
  visit_parts(states, [&](double part) { *kept++ = part; });
}

template <class Step, class Inputs, class... Firsts>
class Recurrence;

template <class Step, class... Inputs, class... Firsts>
class Recurrence<Step, std::tuple<Inputs...>, Firsts...> {
  template <class T, class>
  using Each = T;
  using TracedSamples = std::tuple<Each<Array, Inputs>...>;
  using TracedStates = std::tuple<Each<Array, Firsts>...>;
  using Traced =
      decltype(take_step(std::declval<Step>(), std::declval<TracedSamples>(), std::declval<TracedStates&>()));
  static constexpr std::size_t result_count = std::tuple_size_v<Traced>;
  static constexpr bool has_vectors =
      (std::is_same_v<Inputs, Recent> || ...) || (std::is_same_v<Firsts, Weights> || ...);

 public:
  static bool is_complex(const std::tuple<Inputs...>& inputs) {
    return std::apply([](auto... input) { return (signal_of(input).is_complex() || ...); }, inputs);
  }

  template <class Sample>
  static auto build(Step step, int axis, const std::tuple<Inputs...>& inputs, const Firsts&... firsts) {
    const auto given = std::apply([](auto... input) { return std::array{input_of<Sample>(input)...}; }, inputs);
    const std::array states{state_of<Sample>(firsts)...};
    wf_recurrence table{
        sizeof table, axis, count(given), count(states), result_count, 0, given.data(), states.data(), &step,
        trace,        {}};
    const wf_builder_feedback& host = feedback();
    if constexpr (!has_vectors) {
      table.native = {new Step(step), [](void* closure) { delete static_cast<Step*>(closure); },
                      advance<Step, std::tuple<Each<Sample, Inputs>...>, std::tuple<StateOf<Sample, Firsts>...>>};
    }
    std::array<wf_array, result_count> ids{};
    check(host.recur(builder().reporter.context, &table, ids.data()));
    if constexpr (result_count == 1) {
      return Array(Handle{ids[0]});
    } else {
      return std::apply([](auto... id) { return std::array{Array(Handle{id})...}; }, ids);
    }
  }

 private:
  static Array signal_of(Array signal) { return signal; }
  static Array signal_of(Recent recent) { return recent.signal; }

  template <class Sample, class Input>
  static wf_step_value input_of(Input input) {
    Array signal = signal_of(input);
    if (std::is_same_v<Sample, Complex>) signal = cast(signal, complex_type(signal.dtype()));
    if constexpr (std::is_same_v<Input, Recent>) return {signal.handle(), input.width};
    return {signal.handle(), 0};
  }

  template <class Sample, class First>
  static wf_step_value state_of(const First& first) {
    const auto number = [](double value) {
      return std::is_same_v<Sample, Real> ? Array(value) : Array(std::complex(value));
    };
    if constexpr (std::is_same_v<First, Weights>) {
      return {number(0).handle(), first.width};
    } else if constexpr (std::is_same_v<First, Alike>) {
      return {number(first.first).handle(), 0};
    } else {
      static_assert(!std::is_same_v<First, Array>, "a state's first value is a number, Alike or Weights");
      return {Array(first).handle(), 0};
    }
  }

  static wf_status trace(void* step, const wf_array* sample_ids, const wf_array* state_ids, wf_array* results,
                         wf_array* next) {
    return guarded(builder().reporter, [&] {
      const TracedSamples samples{Each<Array, Inputs>(Handle{*sample_ids++})...};
      TracedStates states{Each<Array, Firsts>(Handle{*state_ids++})...};
      std::apply([&](auto... value) { ((*results++ = Array(value).handle()), ...); },
                 take_step(*static_cast<Step*>(step), samples, states));
      std::apply([&](auto... state) { ((*next++ = state.handle()), ...); }, states);
    });
  }
};

}  // namespace detail

// Runs `step.step(samples..., states&...) const` for each index along an axis, for each row on its own. That is a
// template, which returns a result or a std::tuple of them. It is compiled for the CPU on Real and Complex, and traced
// for the GPU on Array, so it chooses between values with `where`, and not with `if`. `step` is copied, and may be the
// stage.
//
// `inputs` is an Array or a std::tuple of them, which broadcast. All samples are complex if one is. Write recur<Real>
// or recur<Complex> for a step that takes only those. A state is real or complex as its first value is, and in double
// precision. A step with Recent or Weights is only traced. The results have the first input's precision.
template <class Sample = void, class Step, class Inputs, class... Firsts>
auto recur(const Step& step, int axis, const Inputs& inputs, const Firsts&... firsts) {
  const auto all = detail::as_tuple(inputs);
  using Recurrence = detail::Recurrence<Step, std::remove_const_t<decltype(all)>, Firsts...>;
  if constexpr (std::is_void_v<Sample>) {
    return Recurrence::is_complex(all) ? Recurrence::template build<Complex>(step, axis, all, firsts...)
                                       : Recurrence::template build<Real>(step, axis, all, firsts...);
  } else {
    if (std::is_same_v<Sample, Real> && Recurrence::is_complex(all))
      fail("the input must be real", "take its magnitude first");
    return Recurrence::template build<Sample>(step, axis, all, firsts...);
  }
}

}  // namespace wavefuse::sdk
