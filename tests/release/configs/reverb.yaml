# Convolution reverb: a dry recording, as it would sound in a room with a measured impulse response.
#   wavefuse run reverb.yaml -i speech=voice.wav -i room=hall.wav -o wet=wet.wav
inputs:
  speech: {generate: "sin(2*pi*440*coord(-1)) * exp(-8 * (coord(-1) % 0.5))", shape: [88200], rate: 44100}
  room: {generate: "sin(index(-1)**2) * exp(-12 * coord(-1)) / 50", shape: [22050], rate: 44100}
stages:
  - convolve: {in: [speech, room]}
outputs:
  wet: {}
