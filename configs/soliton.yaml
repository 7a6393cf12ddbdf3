# A pulse in a nonlinear fibre, by the split-step method. With `order` 1 it keeps its shape, and with 2 it breathes.
#   wavefuse run soliton.yaml --set order=2 -o history=history.png
params:
  order: 1
  steps: 1000
  dz: pi / 2 / $steps  # one soliton period in all
inputs:
  pulse: {generate: $order / cosh(coord(-1) - 20), shape: [1024], spacing: 40 / 1024, dtype: complex128}
define:
  half_dispersion:
    stages: [fft: {norm: backward}, expr: _ * exp(-0.25j * $dz * (2*pi * coord(-1))**2), ifft]
stages:
  - repeat:
      times: $steps
      stages: [half_dispersion, expr: _ * exp(1j * $dz * abs2(_)), half_dispersion]
      keep: {history: abs2(_)}
      every: 20
    as: field
outputs:
  field: {}
  history: {}
