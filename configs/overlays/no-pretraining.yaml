# Ablation: no Stage I. TNet starts untrained in Stage II, which gets Stage I's length and rates.
stages: [rnet, joint]
joint: {steps: "${tnet.steps}", lr: "${tnet.lr}", critic_lr: "${tnet.critic_lr}"}
