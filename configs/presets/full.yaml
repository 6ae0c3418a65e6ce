# The recipe of the package's model: `quick`, wider and longer. It is sized for a GPU.
extends: quick
stages: [rnet, tnet, joint]
judges: {in_training: true}
networks:
  rnet: {patch: 4, widths: [64, 96, 128]}
  tnet: {patch: 4, shrink: 2, widths: [32, 64, 96, 128]}
  critic: {patch: 2, widths: [48, 96, 128]}
rnet: {steps: 18000, batch_size: 64, lr: 2e-3, adv: 4, cls: 0.05, foreign: 0.75, foreign_fit: 0.82, pool: 128}
tnet: {steps: 25000, batch_size: 64, lr: 1e-3, bend: 0.003, pool: 128}
joint: {steps: 1000, batch_size: 64, bend: 0.003, pool: 128}
log: {every: 100, review_glyphs: 64}
