// When a run can go on with new parameters.
#pragma once

#include "stream/job_schedule.hpp"

namespace wavefuse::core {

// Rejects a run that has no place between chunks at which all of it could change.
void check_retunable(const JobSchedule& planned, const RunOptions& options);

struct Mismatch {
  std::string effect;  // as in "the shape that 'fir' gives"
  Location location;
};
// Why the chunks of `next` cannot take over from those of `running`. With no schedules, it compares the descriptions.
std::optional<Mismatch> find_mismatch(const JobSchedule& running, const JobSchedule& next);
// Rejects `changes`, which gave `next`, unless its chunks can take over from those of `running`.
void check_alike(const JobSchedule& running, const JobSchedule& next, const Overrides& changes);
// The oscillators of `job`, which gave `next`, going on from those that ran. `window` is SweepRun's.
std::vector<Oscillator> carry_phases(std::vector<Oscillator> running, const Job& job, const JobSchedule& next,
                                     Range window);

}  // namespace wavefuse::core
