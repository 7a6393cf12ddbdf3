# Solves laplacian(potential) = source in a periodic box, and sums the field's energy in shells of wave number.
#   wavefuse run poisson.yaml -i source=density.npy --set n=256 -o potential=potential.npy -o energy=energy.png
params:
  n: 64  # cells in a unit of length
inputs:
  source:  # two opposite charges
    generate: >-
      exp(-400 * ((coord(0) - 0.4)**2 + (coord(1) - 0.5)**2 + (coord(2) - 0.5)**2))
      - exp(-400 * ((coord(0) - 0.6)**2 + (coord(1) - 0.5)**2 + (coord(2) - 0.5)**2))
    shape: [$n, $n, $n]
    spacing: [1 / $n, 1 / $n, 1 / $n]
stages:
  - rfft: {axes: [0, 1, 2], norm: forward, as: modes}
  - expr: coord(0)**2 + coord(1)**2 + coord(2)**2
    as: k2
  - expr: where(k2 > 0, modes * (-1 / (4 * pi**2 * k2)), 0)
    as: solution
  - irfft: {as: potential}
  - expr: 2 * pi**2 * k2 * abs2(solution) * where(index(2) == 0 or 2 * index(2) == size(source, 2), 1, 2)
    in: solution  # a one-sided bin also stands for its mirror image
    as: density
  - expr: round(sqrt(k2))
  - bin: {in: [density, _], count: $n // 2 + 1, as: energy}
outputs:
  potential: {}
  energy: {}
