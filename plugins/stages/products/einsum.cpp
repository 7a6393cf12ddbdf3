#include <algorithm>
#include <string>
#include <vector>

#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

struct Einsum {
  static constexpr auto doc =
      "Sums of products of the inputs, numpy.einsum. More than two are taken in pairs, the cheapest first.";
  Param<std::string> subscripts{"subscripts", required, "As in 'bij,bjk->bik'.", {.primary = true}};

  // An array, and a letter for each of its axes. Those of an ellipsis get the characters 1, 2 and so on, from the last.
  struct Operand {
    Array array;
    std::string labels;
  };

  Array operator()(const std::vector<Array>& inputs) const {
    std::string given = subscripts;
    std::erase(given, ' ');
    const std::size_t arrow = given.find("->");
    std::vector<Operand> operands = parse_inputs(given.substr(0, arrow), inputs);
    const std::string wanted = result_labels(operands, arrow == std::string::npos ? nullptr : &given[arrow + 2]);
    for (Operand& operand : operands) operand = diagonals(operand);

    while (operands.size() > 1) {
      const auto [first, second] = cheapest_pair(operands);
      const Operand a = operands[first];
      const Operand b = operands[second];
      operands.erase(operands.begin() + second);
      operands.erase(operands.begin() + first);
      std::string needed = wanted;
      for (const Operand& other : operands) needed += other.labels;
      operands.push_back(product(summed(a, needed + b.labels), summed(b, needed + a.labels), needed));
    }
    return arranged(summed(operands[0], wanted), wanted);
  }

  static bool has(const std::string& labels, char label) { return labels.find(label) != std::string::npos; }
  [[noreturn]] static void refuse(const std::string& message) { fail(message, "", "subscripts"); }

  static std::string expanded(std::string term, int hidden) {
    const std::size_t dots = term.find("...");
    if (dots != std::string::npos) term.erase(dots, 3);
    for (const char label : term) {
      if ((label < 'a' || label > 'z') && (label < 'A' || label > 'Z')) {
        refuse("subscripts hold letters, commas, one '->' and at most one '...' for each array");
      }
    }
    for (char label = 1; dots != std::string::npos && label <= hidden; ++label) term.insert(dots, 1, label);
    return term;
  }

  static std::vector<Operand> parse_inputs(const std::string& terms, const std::vector<Array>& inputs) {
    if (const auto count = std::ranges::count(terms, ',') + 1; count != std::ssize(inputs)) {
      refuse(text("the subscripts are for ", count, " inputs, but there are ", inputs.size()));
    }
    std::vector<Operand> operands;
    std::size_t start = 0;
    for (const Array x : inputs) {
      const std::string term = terms.substr(start, terms.find(',', start) - start);
      start += term.size() + 1;
      operands.push_back({x, expanded(term, x.rank() + 3 - static_cast<int>(term.size()))});
      if (std::ssize(operands.back().labels) != x.rank()) refuse(text("'", term, "' does not fit: ", x.describe()));
    }
    return operands;
  }

  // With no arrow: the ellipsis, and then the letters that stand once, in order.
  static std::string result_labels(const std::vector<Operand>& operands, const char* term) {
    std::string all;
    for (const Operand& operand : operands) all += operand.labels;
    int hidden = 0;
    while (has(all, static_cast<char>(hidden + 1))) ++hidden;
    std::string wanted = expanded(term != nullptr ? term : "...", hidden);
    for (char label = 'A'; term == nullptr && label <= 'z'; ++label) {
      if (std::ranges::count(all, label) == 1) wanted += label;
    }
    if (hidden > 0 && !has(wanted, 1)) refuse("the result needs a '...', since an input has axes in one");
    for (const char label : wanted) {
      if (!has(all, label)) refuse(text("the result's '", label, "' is in no input"));
      if (std::ranges::count(wanted, label) > 1) refuse(text("the result has '", label, "' twice"));
    }
    return wanted;
  }

  // With an axis for each of `labels`, of length 1 where it has none.
  static Array arranged(const Operand& x, const std::string& labels) {
    Axes order;
    Shape shape;
    for (const char label : labels) {
      if (has(x.labels, label)) order.push_back(static_cast<int>(x.labels.find(label)));
      shape.push_back(has(x.labels, label) ? x.array.size(order.back()) : 1);
    }
    return reshape(transpose(x.array, order), shape);
  }

  static Operand diagonals(Operand x) {
    for (int axis = 0; axis < x.array.rank(); ++axis) {
      const char label = x.labels[axis];
      const auto twin = static_cast<int>(x.labels.rfind(label));
      if (twin == axis) continue;
      const int64_t length = x.array.size(axis).value();
      if (x.array.size(twin).value() != length)
        refuse(text("'", label, "' stands for axes of unequal lengths: ", x.array.describe()));
      Axes order = all_axes(x.array);
      std::rotate(order.begin() + axis + 1, order.begin() + twin, order.begin() + twin + 1);
      const Array square = regroup(transpose(x.array, order), axis, 2, {length * length});
      const Array diagonal = with_axis(slice(square, axis, 0, length, length + 1), axis, x.array.axis(axis));
      return diagonals({diagonal, x.labels.erase(twin, 1)});
    }
    return x;
  }

  // Sums over the axes that are not needed.
  static Operand summed(const Operand& x, const std::string& needed) {
    Axes over;
    std::string left;
    for (int axis = 0; axis < x.array.rank(); ++axis) {
      has(needed, x.labels[axis]) ? left.push_back(x.labels[axis]) : over.push_back(axis);
    }
    return over.empty() ? x : Operand{squeeze(sum(x.array, over), over), left};
  }

  // The larger factor keeps the order of its axes, which is how it lies in memory.
  static Operand product(const Operand& a, const Operand& b, const std::string& needed) {
    const bool a_larger = elements({a}) >= elements({b});
    std::string labels = a_larger ? a.labels : b.labels;
    std::string others = a_larger ? b.labels : a.labels;
    std::erase_if(others, [&](char label) { return has(labels, label); });
    labels.insert(0, others);
    return summed({arranged(a, labels) * arranged(b, labels), labels}, needed);
  }

  // Of their product. A length that is not known yet counts as a long one.
  static double elements(const std::vector<Operand>& factors) {
    std::string seen;
    double count = 1;
    for (const auto& [array, labels] : factors) {
      for (int axis = 0; axis < array.rank(); seen += labels[axis++]) {
        if (!has(seen, labels[axis]))
          count *= array.size(axis).known() ? static_cast<double>(array.size(axis).value()) : 1e12;
      }
    }
    return count;
  }

  static std::pair<std::size_t, std::size_t> cheapest_pair(const std::vector<Operand>& operands) {
    std::pair<std::size_t, std::size_t> best{0, 1};
    for (std::size_t first = 0; first < operands.size(); ++first) {
      for (std::size_t second = first + 1; second < operands.size(); ++second) {
        if (elements({operands[first], operands[second]}) < elements({operands[best.first], operands[best.second]})) {
          best = {first, second};
        }
      }
    }
    return best;
  }
};
WAVEFUSE_PLUGIN(stage<Einsum>("einsum"))

}  // namespace wavefuse::plugins
