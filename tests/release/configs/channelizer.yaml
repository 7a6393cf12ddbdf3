# A polyphase filter bank: splits a wide band into narrow channels, and measures the level in each.
#   wavefuse run channelizer.yaml -i iq=capture.cu8 -o channels=channels.npy -o levels=levels.png
params:
  count: 64
inputs:
  iq:  # carriers in channels 8 and -20, and noise
    generate: >-
      0.5 * exp(2j*pi * 250e3 * coord(-1)) + 0.05 * exp(2j*pi * -625e3 * coord(-1))
      + 0.02 * exp(1e4j * sin(index(-1)**2))
    shape: [262144]
    format: cu8
    rate: 2e6
stages:
  - channelize: {channels: $count, taps_per_channel: 8, as: channels}
  - power
  - reduce: {op: mean, axes: [-2]}
  - fftshift
  - db: {as: levels}
outputs:
  channels: {}
  levels: {}
