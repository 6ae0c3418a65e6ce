# Adds styles to a trained model, in some five minutes on two cores. The networks are that model's.
extends: quick  # for the critics and Stage II, which run only if you ask for them
init: pretrained
stages: [rnet, tnet]
calibrate_ink: true
rnet: {
  steps: 900, batch_size: 8, lr: 7e-4, registrar_lr: 1.5e-3,
  beta1: 0.9, beta2: 0.99, warmup: 0.03, decay: 0.7, critic_steps: 1,
  adv: 0, cls: 0, rec: 0, ink: 100, wobble: 1, shift: 4, foreign: 0.75, foreign_fit: 0.8, bend: 0.003,
}
tnet: {
  steps: 2000, passes: 10, batch_size: 16, lr: 5e-4,
  beta1: 0.9, beta2: 0.99, warmup: 0.03, decay: 0.7, critic_steps: 1,
  adv: 0, cls: 0, cycle: 0, content: 0, guide: 100, bend: 0.003,
}
log: {validations: 1}
