"""Scorers: how well one field of each document answers a query."""
