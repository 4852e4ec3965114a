"""Find a person in a gallery from one photo, across pose and age (Asthana et al., section 3)."""
