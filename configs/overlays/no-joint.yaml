# Ablation: no Stage II.
stages: [rnet, tnet]
