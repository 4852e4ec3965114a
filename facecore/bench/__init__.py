"""`facecore bench`: the time and memory that each feature takes, through each interface."""
