"""What the skin renderer and the detail bank learn from."""
