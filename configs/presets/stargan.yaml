# Baseline: StarGAN (Choi et al. 2018), sized to learn in ten minutes on two cores.
extends: null
stages: [tnet]
data: {pairs: never}
networks:
  rnet: {kind: none}
  tnet: {kind: stargan, patch: 4, widths: [32, 48, 64], blocks: 3}
  critic: {patch: 2, widths: [16, 32, 64, 64]}
tnet: {steps: 7000, batch_size: 8, lr: 1e-3, critic_lr: 1e-3, critic_steps: 1, content: 0, pool: 0}
judges: {in_training: false}
