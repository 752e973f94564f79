- id: tilescope
  name: tilescope check
  description: Checks the GPU kernels of the changed files. It needs tilescope on PATH.
  entry: tilescope check
  language: system
  files: \.(py|cu|cuh|hip)$
  require_serial: true
