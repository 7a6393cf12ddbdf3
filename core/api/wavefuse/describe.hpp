// What a data file holds, and which stages and devices there are. Link wavefuse::wavefuse.
#pragma once

#include "wavefuse/pipeline.hpp"

#pragma GCC visibility push(default)

namespace wavefuse {

// These give the JSON that the commands `info`, `stages`, `devices` and `schema` do. Of the options, they use `plugins`
// and `warn`.

// FILE or FILE#SELECT. `format` is the SigMF datatype of a file with no header.
std::string describe_file(const std::string& file, const std::string& format = {}, const Options& options = {});
// One stage, or with no name a list of them all.
std::string describe_stages(const std::string& name = {}, const Options& options = {});
std::string describe_devices();
std::string config_schema(const Options& options = {});
// The elementwise functions of formulas, as a JSON object: each name, with its number of arguments.
std::string describe_functions();
// The JSON of an `explain`, as the command prints it for people.
std::string format_explanation(const std::string& json);

// For messages in the library's own words: a size, as in "1.5 MiB", and a hint at what a wrong name may have meant.
std::string format_bytes(std::int64_t bytes);
std::string suggest(std::string_view wrong, const std::vector<std::string>& names);

}  // namespace wavefuse

#pragma GCC visibility pop
