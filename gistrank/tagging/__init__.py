"""What one text is about: words, candidates, scoring, selection and key sentences."""
