"""Training: three LightningModules on one critic loop, and `run.train`, which runs them."""
