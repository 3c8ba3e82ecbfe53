"""The models that several tasks share: the embedder, the judge and probes."""
