# Legible characters in under ten minutes on two cores.
extends: null
stages: [rnet, tnet, joint, polish]
calibrate_ink: true
judges: {in_training: false}
networks:
  rnet: {kind: compact, patch: 4, widths: [32, 32], blocks: 2}
  tnet: {kind: compact, patch: 8, shrink: 4, widths: [48, 64, 96], blocks: 1}
  critic: {patch: 4, widths: [16, 32]}
rnet:
  steps: 2100
  lr: 5e-3
  critic_lr: 5e-4
  beta1: 0.9
  beta2: 0.99
  warmup: 0.03
  decay: 0.7
  critic_steps: 1
  adv: 0.3
  cls: 0.03
  rec: 0
  ink: 100
  wobble: 1
  foreign: 0.375
  foreign_fit: 0.87
  bend: 0.003
tnet:
  steps: 2200
  lr: 1.2e-3
  critic_lr: 5e-4
  beta1: 0.9
  beta2: 0.99
  warmup: 0.03
  decay: 0.7
  critic_steps: 1
  adv: 0.05
  cls: 0.003
  cycle: 0
  content: 0
  guide: 100
  bend: 0.006
joint:
  steps: 80
  lr: 1e-4
  critic_lr: 5e-5
  beta1: 0.9
  beta2: 0.99
  warmup: 0.1
  decay: 0.7
  critic_steps: 1
  adv: 0.05
  cls: 0.003
  cycle: 0.1
  content: 0.01
  guide: 100
  bend: 0.006
  glyph_adv: 0.05
  glyph_cls: 0.003
  glyph_rec: 0.1
polish:
  steps: 250
  lr: 1e-3
  critic_lr: 2e-3
  critic_steps: 14
  cls: 0.4
  anchor: 10
