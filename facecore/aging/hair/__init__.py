"""Hair, brows and beard at another age."""
