# Baseline: the paper's Exp-TNet, which is its TNet and Eq. 16 on glyphs. Sized as `stargan`.
extends: null
stages: [tnet]
data: {pairs: never}
networks:
  rnet: {kind: none}
  tnet: {kind: paper, patch: 4, widths: [32, 48, 64], blocks: 2}
  critic: {patch: 2, widths: [16, 32, 64, 64]}
tnet: {
  batch_size: 8, critic_lr: 1e-3, critic_steps: 1,
  steps: 7000, lr: 1e-3, adv: 1, cls: 1, cycle: 10, content: 5, pool: 50,
}
judges: {in_training: false}
