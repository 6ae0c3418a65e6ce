# Every part of `quick`, far too small to learn. It shows in seconds that an installation works.
extends: quick
data:
  styles: {kai: kai, song: song, brush: brush}
  max_glyphs: 100
  size: 64
networks:
  rnet: {widths: [8, 8]}
  tnet: {widths: [8, 8]}
  critic: {widths: [4, 8]}
rnet: {steps: 6, batch_size: 4, pool: 8}
tnet: {steps: 6, batch_size: 4, pool: 8}
joint: {steps: 6, batch_size: 4, pool: 8}
polish: {steps: 6, batch_size: 4, critic_steps: 2}
log: {every: 2, validations: 1}
