"""The image embedder and the judge client."""
