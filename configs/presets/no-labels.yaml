# The best recipe without labels that a laptop can run. It never reads a label.
extends: quick
stages: [rnet, tnet, back, restyle]
data: {pairs: never}
rnet: {steps: 1200, muon: true, lr: 4e-3, adv: 0, cls: 0}
tnet: {steps: 1500, muon: true, lr: 2e-3, adv: 0, cls: 0, bend: 0.012}
