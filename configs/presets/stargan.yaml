# Baseline: StarGAN (Choi et al. 2018), sized to learn in ten minutes on two cores.
extends: null
stages: [tnet]
data: {pairs: never}
networks:
  rnet: {kind: none}
  tnet: {kind: stargan, patch: 4, widths: [32, 48, 64], blocks: 3}
  critic: {patch: 2, widths: [16, 32, 64, 64]}
tnet: {
  batch_size: 8, critic_lr: 1e-3, critic_steps: 1,
  steps: 7000, lr: 1e-3, adv: 1, cls: 1, cycle: 10, content: 0, pool: 0,
}
judges: {in_training: false}
