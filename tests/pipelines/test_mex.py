"""The MEX file, in Octave, with split and with interleaved complex parts."""

import shutil
import subprocess

import pytest
from support import BUILD, CONFIGS


@pytest.fixture(params=["mex", "tests/mex_interleaved"])
def octave(request, tmp_path):
    if not shutil.which("octave-cli") or not (BUILD / request.param / "wavefuse.mex").exists():
        pytest.skip("it needs the packages octave and octave-dev")
    shutil.copy(CONFIGS / "ifft2.yaml", tmp_path)

    def run(script):
        (tmp_path / "script.m").write_text(f"addpath('{BUILD / request.param}');\n{script}\ndisp('finished');")
        done = subprocess.run(["octave-cli", "--norc", "script.m"], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0 and "finished" in done.stdout, done.stderr

    return run


def test_ifft2_equals_the_hosts_own(octave, device):
    octave(f"""
x = complex(randn(7, 12), randn(7, 12));
for each = {{x, real(x), single(x), single(real(x)), complex(randn(5, 6, 3), 1), x(1, :), x(:, 1), 3}}
  y = wavefuse('ifft2.yaml', each{{1}}, 'device', '{device}');
  assert(class(y), class(each{{1}}));
  assert(y, ifft2(each{{1}}), 10 * eps(class(y)));
end""")


def test_events_have_the_length_that_was_found(octave, device, tmp_path):
    (tmp_path / "places.yaml").write_text("{inputs: {x: }, stages: [nonzero], outputs: {places: }}")
    octave(f"""
assert(wavefuse('places.yaml', [0 3 0; 1 0 2], 'device', '{device}'), int64([0 1 1; 1 0 2]));
assert(size(wavefuse('places.yaml', zeros(2, 3), 'device', '{device}')), [2 0]);""")


def test_several_arguments_results_and_options(octave, tmp_path):
    (tmp_path / "two.yaml").write_text("""
params: {gain: 1, order: [0, 1, 2]}
inputs: {a: {values: [[[0]]]}, b: {values: [1, 2, 3]}}
stages: [transpose: {in: a, axes: $order, as: turned}, expr: {formula: $gain * b, as: scaled}]
outputs: {turned: , scaled: }""")
    octave("""
a = int16(reshape(1:24, 2, 3, 4));
[turned, scaled] = wavefuse('two.yaml', a, 'params', struct('gain', 0.1, 'order', [2 0 1]), 'device', 'cpu');
assert(turned, permute(a, [3 1 2]));
assert(scaled, single([0.1 0.2 0.3]), eps('single'));
[~, scaled] = wavefuse('two.yaml', [], [4; 5]);
assert(scaled, [4; 5]);
fail("wavefuse('absent.yaml')", 'absent.yaml');
fail("wavefuse('ifft2.yaml', {1})", 'array of numbers');
fail("wavefuse('ifft2.yaml', sparse(1))", 'full array');
fail("wavefuse('ifft2.yaml', 1, 2)", 'more arrays');
fail("[a, b] = wavefuse('ifft2.yaml', 1)", 'more results');
fail("wavefuse('ifft2.yaml', 1, 'devcie', 'cpu')", 'the options are');""")


def test_1000_calls_with_clear_all_keep_memory_flat(octave):
    octave("""
while true
  round = str2double(getenv('ROUND'));
  if isnan(round), round = 0; end
  if round == 100, break; end
  for call = 1:10
    x = complex(randn(48, 80), randn(48, 80));
    assert(norm(wavefuse('ifft2.yaml', x, 'device', 'cpu') - ifft2(x)) < 1e-14);
  end
  resident = sscanf(fileread('/proc/self/statm'), '%d')(2) * 4096;
  if round == 10, setenv('RESIDENT', num2str(resident)); end
  if round > 10, assert(resident - str2double(getenv('RESIDENT')) < 2e6); end
  setenv('ROUND', num2str(round + 1));
  clear all
end""")
