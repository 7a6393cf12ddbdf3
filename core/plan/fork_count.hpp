#pragma once

namespace wavefuse::core {

// How often this process's ancestors have forked since the first call. Unlike getpid, it is no system call.
int fork_count();

}  // namespace wavefuse::core
