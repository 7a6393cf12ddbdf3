# An FM receiver that can be tuned while it runs, with a waterfall of the band.
#   wavefuse run fm_live.yaml --view --set seconds=3600
#   wavefuse run fm_live.yaml --view -i iq=rtltcp://localhost -o audio=- | aplay -r 48000 -f S16_LE
params:
  station: 98.8  # MHz
  volume: 1
  center: 99e6
  seconds: 1
live: [station: [97.9, 100.1], volume: [0, 2]]
inputs:
  iq:  # a steady tone at 98.8 MHz, a siren at 99.5, a weak chord at 98.2, and noise
    generate: >-
      0.3 * exp(2j*pi * -200e3 * coord(-1) + 50j * sin(2*pi * 1000 * coord(-1)))
      + 0.2 * exp(2j*pi * 500e3 * coord(-1) + 60j * sin(2*pi * 700 * coord(-1)) * sin(2 * coord(-1)))
      + 0.05 * exp(2j*pi * -800e3 * coord(-1) + 40j * (sin(2*pi * 440 * coord(-1)) + sin(2*pi * 660 * coord(-1))))
      + 0.02 * exp(1e4j * sin(1e4 * sin(index(-1) % 1e5)))
    shape: [2400000 * $seconds]
    format: cu8
    rate: 2.4e6
    center: $center
stages:
  - spectrogram: {nperseg: 1000, noverlap: 0, window: hann, detrend: false, as: band}
  - mix: {in: iq, frequency: $center - $station * 1e6}
  - fir: {numtaps: 129, lowpass: 100e3, down: 10, as: channel}
  - fm_demod
  - iir: {order: 1, lowpass: 1 / (2*pi * 75e-6)}
  - fir: {numtaps: 129, lowpass: 15e3, down: 5}
  - expr: _ * $volume * 240e3 / (2*pi * 75e3)
    as: audio
outputs:
  band: {}
  channel: {}
  audio: {format: ri16_le}
