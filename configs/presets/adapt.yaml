# Adds styles to a trained model, in some five minutes on two cores. The networks are that model's.
extends: quick
init: pretrained
stages: [rnet, tnet]
rnet: {steps: 900, batch_size: 8, lr: 7e-4, adv: 0, cls: 0, foreign: 0.75, foreign_fit: 0.8, registrar_lr: 1.5e-3, shift: 4}
tnet: {steps: 2000, passes: 10, lr: 5e-4, adv: 0, cls: 0, bend: 0.003}
log: {reviews: 1}
