# The paper and nothing else. Its equations and weights, and StarGAN's widths and schedule, are
# the schema's defaults. It needs a GPU.
data:
  pairs: never
log:
  every: 100
  reviews: 10
