# The package's base model, which takes a style from reference glyphs. It is sized for a GPU, and
# needs data.fonts=FOLDER. The run is validated on data.styles, from 16 glyphs of each.
extends: null
init: pretrained
stages: [base]
networks:
  rnet: {kind: compact, patch: 4, widths: [64, 96, 128], blocks: 2}
  tnet: {kind: compact, patch: 4, shrink: 2, widths: [32, 64, 96, 128], blocks: 1}
  critic: {patch: 2, widths: [32, 64, 96]}
base: {
  steps: 24000, batch_size: 192, pool: 0, muon: true, lr: 1.5e-3, critic_lr: 5e-4,
  beta1: 0.9, beta2: 0.99, warmup: 0.02, decay: 0.7, critic_steps: 1,
  adv: 3, cls: 0.05, rec: 0, ink: 100, match: 500, wobble: 1, foreign: 1, foreign_fit: 0.8,
  guide: 100, bend: 0.003,
}
judges: {in_training: false}
log: {every: 100, validations: 2, validation_glyphs: 32}
