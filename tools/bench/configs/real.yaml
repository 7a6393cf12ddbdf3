inputs:
  field: {generate: random, shape: [768, 512, 1024], dtype: float32}
stages:
  - rfft: {axes: [0, 1, 2]}
  - normalize
  - irfft
outputs:
  result: {}
