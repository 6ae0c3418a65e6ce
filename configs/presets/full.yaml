# The recipe of the package's model: like `quick`, but wider and longer. It is sized for a GPU.
extends: null
stages: [rnet, tnet, joint]
calibrate_ink: true
networks:
  rnet: {kind: compact, patch: 4, widths: [64, 96, 128], blocks: 2}
  tnet: {kind: compact, patch: 4, shrink: 2, widths: [32, 64, 96, 128], blocks: 1}
  critic: {patch: 2, widths: [48, 96, 128]}
rnet: {
  steps: 18000, batch_size: 64, pool: 128, lr: 2e-3, critic_lr: 5e-4,
  beta1: 0.9, beta2: 0.99, warmup: 0.03, decay: 0.7, critic_steps: 1,
  adv: 4, cls: 0.05, rec: 0, ink: 100, wobble: 1, foreign: 0.75, foreign_fit: 0.82, bend: 0.003,
}
tnet: {
  steps: 25000, batch_size: 64, pool: 128, lr: 1e-3, critic_lr: 5e-4,
  beta1: 0.9, beta2: 0.99, warmup: 0.03, decay: 0.7, critic_steps: 1,
  adv: 0.05, cls: 0.003, cycle: 0, content: 0, guide: 100, bend: 0.003,
}
joint: {
  steps: 1000, batch_size: 64, pool: 128, lr: 1e-4, critic_lr: 5e-5,
  beta1: 0.9, beta2: 0.99, warmup: 0.1, decay: 0.7, critic_steps: 1,
  adv: 0.05, cls: 0.003, cycle: 0.1, content: 0.01, guide: 100, bend: 0.003,
  glyph_adv: 0.05, glyph_cls: 0.003, glyph_rec: 0.1,
}
log: {every: 100, validation_glyphs: 64}
