# Baseline: pix2pix with a style embedding and a style classifier, after zi2zi (Tian 2017).
# It needs pairs. Sized as `stargan`.
extends: stargan
data: {pairs: auto}
networks:
  tnet: {kind: unet, blocks: 1}
tnet: {cycle: 0, content: 15}
direct: {least_squares: true, pair: 100}
