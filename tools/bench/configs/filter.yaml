# The filter_* workloads. The benchmark sets `axes`, and passes arrays of each workload's shape.
params:
  axes: [-1]
inputs:
  signal: {generate: random, shape: [16384, 4096], dtype: float32}
  filter: {generate: random, shape: [4096], dtype: complex64}
stages:
  - real_to_complex
  - fft: {axes: $axes}
  - multiply: {in: [_, filter]}
  - normalize
  - ifft
outputs:
  result: {}
