# A stereo receiver for broadcast FM: IQ at 2.4 MS/s in, two channels at 48 kHz out.
#   wavefuse run fm_stereo.yaml -i iq=capture.cu8 -o audio=radio.wav
params:
  w: 2*pi * coord(-1)
inputs:
  iq:  # 1 kHz on the left alone: the sum, the pilot, and the difference on its carrier
    generate: 0.8 * exp(1j * (30 * sin(1e3 * $w) - 0.39 * cos(19e3 * $w) - 15/37 * cos(37e3 * $w) - 15/39 * cos(39e3 * $w)))
    shape: [1200000]
    format: cu8
    rate: 2.4e6
  side: {values: [[1], [-1]]}
stages:
  - fir: {numtaps: 129, lowpass: 140e3, down: 5}
  - fm_demod
  - {expr: _ * 480e3 / (2*pi * 75e3), as: multiplex}
  - mix: -19e3
  - fir: {numtaps: 513, lowpass: 1e3, as: pilot}
  - pll: {bandwidth: 50, as: locked}
  # The difference lies on twice the pilot's phase.
  - mix: {in: multiplex, frequency: 38e3}
  - expr: multiplex - 2 * side * imag(_ * exp(2j * (angle(pilot) - angle(locked))))
  - iir: {order: 1, lowpass: 1 / (2*pi * 75e-6)}  # de-emphasis; use 50e-6 outside the Americas
  - fir: {numtaps: 401, lowpass: 15e3, down: 10, as: audio}
outputs:
  audio: {format: ri16_le}
