# Baseline: CycleGAN (Zhu et al. 2017), between two styles. Sized as `stargan`.
extends: stargan
data:
  styles: {kai: kai, song: song}
networks:
  tnet: {separate: true}
  critic: {widths: [16, 32, 64]}
tnet: {cls: 0}
direct: {least_squares: true, identity: 5}
trainer: {cuda_graphs: false}
