# Recovers an object from the magnitudes of its spectrum and a region that holds it, by Fienup's hybrid input-output.
#   wavefuse run phase_retrieval.yaml -i magnitude=pattern.npy -i support=mask.npy -o object=object.png
params:
  rounds: 300
inputs:
  magnitude:  # of a bright spot and a faint one
    generate: >-
      25 * exp(-80 * (((index(0) + 32) % 64 - 32)**2 + ((index(1) + 32) % 64 - 32)**2) / 64**2)
      * abs(1 + 0.5 * exp(2j*pi * (5 * index(0) + 9 * index(1)) / 64))
    shape: [64, 64]
  support: {generate: (index(0) < 20) * (index(1) < 24), shape: [64, 64]}
stages:
  - repeat:
      times: $rounds
      carry: {guess: support, object: 0}
      stages:
        - fft: {axes: [0, 1], norm: backward}
        - expr: magnitude * exp(1j * angle(_))
        - ifft
        - {expr: real(_), as: fitted}
        - {expr: support * (fitted > 0), as: allowed}
        - {expr: fitted * allowed, as: object}
        - {expr: "where(allowed, fitted, guess - 0.7 * fitted)", as: guess}
outputs:
  object: {}
