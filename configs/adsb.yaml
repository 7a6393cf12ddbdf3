# The long Mode S and ADS-B messages whose CRC holds, from 8-bit IQ at 2 MS/s. Each row is a message's 14 bytes.
#   wavefuse run adsb.yaml -i iq=capture.cu8 -o messages=messages.csv
#   rtl_sdr -f 1090e6 -s 2e6 - | wavefuse run adsb.yaml -i iq=- -o messages=messages.csv
inputs:
  iq:  # a preamble at sample 100, and a message of zeros
    generate: >-
      (index(0) == 100) + (index(0) == 102) + (index(0) == 107) + (index(0) == 109)
      + (index(0) > 115) * (index(0) < 340) * (index(0) % 2) + 0j
    shape: [1000]
    rate: 2e6
    format: cu8
    offset: 127.5
  pulses: {values: [1, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0], dtype: float32}
stages:
  - magnitude: {as: level}
  - frame: {size: 16, hop: 1, as: windows}
  - expr: where(pulses, windows, 1e30)
  - reduce: {op: min, axes: [-1], as: weakest}
  - expr: where(pulses, 0, windows)
  - reduce: {op: max, axes: [-1]}
  - expr: weakest > _
  - nonzero: {as: preambles}
  - cut: {in: [level, preambles], size: 224, before: -16, as: chips}
  - slice: {step: 2, axis: 0, as: early}
  - slice: {in: chips, start: 1, step: 2, axis: 0}
  - {expr: early > _, as: bits}
  - frame: {size: 8, axis: 0}
  - expr: _ * 2**(7 - index(1))
  - reduce: {op: sum, axes: [1], as: bytes}
  - fir:  # divides by the CRC's polynomial: these are the first terms of its inverse, modulo 2
      in: bits
      axis: 0
      taps: [1,1,0,0,0,0,0,0,0,0,0,0,0,1,0,0,1,0,0,0,0,1,0,1,1,0,0,1,1,1,1,1,0,0,0,0,0,0,
             0,1,0,1,0,0,0,1,1,1,1,1,0,1,1,0,0,1,0,0,1,0,0,0,0,0,1,1,0,1,1,0,1,0,0,1,0,1,
             1,1,0,0,0,0,1,1,1,0,1,0,0,0,1,0,0,1,0,1,1,0,1,0,1,1,1,0,1,1,1,0,1,1,1,0]
  - slice: {start: 88, axis: 0}
  - expr: round(_) % 2
  - reduce: {op: max, axes: [0]}
  - expr: _ == 0
  - nonzero: {as: sound}
  - cut: {in: [bytes, sound], size: 1}
  - slice: {at: 0, axis: 1}
  - convert: {dtype: uint8, as: messages}
outputs:
  messages: {}
