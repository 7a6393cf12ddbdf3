# A real image through a 2-D transform and back. The result equals the input.
params:
  rows: 64
  cols: 64
inputs:
  signal: {generate: random, shape: [$rows, $cols], dtype: float32}
stages:
  - real_to_complex
  - fft: {axes: [0, 1]}
  - normalize
  - ifft
outputs:
  result: {}
