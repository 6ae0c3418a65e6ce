# Baseline: the source glyph, unchanged.
extends: null
stages: []
networks:
  rnet: {kind: none}
  tnet: {kind: none}
judges: {in_training: false}
