"""Put a predicted change into the photo: its colours first, then its shape."""
