# Longer than `quick`, and better without labels. It never reads one.
extends: quick
stages: [rnet, tnet, back, restyle]
data: {pairs: never}
rnet: {steps: 1200, muon: true, lr: 4e-3, adv: 0, cls: 0}
tnet: {steps: 1500, muon: true, lr: 2e-3, adv: 0, cls: 0, bend: 0.012}
