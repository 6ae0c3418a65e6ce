# `full` in about an hour on a CPU that has bf16, in place of minutes on a GPU.
stages: [rnet, tnet]
networks: {critic: {widths: [24, 48]}}
rnet: {minutes: 30, batch_size: 16, muon: true, lr: 2e-3, adv: 3}
tnet: {minutes: 35, batch_size: 16, muon: true, lr: 1.5e-3, adv: 0, cls: 0}
judges: {in_training: false}
trainer: {precision: bf16}
log: {review_glyphs: 16}
