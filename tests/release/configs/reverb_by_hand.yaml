# The convolution of reverb.yaml, spelled out in transforms. Formulas fit their length to the inputs.
inputs:
  speech: {generate: "sin(2*pi*440*coord(-1)) * exp(-8 * (coord(-1) % 0.5))", shape: [88200], rate: 44100}
  room: {generate: "sin(index(-1)**2) * exp(-12 * coord(-1)) / 50", shape: [22050], rate: 44100}
stages:
  - rfft: {in: speech, n: "next_fast_len(size(speech, -1) + size(room, -1) - 1)", as: speech_spectrum}
  - rfft: {in: room, n: "next_fast_len(size(speech, -1) + size(room, -1) - 1)", as: room_spectrum}
  - multiply: {in: [speech_spectrum, room_spectrum]}
  - normalize
  - irfft
  - slice: {stop: "size(speech, -1) + size(room, -1) - 1"}
outputs:
  wet: {}
