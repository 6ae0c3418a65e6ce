# Baseline: CycleGAN (Zhu et al. 2017), between two styles. Sized as `stargan`, for three tasks.
extends: stargan
data:
  styles: {kai: kai, song: song}
networks:
  tnet: {separate: true}
  critic: {widths: [16, 32, 64]}
tnet: {steps: 1800, lr: 2e-3, cls: 0}
direct: {least_squares: true, identity: 1}
trainer: {cuda_graphs: false}
