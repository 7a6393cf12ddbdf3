# Phase correlation: how far the second of two images has moved from the first, as (rows, columns).
#   wavefuse run phase_correlation.yaml -i pair=frames.npy -o surface=surface.png
inputs:
  pair:  # (2, rows, columns): a speckle pattern, and the same moved by (5, -12)
    generate: sin(((index(1) - 5 * index(0)) % 240 * 320 + (index(2) + 12 * index(0)) % 320)**2)
    shape: [2, 240, 320]
stages:
  - slice: {in: pair, at: 0, axis: 0}
  - rfft: {axes: [-2, -1], norm: backward, as: before}
  - slice: {in: pair, at: 1, axis: 0}
  - rfft: {axes: [-2, -1], norm: backward}
  - multiply: {in: [_, before], conjugate: true}
  - expr: _ / max(abs(_), 1e-30)
  - irfft
  - fftshift: {axes: [-2, -1], as: surface}
  - peak: {axes: [-2, -1], coords: true, as: shift}
outputs:
  surface: {}
  shift: {print: true}
