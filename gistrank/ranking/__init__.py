"""Scoring, fusion, diversification and paging of hits."""
