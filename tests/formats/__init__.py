"""Files that Roux stored, which every later version must open."""
