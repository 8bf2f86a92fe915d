"""The `operations` suite: conventions, documents, error spotting, judgement and planning."""
