"""The face finder: detector, landmarks, age and sex, masks."""
