# MRI reconstruction: an image from each coil's centred k-space, combined by root sum of squares.
#   wavefuse run mri.yaml -i kspace=kspace.npy -o image=image.png
inputs:
  kspace:  # (coils, rows, columns): each coil sees one blob of a ring
    generate: >-
      exp(-((index(1) - 115)**2 / 40 + (index(2) - 90)**2 / 25)
      + 1.6j * (index(1) - 115) * cos(pi/4 * index(0)) + 2j * (index(2) - 90) * sin(pi/4 * index(0)))
    shape: [8, 230, 180]
stages:
  - ifftshift: [-2, -1]
  - ifft: {axes: [-2, -1], norm: ortho}
  - power
  - reduce: {op: sum, axes: [-3]}
  - expr: sqrt(_)
  - fftshift: [-2, -1]
outputs:
  image: {}
