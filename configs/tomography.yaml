# Filtered back-projection: a slice from its parallel projections over half a turn.
#   wavefuse run tomography.yaml -i sinogram=sinogram.npy -o image=slice.png
inputs:
  sinogram:  # (angles, detectors): a disc of density 1 and radius 50, with a hole of radius 12 at x = 20
    generate: >-
      2 * sqrt(max(50**2 - (index(1) - 64)**2, 0))
      - 2 * sqrt(max(12**2 - (index(1) - 64 - 20 * cos(pi * index(0) / 180))**2, 0))
    shape: [180, 128]
stages:
  # The ramp filter's taps, which unlike a ramp of frequencies leave no offset.
  - pad: {after: "size(sinogram, 1) - 1"}
  - slice: {at: 0, axis: 0}
  - expr: abs(index(0) - size(sinogram, 1) + 1)
  - expr: where(_ == 0, 1/4, -(_ % 2) / (pi * _)**2)
  - convolve: {in: [sinogram, _], mode: same}
  - reshape: [-1, 1, "size(sinogram, 1)"]
  - set_axis: {origin: "-(size(sinogram, 1) // 2)", as: filtered}
  # Where the ray through each pixel meets the detector, as (angles, rows, columns).
  - transpose: [0, 2, 1]
  - expr: coord(filtered, 2) * cos(pi * index(0) / size(0)) - coord(1) * sin(pi * index(0) / size(0)) + size(1) // 2
  - interp: {in: [filtered, _]}
  - reduce: {op: mean, axes: [0]}
  - expr: pi * _ * (hypot(coord(0), coord(1)) <= size(0) // 2)  # the circle that every projection covers
outputs:
  image: {}
