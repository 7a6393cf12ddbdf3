#include "frontend/config/config.hpp"

#include "config/refusal.hpp"

using namespace wavefuse::core;
using doctest::Contains;

namespace {

const std::string frame = "inputs: {x: {values: [1]}}\noutputs: {y: }\n";

doctest::String fault_in(const std::string& text) {
  return refusal([&] { parse_config(text, "a.yaml"); });
}

std::string utf16(std::string_view ascii, bool big_endian) {
  std::string bytes;
  for (const char letter : ascii) bytes += big_endian ? std::string{0, letter} : std::string{letter, 0};
  return bytes;
}

}  // namespace

TEST_CASE("every way of saving the text gives the same tree and positions") {
  const std::string text = "a: 1\nb: 22\n";
  for (const std::string& saved : {text, "\xef\xbb\xbf" + text, std::string("a: 1\r\nb: 22\r\n"),
                                   std::string("a: 1\rb: 22\r"), "\xff\xfe" + utf16(text, false),
                                   "\xfe\xff" + utf16(text, true), utf16(text, false), "---\n" + text + "...\n"}) {
    const Yaml tree = parse_yaml(saved, "a.yaml");
    CHECK(tree["b"].text == "22");
    CHECK(tree["b"].line - tree["a"].line == 1);
    CHECK(tree["a"].column == 4);
  }
}

TEST_CASE("merge keys give way to a mapping's own keys, and to earlier merges") {
  const Yaml tree = parse_yaml("a: &a {p: 1, q: 1}\nb: &b {q: 2, r: 2}\nc: {<<: [*a, *b], p: 3}", "");
  CHECK(tree["c"].keys.size() == 3);
  CHECK(tree["c"]["p"].text + tree["c"]["q"].text + tree["c"]["r"].text == "312");
}

TEST_CASE("what yaml-cpp lets through is refused with its cause") {
  CHECK(fault_in("a: 1\nb: 2\na: 3") == Contains("a.yaml:3:1: error: duplicate key 'a', on lines 1 and 3"));
  CHECK(fault_in("a: {n:8}") == Contains("write 'n: 8'"));
  CHECK(fault_in("a: \"open\nb: 2\n") == Contains("a.yaml:1:4: error: this quotation mark is never closed"));
  CHECK(fault_in("a: 'open\nb: 'x'\nc: 1") == Contains("a.yaml:1:4: error: this quotation mark is never closed"));
  CHECK(fault_in("a: 1\n---\nb: 2") == Contains("second YAML document"));
  CHECK(fault_in("a:\n\tb: 1") == Contains("a.yaml:2:1: error: this line is indented with a tab"));
  CHECK(fault_in("a: {n: max(1, 2)}") == Contains("quote the whole formula"));
  CHECK(fault_in("a: [1, 2") == Contains("not valid YAML"));
  CHECK(fault_in(std::string("abc\0", 4)) == Contains("control character"));
  CHECK(fault_in("# nothing\n") == Contains("empty"));
}

TEST_CASE("configs past the limits are refused") {
  CHECK(fault_in("a: &a [*a]") == Contains("inside the value that it names"));
  std::string laughs = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) {
    const std::string name = "a" + std::to_string(i);
    laughs += name + ": &" + name + " [" + repeated("*a" + std::to_string(i - 1) + ",", 9) + "]\n";
  }
  CHECK(fault_in(laughs) == Contains("limit of 200000 values"));
  CHECK(fault_in("a: " + repeated("[", 10'000)) == Contains("limit of 64 levels"));
  CHECK(fault_in(frame + "stages:\n" + repeated("- fft\n", 10'001)) == Contains("limit of 10000 stages"));
  CHECK(fault_in(frame + "params: {a: [$b], b: [$a]}") == Contains("over the limit"));
}

TEST_CASE("a stage may be written in every form") {
  const Config config = parse_config(frame + R"(stages:
  - fft
  - fft:
  - fft: [0, 1]
    as: a
  - fft: {n: 8, in: x, as: b}
  - in: [a, _]
    multiply: {}
)",
                                     "a.yaml");
  const auto& stages = config.stages;
  REQUIRE(stages.size() == 5);
  CHECK_FALSE(stages[1].primary);
  CHECK(stages[2].primary.items.size() == 2);
  CHECK(stages[2].as.at(0).text + stages[3].as.at(0).text + stages[3].in.at(0).text == "abx");
  CHECK(stages[3].parameters.keys.size() == 1);
  CHECK(stages[4].name == "multiply");
  CHECK(stages[4].in.at(1).text == "_");
  CHECK(stages[4].location.line == 10);
}

TEST_CASE("paths are relative to the config, unless the caller gave them") {
  const std::string text =
      "params: {f: a.npy, n: 3}\ninputs: {x: {file: $f}, y: {file: /b.npy}, z: {file: '-'}}\n"
      "outputs: {x: {file: out_$n.npy}}";
  const Config config = parse_config(text, "jobs/a.yaml");
  CHECK(config.inputs[0].file.text == "jobs/a.npy");
  CHECK(config.inputs[1].file.text == "/b.npy");
  CHECK(config.inputs[2].file.text == "-");
  CHECK(config.outputs[0].file.text == "jobs/out_3.npy");
  CHECK(parse_config(text, "jobs/a.yaml", {{"f", "c.npy"}}).inputs[0].file.text == "c.npy");
  CHECK(refusal([&] { parse_config(text, "a.yaml", {{"m", "1"}}); }) == Contains("unknown parameter 'm'"));
}

TEST_CASE("structural faults are all reported, each with a remedy") {
  const doctest::String message = fault_in(R"(inputs:
  a: {fiel: a.npy}
  b: {file: b.npy, values: [1]}
  c: {generate: random}
  d: {values: 1, dtype: float}
stages:
  - fft:
    axes: [0]
outputs:
  y: y.npy
)");
  for (const char* part :
       {"a.yaml:2:7: error: unknown key 'fiel'", "did you mean 'file'", "several sources", "needs a 'shape'",
        "did you mean 'float32'", "indent a parameter", "y: {file: result.npy}"}) {
    CHECK(message == Contains(part));
  }
  CHECK(fault_in(frame + "version: 2") == Contains("version 1, not 2"));
  CHECK(fault_in(frame + "Stages: []") == Contains("Letter case matters"));
}
