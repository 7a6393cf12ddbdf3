# An echo canceller: it learns what the room does to the loudspeaker's signal, and takes that from the microphone's.
#   wavefuse run echo.yaml -i speaker=far.wav -i microphone=near.wav -o clean=clean.wav
params:
  taps: 256
inputs:
  speaker: {generate: sin(1e4 * sin(index(-1)**2)), shape: [16000], rate: 8000}
  microphone:  # two reflections, and a faint tone that should stay
    generate: >-
      0.5 * sin(1e4 * sin((index(-1) - 40)**2)) - 0.2 * sin(1e4 * sin((index(-1) - 173)**2))
      + 0.01 * sin(2*pi * 440 * coord(-1))
    shape: [16000]
    rate: 8000
stages:
  - lms: {in: [speaker, microphone], taps: $taps, mu: 0.3, as: [clean, echo]}
outputs:
  clean: {}
  echo: {}
