"""What the commands do with a pipeline: audit, rescore, fit, doctor and render."""
