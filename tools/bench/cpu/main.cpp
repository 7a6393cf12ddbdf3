#include <fftw3.h>
#include <fmt/core.h>
#include <sched.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>
#include <wavefuse/pipeline.hpp>

#include "baseline.hpp"

namespace {

constexpr std::int64_t samples = 1 << 24;
constexpr double error_bound = 1e-6;
constexpr double scipy_target = 2.5;
const std::map<std::string, double> targets{{"64x64", 1.2}, {"4096", 1.4}, {"512x512", 1.1}};

struct Settings {
  std::vector<std::string> shapes{"64x64", "4096", "512x512"};
  std::string folder = "tools/bench";
  std::string python = "python3";
  int threads = 1;
  int runs = 5;
  bool estimate = false;
};

std::vector<int> parse_shape(const std::string& text) {
  std::vector<int> shape;
  std::istringstream words(text);
  for (std::string word; std::getline(words, word, 'x');) shape.push_back(std::stoi(word));
  if (shape.empty() || *std::min_element(shape.begin(), shape.end()) < 1)
    throw std::invalid_argument("bad shape " + text);
  return shape;
}

double median_ms(const std::function<void()>& work, int runs) {
  // The other side's threads may still be spinning.
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  std::vector<double> times;
  for (int run = 0; run < runs; run++) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

// NaN if there is no SciPy.
double scipy_ms(const FilterData& data, const Settings& settings) {
  if (settings.python.empty()) return NAN;
  std::string command =
      fmt::format("'{}' '{}/cpu/scipy_chain.py' {} {}", settings.python, settings.folder, settings.threads, data.batch);
  for (const int length : data.shape) command += fmt::format(" {}", length);
  const std::shared_ptr<std::FILE> output(popen((command + " 2>/dev/null").c_str(), "r"), pclose);
  std::array<char, 64> line{};
  return std::fgets(line.data(), line.size(), output.get()) != nullptr ? std::stod(line.data()) : NAN;
}

wavefuse::Plan plan_for(const FilterData& data, const Settings& settings) {
  std::string axes = "[1";
  for (std::size_t axis = 2; axis <= data.shape.size(); axis++) axes += fmt::format(", {}", axis);
  const wavefuse::Pipeline pipeline(
      settings.folder + "/configs/filter.yaml",
      {.params = {{"axes", axes + "]"}}, .device = "cpu", .threads = settings.threads, .measure = !settings.estimate});
  const std::vector<std::int64_t> shape(data.shape.begin(), data.shape.end());
  std::vector<std::int64_t> batched = shape;
  batched.insert(batched.begin(), data.batch);
  return pipeline.plan(
      {{"signal", {wavefuse::DType::float32, batched}}, {"filter", {wavefuse::DType::complex64, shape}}});
}

nlohmann::json run_workload(const std::string& shape, const Settings& settings) {
  const FilterData data(parse_shape(shape), samples);
  const wavefuse::Plan plan = plan_for(data, settings);
  const auto ours = [&] { plan.run_on_host({data.signal.data(), data.filter.data()}, {data.result.data()}); };
  const std::function<void()> chain = fftw_chain(data, settings.threads);

  unsigned seed = 0;
  const auto error_on_new_data = [&](const std::function<void()>& work) {
    data.randomize(++seed);
    work();
    return result_error(data);
  };
  const double chain_error = error_on_new_data(chain);
  const double before = error_on_new_data(ours);
  // Other work on the machine comes and goes, so the three take turns and each keeps its best median.
  double fftw = HUGE_VAL;
  double ms = HUGE_VAL;
  double scipy = NAN;
  for (int turn = 0; turn < 3; turn++) {
    fftw = std::min(fftw, median_ms(chain, settings.runs));
    ms = std::min(ms, median_ms(ours, settings.runs));
    scipy = std::fmin(scipy, scipy_ms(data, settings));
  }
  const double after = error_on_new_data(ours);

  const bool correct = before <= error_bound && after <= error_bound && chain_error <= error_bound;
  const double target = targets.contains(shape) ? targets.at(shape) : NAN;
  const bool slow = fftw / ms < target || (targets.contains(shape) && scipy / ms < scipy_target);
  fmt::print("{:<20}{:>9.1f}{:>9.1f}{:>7.2f}{:>7.2f}{:>9.1f}{:>7.2f}{:>9.0f}{:>9.1e}{}\n", "filter_" + shape, ms, fftw,
             fftw / ms, target, scipy, scipy / ms, static_cast<double>(plan.peak_bytes()) / (1 << 20),
             std::max(before, after),
             !correct ? "  WRONG"
             : slow   ? "  below target"
                      : "");
  return {{"name", "filter_" + shape},
          {"ms", ms},
          {"fftw_ms", fftw},
          {"ratio", fftw / ms},
          {"target", target},
          {"scipy_ms", scipy},
          {"peak_bytes", plan.peak_bytes()},
          {"error", std::max(before, after)},
          {"correct", correct}};
}

}  // namespace

int main(int argc, char** argv) try {
  Settings settings;
  cpu_set_t processors;
  if (sched_getaffinity(0, sizeof processors, &processors) == 0) settings.threads = CPU_COUNT(&processors);
  std::string json_path;
  CLI::App app("Times wavefuse on the CPU against plain FFTW and SciPy, and checks its results.");
  app.option_defaults()->always_capture_default();
  app.add_option("shapes", settings.shapes, "The filters' shapes; each is batched to 2^24 samples");
  app.add_option("--threads", settings.threads, "For all three")->check(CLI::PositiveNumber);
  app.add_option("--runs", settings.runs, "How many to take the median of, in each of three turns")
      ->check(CLI::PositiveNumber);
  app.add_option("--folder", settings.folder, "The benchmark's folder");
  app.add_option("--python", settings.python, "An interpreter that has SciPy, or '' for none");
  app.add_flag("--estimate", settings.estimate, "Plan as 'wavefuse run' does, without measuring");
  app.add_option("--json", json_path, "Also write the results to this file");
  CLI11_PARSE(app, argc, argv);

  fftwf_init_threads();
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  fmt::print("threads: {}\n{:<20}{:>9}{:>9}{:>7}{:>7}{:>9}{:>7}{:>9}{:>9}\n", settings.threads, "workload", "ours ms",
             "FFTW ms", "ratio", "target", "SciPy ms", "ratio", "peak MiB", "error");
  nlohmann::json rows = nlohmann::json::array();
  bool correct = true;
  for (const std::string& shape : settings.shapes) {
    rows.push_back(run_workload(shape, settings));
    correct = correct && rows.back()["correct"].get<bool>();
  }
  if (!json_path.empty())
    std::ofstream(json_path) << nlohmann::json{{"threads", settings.threads}, {"rows", rows}}.dump(2) << '\n';
  return correct ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
