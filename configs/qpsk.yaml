# A QPSK receiver: gain, matched filter, symbol clock, carrier and decisions. The bits come out up to a quarter turn of
# the constellation, which a protocol's known words or differential coding settle.
#   wavefuse run qpsk.yaml -i iq=capture.sigmf-meta -o symbols=symbols.npy -o dibits=dibits.npy
params:
  symbol_rate: 12000
  rolloff: 0.35
  t: (index(-1) - 32) / 4 + 1e-9  # in symbols, at 4 samples each
inputs:
  iq:  # symbols that count in squares, with a clock that is 200 ppm fast and a carrier that is 30 Hz off
    generate: 0.2 * exp(0.5j*pi * (floor(coord(-1) * 12002.4)**2 % 1009) + 2j*pi * 30 * coord(-1))
    shape: [96000]
    rate: 48000
  pulse:  # a root raised cosine
    generate: >-
      (sin(pi * $t * (1 - $rolloff)) + 4 * $rolloff * $t * cos(pi * $t * (1 + $rolloff)))
      / (4 * pi * $t * (1 - (4 * $rolloff * $t)**2))
    shape: [65]
stages:
  - convolve: {in: [iq, pulse], mode: same}
  - agc: 2e-3
  - symbol_sync: {symbol_rate: $symbol_rate, bandwidth: 30}
  - costas: {order: 4, bandwidth: 60, as: [symbols, offset]}
  - expr: 2 * (real(_) < 0) + (imag(_) < 0)
  - convert: {dtype: uint8, as: dibits}
outputs:
  symbols: {}
  offset: {}
  dibits: {}
