# Mel cepstral coefficients of speech, and the log-mel spectrogram that they come from.
#   wavefuse run mfcc.yaml -i speech=speech.wav -o bands=bands.png -o cepstrum=cepstrum.npy
params:
  frame: 1024
  hop: 256
inputs:
  speech:  # a buzz at 120 Hz, under a formant that glides from 700 Hz to 2 kHz
    generate: exp(-12 * (120 * coord(-1) % 1)) * sin(2*pi * (700 + 1300 * coord(-1)) * (coord(-1) % (1/120)))
    shape: [44100]
    rate: 44100
stages:
  - iir: {b: [1, -0.97], a: [1]}  # pre-emphasis
  - frame: {size: $frame, hop: $hop}
  - window
  - rfft
  - power
  - mel: {n_mels: 40, fmax: 8000}
  - db: {floor: -100, as: bands}
  - mfcc: {n_mfcc: 13, lifter: 22, as: cepstrum}
outputs:
  bands: {}  # (time, mel)
  cepstrum: {}  # (time, coefficient)
