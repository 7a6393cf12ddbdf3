# Iterative SENSE: the image whose coil spectra best fit the measured points of undersampled k-space.
#   wavefuse run mri_iterative.yaml -i kspace=brain.npy -o image=image.png
params:
  rounds: 30
inputs:
  kspace:  # (coils, rows, columns), centred, with zeros where nothing was measured
    generate: >-
      exp(-((index(1) - 32)**2 + (index(2) - 24)**2) / 50 + 0.2j * index(0) * index(1))
      * (index(1) % 2 == 0 or abs(index(1) - 32) < 8)
    shape: [4, 64, 48]
stages:
  - ifftshift: {axes: [1, 2], as: measured}
  # The middle is measured in full, and gives the coils' sensitivities.
  - expr: kspace * exp(-((index(1) - size(1) // 2)**2 + (index(2) - size(2) // 2)**2) / 50)
    in: kspace
  - ifftshift: [1, 2]
  - ifft: {axes: [1, 2], norm: ortho, as: blurred}
  - power
  - reduce: {op: sum, axes: [0]}
  - {expr: blurred / sqrt(_), as: coils}
  - repeat:
      times: $rounds
      carry: {estimate: 0}
      stages:
        - expr: coils * estimate
        - fft: {axes: [1, 2], norm: ortho}
        - expr: (measured - _) * (measured != 0)
        - ifft: {axes: [1, 2], norm: ortho}
        - expr: conj(coils) * _
        - reduce: {op: sum, axes: [0]}
        - {expr: estimate + _, as: estimate}
  - magnitude
  - fftshift: {axes: [0, 1], as: image}
outputs:
  image: {}
