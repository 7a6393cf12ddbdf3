// Parses the command line, and turns faults into messages and exit statuses.
#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>

#include "commands.hpp"
#include "config/diagnostics.hpp"
#include "runtime/feeds.hpp"
#include "runtime/pending_file.hpp"
#include "runtime/team.hpp"

namespace wavefuse::cli {
namespace {

using Command = int (*)(const Options&);

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "wavefuse " WAVEFUSE_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Exit status: 0 done; 1 failed while running; 2 wrong usage, config or input; 3 --verify failed.");

    add_pipeline_command("run", "Run a pipeline", run);
    add_pipeline_command("check", "Find a config's faults, without running it or needing a GPU", check);
    CLI::App& explaining = add_pipeline_command("explain", "Show shapes, kernels, transfers and memory", explain);
    explaining.add_option("--arch", options_.arch, "With --device cuda, plan for this architecture (default sm_90)");
    explaining.add_option("--emit", options_.emit, "Save the generated CUDA source in this folder")->type_name("DIR");
    add_pipeline_command("bench", "Time a pipeline, with its data resident on the device", bench)
        .add_option("--runs", options_.runs, "How many runs to time (default: about half a second's worth)")
        ->check(CLI::Range(1, 1'000'000).description(""));

    CLI::App& listing = add_command("stages", "List the stages, or document one", stages);
    listing.add_option("NAME", options_.subject, "A stage");
    listing.add_flag("--markdown", options_.markdown, "Print the stage reference");
    add_command("devices", "List the devices", devices);
    CLI::App& describing = add_command("info", "Describe a data file", info);
    describing.add_option("FILE", options_.subject, "FILE or FILE#SELECT")->required();
    describing.add_option("--format", options_.format, "The SigMF datatype of a file with no header");
    add_command("schema", "Print a JSON Schema for configs", schema);
    add_command("new-plugin", "Write a plugin project into ./NAME", new_plugin)
        .add_option("NAME", options_.subject, "The name of its stage")
        ->required();
  }

  int execute(int count, char** words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::Success& done) {
      return app_.exit(done);
    } catch (const CLI::ParseError& error) {
      if (app_.get_subcommands().empty() && count > 1 && words[1][0] != '-') {
        core::reject("unknown command '" + std::string(words[1]) + "'", core::suggest(words[1], names_));
      }
      const std::string command = app_.get_subcommands().empty() ? "" : app_.get_subcommands()[0]->get_name() + " ";
      core::reject(error.what(), "see 'wavefuse " + command + "--help'");
    }
    if (chosen_ != nullptr) return chosen_(options_);
    std::fputs(app_.help().c_str(), stderr);
    return static_cast<int>(core::Fault::input);
  }

 private:
  static void add_list(CLI::App& command, const char* name, std::vector<std::string>& values, const char* form,
                       const char* doc) {
    command.add_option(name, values, doc)->type_name(form)->allow_extra_args(false);
  }

  CLI::App& add_command(const char* name, const char* doc, Command command) {
    names_.emplace_back(name);
    CLI::App& sub = *app_.add_subcommand(name, doc)->callback([this, command] { chosen_ = command; });
    sub.add_flag("--json", options_.json, "Print JSON on standard output");
    add_list(sub, "--plugins", options_.plugins, "PATH", "Also load this plugin library or folder");
    return sub;
  }

  CLI::App& add_pipeline_command(const char* name, const char* doc, Command command) {
    CLI::App& sub = add_command(name, doc, command);
    sub.add_option("CONFIG", options_.subject, "The pipeline's YAML file")->required();
    add_list(sub, "-i,--input", options_.inputs, "NAME=FILE[#SELECT]", "Replace an input; - is standard input");
    add_list(sub, "-o,--output", options_.outputs, "NAME=FILE", "Write an output here; - is standard output");
    add_list(sub, "--set", options_.settings, "NAME=VALUE", "Override a parameter");
    sub.add_option("--device", options_.device, "auto (default), cpu, cuda, cuda:N or cuda:N,M,...");
    sub.add_option("--threads", options_.threads, "CPU threads (default: all)")
        ->check(CLI::Range(1, 4096).description(""));
    sub.add_flag("--no-fuse", options_.no_fuse, "One kernel or library call for each step");
    sub.add_flag("--tune", options_.tune, "Time the candidate plans, and remember the fastest");
    sub.add_option("--chunk", options_.chunk, "Stream this many input samples at a time")
        ->check(CLI::Range(std::int64_t{1}, INT64_MAX).description(""));
    sub.add_option("--memory", options_.memory_bytes, "Cap working memory, as in 256M")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->check(CLI::Range(std::int64_t{1}, INT64_MAX).description(""))
        ->type_name("SIZE");
    if (command == run) {
      CLI::Option* verify = sub.add_flag("--verify", options_.verify, "Compare with an unfused float64 run on the CPU");
      sub.add_option("--tolerance", options_.tolerance, "The largest relative error (default 1e-4; 1e-10 in float64)")
          ->check(CLI::NonNegativeNumber.description(""))
          ->needs(verify);
    }
    return sub;
  }

  CLI::App app_{"Runs signal-processing pipelines, fused into few GPU kernels or on the CPU.", "wavefuse"};
  Options options_;
  std::vector<std::string> names_;
  Command chosen_ = nullptr;
};

// A live input has no other end than the first Ctrl-C. A reader that has closed its end has all that it wants.
void end_on_signal(int signal) {
  if (signal == SIGINT && core::end_pipe()) return;
  core::remove_pending_files();
  if (signal == SIGPIPE) _exit(0);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

int report(const core::Error& error) {
  std::fflush(stdout);
  std::fprintf(stderr, "%s\n", core::format_error(error).c_str());
  return static_cast<int>(error.fault);
}

int execute_and_report(int count, char** words) {
  try {
    const int status = CommandLine().execute(count, words);
    if (std::fflush(stdout) != 0) throw core::Error(core::Fault::running, "cannot write to standard output");
    return status;
  } catch (const core::ReportedElsewhere& fault) {
    return fault.status;
  } catch (const core::Error& error) {
    return report(error);
  } catch (const std::bad_alloc&) {
    return report({core::Fault::running, "out of host memory"});
  } catch (const std::exception& error) {
    return report({core::Fault::running, error.what()});
  }
}

}  // namespace
}  // namespace wavefuse::cli

int main(int count, char** words) {
  using namespace wavefuse;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (std::signal(signal, cli::end_on_signal) == SIG_IGN && signal != SIGPIPE) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // a write past the limit then fails, and is reported
  const int status = cli::execute_and_report(count, words);
  core::leave_team();
  return status;
}
