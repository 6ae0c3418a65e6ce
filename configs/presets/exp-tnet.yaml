# Baseline: the paper's Exp-TNet, which is its TNet and Eq. 16 on glyphs. Sized as `stargan`.
extends: stargan
networks:
  tnet: {kind: paper, blocks: 2}
tnet: {content: 5, pool: 50}
