#pragma once

#include <sndfile.h>

#include <memory>

#include "plugin.hpp"

namespace wavefuse::plugins {

struct CloseSound {
  void operator()(SNDFILE* sound) const { sf_close(sound); }
};
using SoundFile = std::unique_ptr<SNDFILE, CloseSound>;

}  // namespace wavefuse::plugins
