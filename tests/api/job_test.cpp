// A program can do what the command does. The command's own tests cover the rest of these calls.
#include "wavefuse/job.hpp"

#include <doctest/doctest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <future>

#include "wavefuse/describe.hpp"

using doctest::Contains;
using wavefuse::Job;
namespace fs = std::filesystem;

namespace {

struct Folder {
  Folder() {
    fs::create_directory(path);
    std::ofstream(config) << "inputs: {x: {generate: 1, shape: [1000], format: rf32_le, rate: 1000}}\n"
                             "stages: [cumsum]\noutputs: {y: {file: y.raw, format: rf32_le}}\n";
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { fs::remove_all(path); }

  fs::path path = fs::temp_directory_path() / ("wavefuse-job-" + std::to_string(getpid()));
  fs::path config = path / "sum.yaml";
  fs::path result = path / "y.raw";
};

doctest::String text(const std::string& words) { return words.c_str(); }

}  // namespace

TEST_CASE("a job writes its files, verifies them and reports its progress") {
  const Folder folder;
  Job job(folder.config, {.device = "cpu"});
  std::vector<std::int64_t> done;
  job.chunk(250).verify().on_progress([&](std::string_view activity, std::int64_t bytes, std::int64_t) {
    if (activity == "running") done.push_back(bytes);
  });
  const wavefuse::RunReport report = job.run();
  CHECK(done == std::vector<std::int64_t>{0, 1000, 2000, 3000});
  CHECK(report.outputs.at(0).high == 1000);
  CHECK(report.comparisons.at(0).passed);
  CHECK(text(wavefuse::describe_file(folder.result, "rf32_le")) == Contains("1000"));
  CHECK(text(job.explain()) == Contains("\"chunk\": 250"));
  CHECK_THROWS_WITH_AS(job.input("z", "-").check(), Contains("no input named 'z'"), wavefuse::Error);
}

TEST_CASE("cancelling a run on files leaves none") {
  const Folder folder;
  Job job(folder.config, {.device = "cpu"});
  job.chunk(100).on_progress([&](std::string_view, std::int64_t done, std::int64_t) {
    if (done > 0) CHECK_FALSE(job.cancel());
  });
  CHECK_THROWS_WITH_AS(job.run(), Contains("cancelled"), wavefuse::Error);
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 1);
}

TEST_CASE("cancelling a run on a pipe, from another thread, finishes its files") {
  const Folder folder;
  const fs::path pipe = folder.path / "pipe";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  Job job(folder.config, {.device = "cpu"});
  std::promise<void> took_two_chunks;
  job.input("x", pipe).on_progress([&](std::string_view, std::int64_t done, std::int64_t) {
    if (done == 100 * sizeof(float)) took_two_chunks.set_value();
  });
  auto running = std::async(std::launch::async, [&] { return job.run(); });
  std::ofstream feed(pipe, std::ios::binary);
  const std::vector<float> ones(123, 1);
  feed.write(reinterpret_cast<const char*>(ones.data()), 123 * sizeof(float)).flush();
  took_two_chunks.get_future().wait();
  CHECK(job.cancel());
  CHECK(running.get().outputs.at(0).high == 123);
  CHECK(fs::file_size(folder.result) == 123 * sizeof(float));
}
