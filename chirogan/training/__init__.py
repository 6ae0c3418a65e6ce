"""What the LightningModules run on: the loop, ranks, CUDA graphs, optimizers and checkpoints."""
