#pragma once

#include <map>

#include "cluster/team.hpp"
#include "io/job.hpp"

namespace wavefuse::core {

// Each process computes part of one result, so all must have been given the same job. This rejects any difference in
// the config, its parameters, the inputs, the outputs' files or `settings`, and names it.
void check_agreement(const ProcessTeam& team, const Job& job, const std::map<std::string, std::string>& settings);

}  // namespace wavefuse::core
