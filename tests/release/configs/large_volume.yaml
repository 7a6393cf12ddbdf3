# A real field of 1.5 GiB, forward and back. It returns its input.
#   wavefuse run large_volume.yaml --device cuda:0,1
#   mpirun -n 4 wavefuse run large_volume.yaml -o result=result.npy
params:
  planes: 768
  rows: 512
  cols: 1024
inputs:
  field: {generate: cos(index(0)) + sin(index(1) + index(2)), shape: [$planes, $rows, $cols]}
stages:
  - rfft: {axes: [0, 1, 2]}
  - normalize
  - irfft
outputs:
  result: {}
