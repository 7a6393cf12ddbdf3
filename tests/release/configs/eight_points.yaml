# Prints the transform of eight numbers. Bin 0 is their sum, 230.99, and bin 4 is -82.73.
inputs:
  signal: {values: [12.5, 66.23, 35.1, 16.7, 14.83, 55.1, 11.7, 18.83]}
stages:
  - fft
outputs:
  spectrum: {print: true}
