# Baseline: CycleGAN (Zhu et al. 2017), between two styles. Sized as `stargan`, for three tasks.
extends: null
stages: [tnet]
data: {pairs: never, styles: {kai: kai, song: song}}
networks:
  rnet: {kind: none}
  tnet: {kind: stargan, separate: true, patch: 4, widths: [32, 48, 64], blocks: 3}
  critic: {patch: 2, widths: [16, 32, 64]}
tnet: {
  batch_size: 8, critic_lr: 1e-3, critic_steps: 1,
  steps: 1800, lr: 2e-3, adv: 1, cls: 0, cycle: 10, content: 0, pool: 0,
}
direct: {least_squares: true, identity: 1}
trainer: {cuda_graphs: false}
judges: {in_training: false}
