"""The paper's way to turn a face: Gaussian process regression of its points (Asthana et al.)."""
