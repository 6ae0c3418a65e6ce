# The best that we can do: the recipe of `quick`, wider and longer.
extends: quick
networks:
  rnet: {patch: 4, widths: [64, 128, 192]}
  tnet: {patch: 4, shrink: 2, widths: [32, 64, 96, 128]}
  critic: {widths: [32, 64, 128, 128]}
rnet: {steps: 12000, batch_size: 64, lr: 2e-3, foreign: 0.75, pool: 128}
tnet: {steps: 16000, batch_size: 64, pool: 128}
joint: {steps: 1000, batch_size: 64, pool: 128}
log: {every: 100, review_glyphs: 64}
