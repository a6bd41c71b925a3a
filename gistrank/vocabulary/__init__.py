"""Portal-wide tags and the editors' rules over them."""
