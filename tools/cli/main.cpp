// Parses the command line, and turns faults into messages and exit statuses.
#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>

#include "commands.hpp"
#include "messages.hpp"
#include "signals.hpp"
#include "wavefuse/describe.hpp"

namespace wavefuse::cli {
namespace {

using Command = int (*)(const Arguments&);

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "wavefuse " + std::string(version()));
    app_.require_subcommand(0, 1);
    app_.footer("Exit status: 0 done; 1 failed while running; 2 wrong usage, config or input; 3 --verify failed.");

    add_command("run", "Run a pipeline", run, &CommandLine::add_run_options);
    add_command("check", "Find a config's faults, without running it or needing a GPU", check,
                &CommandLine::add_pipeline_options);
    add_command("explain", "Show shapes, kernels, transfers and memory", explain, &CommandLine::add_explain_options);
    add_command("bench", "Time a pipeline, with its data resident on the device", bench,
                &CommandLine::add_bench_options);
    CLI::App& listing = add_command("stages", "List the stages, or document one", stages);
    listing.add_option("NAME", arguments_.subject, "A stage");
    listing.add_flag("--markdown", arguments_.markdown, "Print the stage reference");
    add_command("devices", "List the devices", devices);
    CLI::App& describing = add_command("info", "Describe a data file", info);
    describing.add_option("FILE", arguments_.subject, "FILE or FILE#SELECT")->required();
    describing.add_option("--format", arguments_.format, "The SigMF datatype of a file with no header");
    add_command("schema", "Print a JSON Schema for configs", schema);
    add_command("new-plugin", "Write a plugin project into ./NAME", new_plugin)
        .add_option("NAME", arguments_.subject, "The name of its stage")
        ->required();
  }

  int execute(int count, char** words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::Success& done) {
      return app_.exit(done);
    } catch (const CLI::ParseError& error) {
      if (app_.get_subcommands().empty() && count > 1 && words[1][0] != '-') {
        refuse("unknown command '" + std::string(words[1]) + "'", suggest(words[1], names_));
      }
      const std::string command = app_.get_subcommands().empty() ? "" : app_.get_subcommands()[0]->get_name() + " ";
      refuse(error.what(), "see 'wavefuse " + command + "--help'");
    }
    if (chosen_ != nullptr) return chosen_(arguments_);
    std::fputs(app_.help().c_str(), stderr);
    return static_cast<int>(Error::Kind::input);
  }

 private:
  static void add_list(CLI::App& command, const char* name, std::vector<std::string>& values, const char* form,
                       const char* doc) {
    command.add_option(name, values, doc)->type_name(form)->allow_extra_args(false);
  }

  // `add_options` waits until the command is named, since each option takes some microseconds to declare.
  CLI::App& add_command(const char* name, const char* doc, Command command,
                        void (CommandLine::*add_options)(CLI::App&) = nullptr) {
    names_.emplace_back(name);
    CLI::App& sub = *app_.add_subcommand(name, doc)->callback([this, command] { chosen_ = command; });
    sub.add_flag("--json", arguments_.json, "Print JSON on standard output");
    add_list(sub, "--plugins", arguments_.plugins, "PATH", "Also load this plugin library or folder");
    if (add_options != nullptr)
      sub.preparse_callback([this, add_options, &sub](std::size_t) { (this->*add_options)(sub); });
    return sub;
  }

  void add_pipeline_options(CLI::App& sub) {
    sub.add_option("CONFIG", arguments_.subject, "The pipeline's YAML file")->required();
    add_list(sub, "-i,--input", arguments_.inputs, "NAME=FILE[#SELECT]", "Replace an input; - is standard input");
    add_list(sub, "-o,--output", arguments_.outputs, "NAME=FILE", "Write an output here; - is standard output");
    add_list(sub, "--set", arguments_.settings, "NAME=VALUE", "Override a parameter");
    sub.add_option("--device", arguments_.device, "auto (default), cpu, cuda, cuda:N or cuda:N,M,...");
    sub.add_option("--threads", arguments_.threads, "CPU threads (default: all)")
        ->check(CLI::Range(1, 4096).description(""));
    sub.add_flag("--no-fuse", arguments_.no_fuse, "One kernel or library call for each step");
    sub.add_flag("--tune", arguments_.tune, "Time the candidate plans, and remember the fastest");
    sub.add_option("--chunk", arguments_.chunk, "Stream this many input samples at a time")
        ->check(CLI::Range(std::int64_t{1}, INT64_MAX).description(""));
    sub.add_option("--memory", arguments_.memory_bytes, "Cap working memory, as in 256M")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->check(CLI::Range(std::int64_t{1}, INT64_MAX).description(""))
        ->type_name("SIZE");
    sub.add_option("--duration", arguments_.duration, "End after this many seconds of signal")->type_name("SECONDS");
  }

  void add_run_options(CLI::App& sub) {
    add_pipeline_options(sub);
    sub.add_option_function<int>(
           "--view", [this](int port) { arguments_.view = port; }, "Show the outputs in a browser as they arrive")
        ->expected(0, 1)
        ->default_str("0")
        ->check(CLI::Range(0, 65535).description(""))
        ->type_name("[PORT]");
    CLI::Option* verify = sub.add_flag("--verify", arguments_.verify, "Compare with an unfused float64 run on the CPU");
    sub.add_option("--tolerance", arguments_.tolerance, "The largest relative error (default 1e-4; 1e-10 in float64)")
        ->check(CLI::NonNegativeNumber.description(""))
        ->needs(verify);
    sub.add_option("--each", arguments_.each, "Run once for each file; {stem} in an output's file is its name")
        ->type_name("NAME=GLOB");
    sub.add_flag("--independent", arguments_.independent, "Under mpirun or srun, do not join the other processes");
  }

  void add_explain_options(CLI::App& sub) {
    add_pipeline_options(sub);
    sub.add_option("--arch", arguments_.arch, "With --device cuda, plan for this architecture (default sm_90)");
    sub.add_option("--emit", arguments_.emit, "Save the generated CUDA source in this folder")->type_name("DIR");
    const auto print_graph = [this](const std::string& pass) { arguments_.graph = pass; };
    sub.add_option_function<std::string>("--graph", print_graph, "Print the graph, at the start or after a pass")
        ->expected(0, 1)
        ->type_name("[PASS]")
        ->excludes("--emit");
  }

  void add_bench_options(CLI::App& sub) {
    add_pipeline_options(sub);
    sub.add_option("--runs", arguments_.runs, "How many runs to time (default: about half a second's worth)")
        ->check(CLI::Range(1, 1'000'000).description(""));
  }

  CLI::App app_{"Runs signal-processing pipelines, fused into few GPU kernels or on the CPU.", "wavefuse"};
  Arguments arguments_;
  std::vector<std::string> names_;
  Command chosen_ = nullptr;
};

// The message is empty in a process that leaves the reporting to another.
int report(const std::string& message, Error::Kind kind = Error::Kind::running) {
  std::fflush(stdout);
  if (!message.empty()) std::fprintf(stderr, "%s\n", message.c_str());
  return static_cast<int>(kind);
}

int execute_and_report(int count, char** words) {
  try {
    const int status = CommandLine().execute(count, words);
    // After a hang-up there may be no terminal left, but the files are whole.
    return std::fflush(stdout) == 0 || input_was_ended() ? status
                                                         : report(error_text("cannot write to standard output"));
  } catch (const Error& error) {
    return report(error.what(), error.kind());
  } catch (const std::bad_alloc&) {
    return report(error_text("out of host memory"));
  } catch (const std::exception& error) {
    return report(error_text(error.what()));
  }
}

}  // namespace
}  // namespace wavefuse::cli

int main(int count, char** words) {
  using namespace wavefuse;
  cli::handle_signals();
  const int status = cli::execute_and_report(count, words);
  // A plugin's read that could not be cancelled may still hold a lock on a C stream, for which `exit` would wait.
  if (cli::input_was_ended()) std::_Exit(status);
  return status;
}
