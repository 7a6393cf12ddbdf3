// SIGINT, SIGTERM and SIGHUP end a live input, which has no other end. With none, or the second time, they end the
// process and leave earlier files as they were. One that was ignored at the start, as under nohup, stays ignored.
#pragma once

#include "wavefuse/job.hpp"

namespace wavefuse::cli {

void handle_signals();
// Only once in a process.
void cancel_on_signal(const Job& job);
bool input_was_ended();

}  // namespace wavefuse::cli
