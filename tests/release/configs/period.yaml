# The strongest period in a series, in rows: in years, if each row is a year.
#   wavefuse run period.yaml -i series=sunspots.csv -o spectrum=spectrum.png
inputs:
  series:  # a cycle of 12 rows, and noise
    generate: 50 + 30 * sin(2*pi * index(0) / 12) + 20 * sin(index(0)**2)
    shape: [300]
    select: -1  # a table's last column
stages:
  - detrend
  - rfft
  - magnitude: {as: spectrum}
  - peak: {axes: [-1], coords: true}
  - expr: 1 / _
    as: period
outputs:
  spectrum: {}
  period: {print: true}
