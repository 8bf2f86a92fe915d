"""Families with a size dial. Each asks for a plan, which `aviation.plans` checks."""
