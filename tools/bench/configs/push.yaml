# What `wavefuse_bench_gpu --push` pushes blocks through.
inputs:
  x: {generate: random, shape: [4096], dtype: complex64}
stages:
  - fir: {numtaps: 63, lowpass: 0.125}
outputs:
  y: {}
