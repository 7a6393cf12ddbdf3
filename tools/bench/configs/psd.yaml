inputs:
  iq: {generate: random, shape: [2**26], dtype: complex64, format: ci16_le}
stages:
  - frame: 4096
  - window: hann
  - fft
  - power
  - reduce: {op: mean, axes: [0]}
outputs:
  result: {}
