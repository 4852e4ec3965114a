"""Skin at another age: its tone, and its creases (Tsai et al., section 4)."""
