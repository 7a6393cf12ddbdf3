# A mono receiver for broadcast FM: 8-bit IQ at 2.4 MS/s in, audio at 48 kHz out.
#   wavefuse run fm.yaml -i iq=capture.cu8 -o audio=radio.wav
#   rtl_sdr -f 98.8e6 -s 2.4e6 - | wavefuse run fm.yaml -i iq=- -o audio=- | aplay -r 48000 -f S16_LE
inputs:
  iq:  # a 1 kHz tone, with a deviation of 50 kHz
    generate: 0.8 * exp(50j * sin(2*pi * 1000 * coord(-1)))
    shape: [2400000]
    format: cu8
    rate: 2.4e6
stages:
  - fir: {numtaps: 129, lowpass: 100e3, down: 10}
  - fm_demod
  - iir: {order: 1, lowpass: 1 / (2*pi * 75e-6)}  # de-emphasis; use 50e-6 outside the Americas
  - fir: {numtaps: 129, lowpass: 15e3, down: 5}
  - expr: _ * 240e3 / (2*pi * 75e3)  # the full deviation of 75 kHz is full scale
outputs:
  audio: {format: ri16_le}
