# Baseline: pix2pix with a style embedding and a style classifier, after zi2zi (Tian 2017).
# It needs pairs. Sized as `stargan`.
extends: stargan
data: {pairs: auto}
networks:
  tnet: {kind: unet, blocks: 1}
tnet: {lr: 2e-3, cycle: 0, content: 1}
direct: {least_squares: true, pair: 20}
