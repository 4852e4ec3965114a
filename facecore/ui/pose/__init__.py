"""The Pose tab and its endpoint."""
