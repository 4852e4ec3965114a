"""Age one person through a clip: read it, follow them, age key frames, and carry the change between those."""
