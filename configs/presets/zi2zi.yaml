# Baseline: pix2pix with a style embedding and a style classifier, after zi2zi (Tian 2017).
# It needs pairs. Sized as `stargan`.
extends: null
stages: [tnet]
data: {pairs: auto}
networks:
  rnet: {kind: none}
  tnet: {kind: unet, patch: 4, widths: [32, 48, 64], blocks: 1}
  critic: {patch: 2, widths: [16, 32, 64, 64]}
tnet: {
  batch_size: 8, critic_lr: 1e-3, critic_steps: 1,
  steps: 7000, lr: 2e-3, adv: 1, cls: 1, cycle: 0, content: 1, pool: 0,
}
direct: {least_squares: true, pair: 20}
judges: {in_training: false}
