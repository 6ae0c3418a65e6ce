"""What happens around a training step: checkpoints, safe stops, logs, scores and sample sheets."""
