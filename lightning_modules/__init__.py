"""Training: three LightningModules on one critic loop, and `run.train`, which takes them in turn."""
