"""Compare language models on aviation questions."""
