"""Pairs of problems that show whether a model invents a figure, or declines without cause."""
