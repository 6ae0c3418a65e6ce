# The paper and nothing else: its networks, equations and weights, with StarGAN's widths and
# schedule where it is silent. It needs a GPU.
extends: null
stages: [rnet, tnet, joint]
data: {pairs: never}
networks:
  rnet: {kind: paper, widths: [64, 128, 256], blocks: 4}
  tnet: {kind: paper, widths: [64, 128, 256], blocks: 3}
  critic: {widths: [64, 128, 256, 512, 1024, 2048]}
rnet:  # Eq. 12 and 13
  steps: 40000
  batch_size: 16
  lr: 1e-4
  critic_lr: 1e-4
  critic_steps: 5
  penalty: 10
  adv: 1
  cls: 1
  rec: 100
tnet:  # Stage I, Eq. 16 and 17
  steps: 40000
  batch_size: 16
  lr: 1e-4
  critic_lr: 1e-4
  critic_steps: 5
  penalty: 10
  adv: 1
  cls: 1
  cycle: 10
  content: 5
joint:  # Stage II, Eq. 18
  steps: 40000
  batch_size: 16
  lr: 1e-5
  critic_lr: 1e-5
  critic_steps: 5
  penalty: 10
  adv: 1
  cls: 2
  cycle: 20
  content: 5
  glyph_adv: 1
  glyph_cls: 1
  glyph_rec: 10
log: {every: 100, validations: 10}
