#include "board.hpp"

#include <array>

namespace wavefuse::cli {
namespace {

using nlohmann::json;

std::string record(json header, std::span<const double> values = {}) {
  header["count"] = values.size();
  std::string text = header.dump(-1, ' ', false, json::error_handler_t::replace);
  text.resize((text.size() + 3) / 4 * 4, ' ');
  const auto length = static_cast<std::uint32_t>(text.size());
  const std::vector<float> narrow(values.begin(), values.end());
  text.insert(0, reinterpret_cast<const char*>(&length), sizeof length);
  if (!narrow.empty()) text.append(reinterpret_cast<const char*>(narrow.data()), narrow.size() * sizeof(float));
  return text;
}

json axis_json(const AxisInfo& axis) { return {{"origin", axis.origin}, {"step", axis.step}, {"unit", axis.unit}}; }

}  // namespace

void Board::add(const Preview& preview) {
  constexpr std::array kinds{"waveform", "constellation", "spectrum", "events"};
  json header{{"output", preview.output},
              {"kind", kinds.at(static_cast<int>(preview.kind))},
              {"whole", preview.whole},
              {"decibels", preview.decibels},
              {"rows", preview.rows},
              {"columns", preview.columns},
              {"along", axis_json(preview.along)},
              {"across", axis_json(preview.across)}};
  // An event's index needs all its digits.
  const bool exact = preview.kind == Preview::Kind::events;
  if (exact) header["numbers"] = std::vector(preview.values.begin(), preview.values.end());
  const auto made = std::make_shared<const std::string>(exact ? record(header) : record(header, preview.values));

  constexpr std::size_t most_bytes = 2 << 20;
  const std::lock_guard lock(mutex_);
  Shelf& shelf = shelves_[preview.output];
  shelf.records.emplace_back(++last_, made);
  for (shelf.bytes += made->size(); shelf.bytes > most_bytes && shelf.records.size() > 1; shelf.records.pop_front())
    shelf.bytes -= shelf.records.front().second->size();
  changed_.notify_all();
}

void Board::update(const Status& status) {
  const std::lock_guard lock(mutex_);
  status_ = status;
}

void Board::update(const std::vector<LiveParameter>& parameters) {
  const std::lock_guard lock(mutex_);
  parameters_ = parameters;
}

void Board::end() {
  const std::lock_guard lock(mutex_);
  ended_ = true;
  changed_.notify_all();
}

std::string Board::state() const {
  json parameters = json::array();
  for (const auto& [name, value, range] : parameters_) {
    if (value) parameters.push_back({{"name", name}, {"value", *value}, {"range", range ? json(*range) : json()}});
  }
  return record({{"title", title_},
                 {"last", last_},
                 {"ended", ended_},
                 {"seconds", status_.seconds},
                 {"margin", status_.margin},
                 {"lost", status_.lost_samples},
                 {"slowest", status_.slowest},
                 {"parameters", parameters}});
}

std::string Board::since(std::uint64_t last) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::milliseconds(500), [&] { return last_ > last || ended_; });
  std::string body = state();
  std::vector<std::shared_ptr<const std::string>> records;
  for (const auto& shelf : shelves_) {
    for (const auto& [number, text] : shelf.second.records) {
      if (number > last) records.push_back(text);
    }
  }
  lock.unlock();
  for (const auto& text : records) body += *text;
  return body;
}

}  // namespace wavefuse::cli
