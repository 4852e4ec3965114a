"""The network trainers: the only code that imports torch."""
