"""Families with a size dial. Each asks for a plan, which `scoring.plans` checks."""
