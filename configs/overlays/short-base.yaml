# `base` in about an hour on a CPU.
data: {max_glyphs: 2400}
networks: {critic: {widths: [24, 48]}}
base: {
  steps: 2400, batch_size: 18, references: 2, designs: 1200, glyphs: 18,
  lr: 1e-3, registrar_lr: 2e-3, warmup: 0.01, match: 750, foreign_fit: 0.82,
}
log: {every: 20, validations: 1, validation_glyphs: 8}
