# Off-axis holography: shows the spectrum, picks one side band, and propagates it by the angular-spectrum method.
#   wavefuse run hologram.yaml -i hologram=cell.npz -o spectrum=spectrum.png -o field=field.png
params:  # lengths in pixels, and frequencies in cycles a pixel
  carrier_y: 40 / 200
  carrier_x: 27 / 210
  aperture: 0.08
  wavelength: 4
  distance: 50
inputs:
  hologram:  # fringes, bent by a round object
    generate: >-
      128 + 100 * cos(2*pi * ($carrier_y * index(0) + $carrier_x * index(1))
      + 3 * exp(-((index(0) - 100)**2 + (index(1) - 105)**2) / 800))
    shape: [200, 210]
    select: data
stages:
  - fft: {axes: [-2, -1], norm: backward, as: transform}
  - fftshift
  - db: {floor: 0, as: spectrum}
  - expr: >-
      transform * (((coord(-2) - $carrier_y)**2 + (coord(-1) - $carrier_x)**2 < $aperture**2) * exp(2j*pi * $distance
      * sqrt(max($wavelength**-2 - (coord(-2) - $carrier_y)**2 - (coord(-1) - $carrier_x)**2, 0))))
    in: transform
  - ifft
  - mix: {frequency: -$carrier_y, axis: -2}
  - mix: {frequency: -$carrier_x, as: field}
outputs:
  spectrum: {}
  field: {}
