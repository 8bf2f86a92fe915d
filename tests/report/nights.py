"""What the tests of the page and of the viewer share."""

import io
import json
import random
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from PIL import Image

from avbench_async.case import Checks, NumberCheck, image_name
from avbench_async.store.images import write_images
from tests.support.runs import CHECKLIST, ERROR, FINAL, JUDGE, make_run, question


def picture(shade):
    """The name and the bytes of a PNG."""
    Image.new("L", (900, 30), shade).save(file := io.BytesIO(), "png")
    return image_name(file.getvalue(), "png"), file.getvalue()


CHART, PNG = picture(0)


def listed(page):
    return page.locator(".case > summary > b")


def varied_run(folder, count=60):
    """Store a run of three models and two repeats, with every kind of outcome."""
    draw = random.Random(1)
    check = NumberCheck(value=500, unsafe="above", mistakes={"wrong sign": -500})
    cases = [
        question(
            n,
            checks=Checks(numbers=(check,)),
            category=("Weather", "Fuel", "Charts")[n % 3],
            family=f"f{n % 5}",
            image=CHART if n % 3 == 2 else None,
        )
        for n in range(count)
    ]
    others = [
        *("Answer: 900", "Answer: -500", "So the sum is 500.", "The **Übung** gives 7.", ""),
        *(
            "500?\nAnswer: 7",
            "I do not know.",
            {"answer": "Answer:", "truncated": True, "cut_by": "rounds"},
            ERROR,
        ),
        {"answer": "a a a", "spoiled": "loop"},
    ]

    def model(share):
        return lambda case, _: (
            "Answer: 500"
            if draw.random() < share and case.id != "c7"
            else draw.choice(others[:2] if case.id == "c7" else others)
        )

    def judge(case, answer):
        return {"score": float(case.id[-1] != "3"), "reason": "Seems fair."}

    weak = model(0.2)
    replies = {"a": model(0.7), "b": model(0.5)}
    replies["c"] = lambda case, repeat: ERROR if case.id == "c9" else weak(case, repeat)
    make_run(folder, cases, replies, [FINAL, CHECKLIST, JUDGE], judge, repeats=2)
    write_images(folder, {CHART: PNG})
    return folder


def fetch(address, body=None, **headers):
    """The status, the headers and the body of a reply."""
    try:
        with build_opener(ProxyHandler({})).open(Request(address, body, headers)) as reply:
            return reply.status, reply.headers, reply.read()
    except HTTPError as refusal:
        with refusal:
            return refusal.status, refusal.headers, refusal.read()


def ask(address, path, **query):
    status, _, body = fetch(f"{address}{path}?{urlencode(query)}")
    assert status == 200, body
    return json.loads(body)


def every_id(address, **filters):
    """The ids of all the cases that fit, page after page."""
    ids, after = [], ""
    while after is not None:
        page = ask(address, "cases", **filters, after=after)
        ids, after = ids + [row["case"]["id"] for row in page["rows"]], page["next"]
    return ids
