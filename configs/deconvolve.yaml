# Richardson-Lucy deconvolution of an image whose blur is known.
#   wavefuse run deconvolve.yaml -i image=blurred.npy -i psf=psf.npy -o sharp=sharp.png
params:
  rounds: 30
inputs:
  image: {generate: 1 + sin(index(0) / 3)**2 * cos(index(1) / 4)**2, shape: [120, 160]}
  psf: {generate: exp(-((index(0) - 7)**2 + (index(1) - 7)**2) / 8) / (8 * pi), shape: [15, 15]}
stages:
  - repeat:
      times: $rounds
      carry: {sharp: image}
      stages:
        - convolve: {in: [sharp, psf], axes: [0, 1], mode: same}
        - expr: image / max(_, 1e-12)
        - correlate: {in: [_, psf], axes: [0, 1], mode: same}
        - {expr: sharp * _, as: sharp}
outputs:
  sharp: {}
