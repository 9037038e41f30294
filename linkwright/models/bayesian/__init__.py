"""Sampled Bayesian matching of two sources (Fortini, Liseo, Nuccitelli and Scanu, 2001; Sadinle, 2017)."""
