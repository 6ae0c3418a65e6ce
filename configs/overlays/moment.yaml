# Baseline: the skeleton is scaled and shifted to the target style's mean and spread.
stages: [rnet]
networks: {tnet: {kind: moments}}
rnet: {foreign: 0}
