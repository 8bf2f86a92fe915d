"""`families` keeps the cases of the first release, so that scores stay comparable."""

import json
from hashlib import sha256
from itertools import chain

from avbench_async.aviation import catalogue
from avbench_async.config import Families
from avbench_async.families.suite import draw_suite

# From the code at commit 9f1ed6f, by the method below.
RELEASED = "c993e86a4b4f25aff23e1072f56df03a539ea0488c08c73670657bf60a20578d"


def test_ids_topics_prompts_and_references_are_as_released():
    families = list(chain.from_iterable(catalogue("families").values()))
    rows = sorted(
        (case.id, case.category, case.prompt, case.reference)
        for seed in (1, 2)
        for case in draw_suite(families, Families(variants=6, seed=seed)).cases
    )
    assert sha256(json.dumps(rows).encode()).hexdigest() == RELEASED
