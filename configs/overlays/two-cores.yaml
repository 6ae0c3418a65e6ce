# `full` in under two hours on a CPU that has bf16, in place of minutes on a GPU.
# With shorter `minutes` it suits `quick` too.
stages: [rnet, tnet]
networks: {critic: {patch: 2, widths: [24, 48]}}
rnet: {minutes: 80, batch_size: 16, muon: true, lr: 1.5e-3, adv: 3, match: 800, foreign: 1}
tnet: {minutes: 35, batch_size: 16, muon: true, lr: 1.5e-3, adv: 0, cls: 0}
judges: {in_training: false}
trainer: {precision: bf16}
log: {validation_glyphs: 16}
