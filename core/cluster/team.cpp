#include "cluster/team.hpp"

#include <algorithm>
#include <exception>

#include "ir/error.hpp"

namespace wavefuse::core {
namespace {

class NoNetwork final : public Network {
 public:
  void exchange(const std::vector<ConstHostSpan>& to, const std::vector<HostSpan>& from) override {
    std::ranges::copy(to.front(), from.front().begin());
  }
  std::vector<std::string> gather(const std::string& own) override { return {own}; }
  std::int64_t least(std::int64_t value) override { return value; }
  void leave() override {}
};

}  // namespace

ProcessTeam::ProcessTeam() {
  static NoNetwork alone;
  network_ = &alone;
}

void ProcessTeam::together(const std::function<void()>& work) const {
  constexpr std::int64_t statuses = 4;
  std::exception_ptr fault;
  Fault kind = Fault::running;
  try {
    work();
  } catch (const Error& error) {
    fault = std::current_exception();
    kind = error.fault;
  } catch (const std::exception&) {
    fault = std::current_exception();
  }
  const std::int64_t first = least((fault ? rank() : size()) * statuses + static_cast<int>(kind));
  if (first / statuses == rank()) std::rethrow_exception(fault);
  if (first / statuses < size()) throw ReportedElsewhere{static_cast<int>(first % statuses)};
}

void ProcessTeam::pass(ConstHostSpan outgoing, int receiver, HostSpan incoming, int sender) const {
  std::vector<ConstHostSpan> to(size());
  std::vector<HostSpan> from(size());
  to[receiver] = outgoing;
  from[sender] = incoming;
  network_->exchange(to, from);
}

}  // namespace wavefuse::core
