% Every form of call of the MEX file of version 0.1.0. `device` and `plugin`, which has v1_delay, are set beforehand.
spectrum = fft2(rand(5, 7));
assert(wavefuse('configs/ifft2.yaml', spectrum), ifft2(spectrum), 1e-14);
assert(class(wavefuse('configs/ifft2.yaml', single(spectrum), 'device', device)), 'single');
assert(size(wavefuse('configs/roundtrip.yaml', [], 'params', struct('rows', 8), 'device', device)), [8 64]);

[first, second] = wavefuse('configs/two_volumes.yaml', ones(2, 3, 4), int16(2 * ones(3, 2, 2)), 'plugins', plugin);
assert(first, complex(ones(2, 3, 4)), 1e-14);
assert(second, complex(single(2 * ones(3, 2, 2))), 1e-6);
fail("wavefuse('absent.yaml')", 'absent.yaml');
disp('finished');
