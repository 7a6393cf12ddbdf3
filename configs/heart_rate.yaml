# The heartbeats in an ECG of 1000 samples a second, and their rate in beats a minute.
#   wavefuse run heart_rate.yaml -i ecg=ecg.txt -o beats=beats.csv
inputs:
  ecg:  # 72 beats a minute, on a baseline that wanders
    generate: exp(-((coord(0) % (60 / 72) - 0.3) / 0.012)**2) + 0.5 * sin(1.5 * coord(0))
    shape: [10000]
    rate: 1000
stages:
  - iir: {bandpass: [5, 20], order: 2, zero_phase: true}
  - normalize: peak
  - find_peaks: {height: 0.5, distance: 300, coords: true, as: beats}
  - diff
  - reduce: mean
  - {expr: 60 / _, as: rate}
outputs:
  beats: {}  # in seconds
  rate: {print: true}
