"""Compares recipes by training each on part of the clips and scoring it on the rest."""
