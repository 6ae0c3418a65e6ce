# Baseline: the target's strokes on the source's own skeleton.
stages: [rnet]
networks: {tnet: {kind: none}}
rnet: {foreign: 0}
