"""Keyphrase F1 and the comparison of rankers."""
