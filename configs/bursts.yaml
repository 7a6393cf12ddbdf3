# Finds the transmissions in a recording, and writes a copy that has them as SigMF annotations.
#   wavefuse run bursts.yaml -i iq=capture.sigmf-meta -o marked=marked.sigmf-meta -o burst=bursts.csv
params:
  level: -50  # dB below full scale
inputs:
  iq:  # a carrier for 20 ms in each 100, over noise
    generate: 0.02 * exp(2j*pi * 50e3 * coord(0)) * (coord(0) % 0.1 > 0.08) + 1e-4 * exp(1e4j * sin(index(0)**2))
    shape: [320000]
    rate: 640e3
  smoothing: {generate: 1 / 33, shape: [33]}
stages:
  - power: {in: iq}
  - convolve: {in: [_, smoothing], mode: same}
  - bursts: {above: 10**($level / 10), below: 10**($level / 10) / 4, min_gap: 100, min_length: 300, as: burst}
outputs:
  marked: {from: iq, annotations: burst}
  burst: {}  # each one's first sample, and the one after its last
