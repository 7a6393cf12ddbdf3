# The power spectral density of a recording, in dB per Hz, and how it changes with time.
#   wavefuse run psd.yaml -i iq=capture.sigmf-meta -o psd=psd.png -o waterfall=waterfall.png
params:
  nperseg: 1024
inputs:
  iq:  # a carrier that comes and goes, a warbling one, and noise
    generate: >-
      0.3 * exp(2j*pi * -300e3 * coord(-1)) * (coord(-1) % 0.1 < 0.06)
      + 0.2 * exp(2j*pi * (150e3 * coord(-1) + 4000 * sin(2*pi * 6 * coord(-1))))
      + 0.02 * exp(1e4j * sin(index(-1)**2))
    shape: [500000]
    rate: 1e6
stages:
  - welch: {in: iq, nperseg: $nperseg, detrend: false}
  - fftshift
  - db: {floor: -200, as: psd}
  - spectrogram: {in: iq, nperseg: $nperseg, detrend: false}
  - fftshift
  - db: {floor: -200, as: waterfall}
outputs:
  psd: {}
  waterfall: {}
