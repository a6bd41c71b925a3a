"""Tokens, stems, sentences and languages: one analysis chain for everything."""
