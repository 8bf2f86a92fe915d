"""The framework for families: generators that draw problems from a seed."""
