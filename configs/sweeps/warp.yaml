# Stage I's rate and stiffness. For `wandb sweep` with `wandb agent`, and for `chirogan sweep`.
name: warp
project: chirogan
command: [chirogan, train, quick, "${args_no_hyphens}"]
method: bayes
run_cap: 12
metric: {name: final_iou/translate, goal: maximize}
parameters:
  tnet.lr: {distribution: log_uniform_values, min: 0.0005, max: 0.008}
  tnet.bend: {distribution: log_uniform_values, min: 0.001, max: 0.1}
  tnet.batch_size: {values: [8, 16, 32]}
