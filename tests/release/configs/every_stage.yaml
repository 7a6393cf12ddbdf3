# Every key of a config, every stage and every part of a formula.
version: 1
params: {n: 60, rate: 8e3, axes: [-2, -1], name: x}
plugins: []
inputs:
  x: {generate: random, shape: [3, $n], seed: 4, rate: $rate}
  z: {generate: random, shape: [3, "size(x, -1)"], dtype: complex128, spacing: [2, 0.25]}
  iq: {generate: 0.9 * exp(1j * index(0)**2), shape: [$n], format: cu8, offset: 127.5, rate: 1e6}
  h: {values: [1, -2, 0.5]}
stages:
  - expr: {in: x, formula: floor(5 * _), as: bins}
  - bin: {in: [x, bins], count: 4, as: bin}
  - cfar: {in: x, train: 3, guard: 1, as: cfar}
  - channelize: {in: iq, channels: 4, taps_per_channel: 3, window: [kaiser, 6], as: channelize}
  - concat: {in: [x, bins], axis: 0, as: concat}
  - convert: {in: x, dtype: int16, offset: 0.5, scale: 100, as: convert}
  - convolve: {in: [x, h], mode: same, as: convolve}
  - correlate: {in: [z, h], mode: valid, as: correlate}
  - cumsum: {in: x, axis: 0, as: cumsum}
  - db: {in: x, of: amplitude, floor: -10, as: db}
  - db: {in: x, as: db_guessed}
  - detrend: {in: x, kind: linear, as: detrend}
  - fft: &transform {in: z, axes: $axes, n: [4, 63], norm: ortho}
    as: fft
  - fftshift: {as: fftshift}
  - ifftshift
  - ifft: {as: ifft}
  - rfft: {<<: *transform, in: x, norm: none, as: rfft}
  - normalize: sqrt_n
  - irfft: {as: irfft}
  - fir: {in: x, numtaps: 9, bandpass: [500, 2000], window: blackman, down: 2, as: fir}
  - fir: {in: x, taps: [1, 2j], as: fir_listed}
  - fm_demod: {in: iq, as: fm_demod}
  - frame: {in: x, size: 8, hop: 5, as: frame}
  - overlap_add: {hop: 5, as: overlap_add}
  - hilbert: {in: x, as: hilbert}
  - iir: {in: x, order: 3, highpass: 1000, as: iir}
  - iir: {in: x, sos: [[1, 0.5, 0, 1, -0.5, 0]], as: iir_listed}
  - stft: {in: x, nperseg: 16, noverlap: 12, as: stft}
  - istft: {as: istft}
  - stft: {in: x, nperseg: 12, nfft: 16, window: [tukey, 0.5]}
  - istft: {nperseg: 12, noverlap: 6, window: [tukey, 0.5], as: istft_told}
  - magnitude: {in: z, as: magnitude}
  - mix: {in: iq, frequency: -1e5, as: mix}
  - multiply: {in: [z, z], conjugate: true, as: multiply}
  - normalize: {in: x, by: rms, as: normalize}
  - pad: {in: x, before: 1, after: 2, as: pad}
  - peak: {in: x, axes: [-1], coords: true, refine: true, as: peak}
  - power: {in: iq, as: power}
  - real_to_complex: {in: [x, bins], as: real_to_complex}
  - reduce: {in: x, op: rms, axes: [0], keepdims: true, as: reduce}
  - resample: {in: x, up: 3, down: 2, as: resample}
  - resample: {in: x, n: 25, as: resample_n}
  - reshape: {in: x, shape: [-1, 5], as: reshape}
  - roll: {in: x, shift: -7, as: roll}
  - slice: {in: x, start: -2, stop: 3, step: -4, as: slice}
  - spectrogram: {in: x, nperseg: 16, scaling: spectrum, detrend: linear, as: spectrogram}
  - transpose: {in: x, as: transpose}
  - expr: {in: x, formula: 20 * _}
  - unwrap: {as: unwrap}
  - welch: {in: iq, nperseg: 16, nfft: 20, window: flattop, as: welch}
  - window: {in: x, kind: blackmanharris, symmetric: true, as: window}
  - expr: >-
      abs(z) + abs2(z) + angle(z) + imag(conj(z)) + real(complex(x, 1)) + sqrt(x) + exp(x) + log(1 + x) + log10(2 + x)
      + pow(x, 2) + sin(x) * cos(x) + atan2(x, 2) + hypot(x, 1) + ceil(x) + round(3 * x) + min(x, 0.5, 0.4) + max(x, 0.5)
      + where(0.2 < x <= 0.7 and not x == 1 or x != x, 7 // 2, -7 % 3) + index(0) + coord(z, 1) + 1_0 / 010 * pi
      + next_fast_len(11) + (inf > 1)
    in: z
    as: formula
outputs:
  {bin, cfar, channelize, concat, convert, convolve, correlate, cumsum, db, db_guessed, detrend, fft, fftshift, ifft,
   rfft, irfft, fir, fir_listed, fm_demod, frame, overlap_add, hilbert, iir, iir_listed, stft, istft, istft_told,
   magnitude, mix, multiply, normalize, pad, peak, power, real_to_complex, reduce, resample, resample_n, reshape, roll,
   slice, spectrogram, transpose, unwrap, welch, window, formula, renamed: {from: h, print: true}}
