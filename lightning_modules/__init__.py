"""A LightningModule for each stage of training, and `run.train`, which runs them in turn."""
