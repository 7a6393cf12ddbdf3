#include "cluster/agreement.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/samples/layout.hpp"

namespace wavefuse::core {
namespace {

// The first process whose text is not process 0's, or else 0.
std::size_t dissenter(const ProcessTeam& team, const std::string& own) {
  const std::vector<std::string> all = team.gather(own);
  return (std::ranges::find_if(all, [&](const std::string& each) { return each != all[0]; }) - all.begin()) %
         all.size();
}

// `shown` stands for `compared` in the message.
void expect_same(const ProcessTeam& team, const std::string& what, const std::string& compared,
                 const std::string& shown) {
  const std::size_t other = dissenter(team, compared);
  if (other == 0) return;
  const std::vector<std::string> all = team.gather(shown);
  team.together([&] {
    reject(fmt::format("the processes differ in {}: process 0 has {}, and process {} has {}{}", what, all[0], other,
                       all[0] == all[other] ? "a different " : "", all[other]),
           "processes that are started together share one run; pass --independent to give each a run of its own");
  });
}

void expect_same(const ProcessTeam& team, const std::string& what, const std::string& text) {
  expect_same(team, what, text, text);
}

std::string digest(std::string_view bytes) { return std::to_string(std::hash<std::string_view>()(bytes)); }

std::string flow_text(const Yaml& tree) {
  if (tree.items.empty()) return tree.text;
  std::vector<std::string> items;
  for (const Yaml& item : tree.items) {
    items.push_back((tree.keys.empty() ? "" : tree.keys[items.size()].text + ": ") + flow_text(item));
  }
  return "[" + joined(items) + "]";
}

std::string file_text(const FileSpec& spec) {
  return spec.path.empty() ? "no file"
                           : fmt::format("'{}{}{}'", spec.path, spec.select.empty() ? "" : "#", spec.select);
}

std::string place_of(FileSpec spec) {
  if (!spec.path.empty()) spec.path = real_path(spec.path);
  return file_text(spec);
}

std::string type_text(const InputSource& source) {
  const wf_layout& layout = source.layout;
  std::string text = fmt::format("{}{}", name_of(logical_dtype(layout)), to_string(logical_shape(layout)));
  if (layout.scaled != 0) text += fmt::format(" from {}", name_of(stored_dtype(layout)));
  for (const Axis& axis : source.axes) {
    if (axis.stated != 0) text += fmt::format(", in steps of {} from {}", axis.step, axis.origin);
  }
  return text;
}

// Of all the samples, or of a few pieces from the first to the last.
std::string samples_digest(FileReader& file, bool all) {
  constexpr std::int64_t few = 8;
  const std::int64_t piece_bytes = all ? 4 << 20 : 64 << 10;
  const wf_layout& layout = file.layout();
  int axis = slowest_axis(layout);
  for (int position = 1; position < layout.rank && bytes_per_index(layout, axis) > 16 << 20; ++position) {
    if (layout.shape[layout.order[position]] > layout.shape[axis]) axis = layout.order[position];
  }
  const std::int64_t length = layout.rank == 0 ? 1 : layout.shape[axis];
  const std::int64_t index_bytes = bytes_per_index(layout, axis);
  const std::int64_t count = std::max<std::int64_t>(piece_bytes / std::max<std::int64_t>(index_bytes, 1), 1);
  const std::int64_t pieces = index_bytes == 0 ? 0 : ceil_div(length, count);
  const std::int64_t taken = all ? pieces : std::min(pieces, few);
  const HostBuffer buffer(count * index_bytes);
  std::string sum;
  for (std::int64_t i = 0; i < taken; ++i) {
    const std::int64_t start = (taken == pieces ? i : i * (pieces - 1) / (taken - 1)) * count;
    const std::int64_t got = file.read(axis, start, std::min(count, length - start), buffer.span());
    sum = digest(sum +
                 digest({reinterpret_cast<const char*>(buffer.data()), static_cast<std::size_t>(got * index_bytes)}));
  }
  return sum;
}

// Copies of one file under different names are fine. One name may stand for different files on different computers.
void expect_same_input(const ProcessTeam& team, const InputSource& source) {
  const std::string what = fmt::format("the input '{}'", source.name);
  const std::string shown = source.file ? file_text(source.file->spec()) : source.origin;
  const std::string type = type_text(source);
  expect_same(team, what, type, fmt::format("{} ({})", shown, type));
  const bool one_place = dissenter(team, source.file ? place_of(source.file->spec()) : "") == 0;
  const bool readable = team.least(source.file && !source.comes_in_order() ? 1 : 0) == 1;
  std::string identity = one_place ? "" : shown;
  team.together([&] {
    if (readable) identity = samples_digest(*source.file, !one_place);
  });
  expect_same(team, what, identity, shown);
}

}  // namespace

void check_agreement(const ProcessTeam& team, const Job& job, const std::map<std::string, std::string>& settings) {
  if (team.is_alone()) return;
  const Recipe& recipe = job.recipe();
  expect_same(team, "the config", digest(recipe.text.bytes), fmt::format("'{}'", recipe.config.path));
  for (const auto& [name, value] : recipe.config.params) {
    expect_same(team, fmt::format("the parameter '{}'", name), flow_text(value));
  }
  for (const auto& [name, value] : settings) expect_same(team, name, value);
  for (const InputSource& source : job.sources()) expect_same_input(team, source);
  for (const OutputEntry& output : recipe.config.outputs) {
    const FileSpec spec = job.destination(output);
    if (dissenter(team, file_text(spec)) == 0) continue;
    expect_same(team, fmt::format("the output '{}'", output.name), place_of(spec), file_text(spec));
  }
}

}  // namespace wavefuse::core
