"""Models of the transformers library: zero-shot models, image classifiers, and backbones for probes."""
