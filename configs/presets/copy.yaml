# Baseline: the source glyph, unchanged.
stages: []
networks:
  rnet: {kind: none}
  tnet: {kind: none}
judges: {in_training: false}
