# Two complex volumes, each forward and back in one run. The branches share their plans and their memory.
inputs:
  first: {generate: 2+1j, shape: [64, 64, 128]}
  second: {generate: 4+5j, shape: [64, 64, 128]}
stages:
  - fft: {in: first, axes: [0, 1, 2]}
  - normalize
  - ifft: {as: first_back}
  - fft: {in: second, axes: [0, 1, 2]}
  - normalize
  - ifft: {as: second_back}
outputs:
  first_back: {}
  second_back: {}
