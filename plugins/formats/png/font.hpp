#pragma once

#include <cairo-ft.h>
#include <dlfcn.h>

#include <filesystem>

namespace wavefuse::plugins {

// The system's, but a package for systems that may have none puts plots.ttf beside this plugin.
inline void choose_font(cairo_t* pen) {
  Dl_info self{};
  dladdr(reinterpret_cast<const void*>(&choose_font), &self);
  const std::filesystem::path file = std::filesystem::path(self.dli_fname).replace_filename("plots.ttf");
  if (!exists(file))
    return cairo_select_font_face(pen, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  FcPattern* const pattern =
      FcPatternBuild(nullptr, FC_FILE, FcTypeString, file.c_str(), FC_INDEX, FcTypeInteger, 0, nullptr);
  cairo_font_face_t* const face = cairo_ft_font_face_create_for_pattern(pattern);
  cairo_set_font_face(pen, face);
  cairo_font_face_destroy(face);
  FcPatternDestroy(pattern);
}

}  // namespace wavefuse::plugins
