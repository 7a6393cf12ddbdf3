# An FX correlator: transforms two stations' signals, averages their cross-spectrum, and finds the delay between them.
#   wavefuse run fx_correlator.yaml -i stations=pair.npy -o visibility=visibility.png -o lags=lags.png
params:
  channels: 1024
inputs:
  stations:  # (2, samples): a common signal that reaches station 0 later by 30 samples, under each one's own noise
    generate: exp(1e4j * sin((index(1) + 30 * index(0))**2)) + 2 * exp(1e4j * sin((index(1) + 0.5 * index(0) + 0.25)**2))
    shape: [2, 131072]
    rate: 4096
stages:
  - frame: $channels
  - window
  - fft: {norm: backward, as: spectra}
  - slice: {at: 1, axis: 0, as: second}
  - slice: {in: spectra, at: 0, axis: 0}
  - multiply: {in: [_, second], conjugate: true}
  - reduce: {op: mean, axes: [-2], as: visibility}
  - ifft
  - fftshift: {axes: [-1], as: lags}
  - peak: {axes: [-1], coords: true, as: delay}
outputs:
  visibility: {}
  lags: {}
  delay: {print: true}  # of station 0 behind station 1, in seconds
