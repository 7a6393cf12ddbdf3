# Pulse-Doppler radar: pulse compression, a range-Doppler map, and cell-averaging CFAR.
#   wavefuse run radar.yaml -i echoes=pulses.npy -i pulse=chirp.npy -o map=map.png -o contrast=contrast.png
inputs:
  echoes:  # (pulses, samples): a target at sample 150 that turns 0.125 cycles a pulse, under noise
    generate: >-
      0.3 * exp(1j*pi * ((index(-1) - 214)**2 / 160 + 0.25 * index(-2))) * (abs(index(-1) - 213.5) < 64)
      + exp(1e4j * sin((index(-1) + 384 * index(-2))**2))
    shape: [64, 384]
    rate: 10e6
  pulse: {generate: exp(1j*pi * (index(-1) - 64)**2 / 160), shape: [128], rate: 10e6}
stages:
  - correlate: {in: [echoes, pulse], mode: valid}
  - window: {axis: -2}
  - fft: [-2]
  - fftshift
  - power: {as: cells}
  - db: {as: map}
  - cfar: {in: cells, train: [4, 8], guard: 2, axes: [-2, -1], as: contrast}
  - peak: {axes: [-2, -1], coords: true, as: target}
outputs:
  map: {}
  contrast: {}  # each cell over the noise around it
  target: {print: true}  # Doppler in cycles a pulse, and delay in seconds
