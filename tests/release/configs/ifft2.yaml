# The inverse 2-D transform of a matrix, scaled as MATLAB's and NumPy's ifft2 are.
inputs:
  spectrum: {generate: random, shape: [48, 80], dtype: complex128}
stages:
  - ifft: {axes: [0, 1], norm: backward}
outputs:
  result: {}
