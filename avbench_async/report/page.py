"""The page of a run. Its cases come from report.html itself, or from the viewer's server."""

import shlex
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from itertools import islice
from typing import Any, BinaryIO, Literal
from urllib.parse import urlencode

import orjson

from avbench_async.analysis.summary import Summary
from avbench_async.report import details, plots, tables
from avbench_async.report.browser import Browser
from avbench_async.report.filters import FACET_FILTERS, OUTCOMES
from avbench_async.report.gaps import gap_charts
from avbench_async.report.scatter import score_against_costs
from avbench_async.report.templating import join_files, template
from avbench_async.report.verdict import verdict

Source = Literal["file", "server"]

_MEMBERS_A_PIECE = 32
_STYLES = ("page", "plots", "cases", "print")
# They are joined in this order, into one script, with the source's own before `start`.
_SCRIPTS = (
    *("dom", "data", "address", "reviews", "filters", "answer", "timeline", "result"),
    *("case", "list", "worst", "zoom"),
)
_SOURCE_SCRIPTS = {"file": ("file", "drafts"), "server": ("server", "refresh")}
_MAY_LOAD = {"file": "img-src data:", "server": "img-src 'self' data:; connect-src 'self'"}


def write_page(
    file: BinaryIO,
    summary: Summary,
    facets: Mapping[str, Iterable[str]],
    browser: Browser,
    known_marks: list[str],
) -> None:
    """Write report.html: one file, with its style, script and images inside."""
    chunks = render_page(
        "file",
        summary,
        describe_run(summary, facets) | {"known_marks": known_marks},
        shown=browser.shown,
        case_data=_json_array(browser.cases()),
        image_data=_json_array(browser.images()),
    )
    file.writelines(chunk.encode() for chunk in chunks)


def render_page(
    source: Source, summary: Summary, run_data: dict[str, Any], **own: object
) -> Iterator[str]:
    """Yield the page in pieces. `own` is what the templates need for this source alone."""
    return template("page.html").generate(
        source=source,
        summary=summary,
        ranked=summary.ranked,
        verdict=verdict(summary),
        details=details,
        tables=tables,
        cases_link=_cases_link,
        filter_of={facet: name for name, facet in FACET_FILTERS.items()},
        gaps=gap_charts(summary.settled),
        scatters=score_against_costs(summary),
        plots=plots.parts(summary),
        command=run_data["command"],
        run_data=_for_script(orjson.dumps(run_data)),
        style=_style(),
        script=_script(source),
        policy=page_policy(source),
        **own,
    )


def page_policy(source: Source) -> str:
    return security_policy(_style(), _script(source), _MAY_LOAD[source])


def security_policy(style: str, script: str = "", may_load: str = "img-src data:") -> str:
    """Make a content security policy that allows this style sheet and script, and no other."""

    def named(text: str) -> str:
        return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"

    scripts = named(script) if script else "'none'"
    return (
        f"default-src 'none'; {may_load}; script-src {scripts}; style-src {named(style)}; "
        "style-src-attr 'unsafe-inline'; base-uri 'none'; form-action 'none'"
    )


def _style() -> str:
    return join_files(f"{name}.css" for name in _STYLES)


def _script(source: Source) -> str:
    names = *_SCRIPTS, *_SOURCE_SCRIPTS[source], "start"
    return '"use strict";\n' + join_files(f"script/{name}.js" for name in names)


def _cases_link(**filters: str) -> str:
    """Make the address of the case list with these filters. script/address.js reads them."""
    return f"#cases?{urlencode(filters)}"


def deciding_models(summary: Summary) -> list[str]:
    """Name the leader and its nearest rival, if there are both. The verdict turns on them."""
    found = summary.verdict
    return [found.models[0], found.rival] if found.models and found.rival else []


def describe_run(summary: Summary, facets: Mapping[str, Iterable[str]]) -> dict[str, Any]:
    """Gather what the script needs of the run. `facets` has the values of each field of a case."""
    options = {
        name: [
            (value, tables.MODES.get(value, value) if facet == "mode" else value)
            for value in sorted(facets[facet])
        ]
        for name, facet in FACET_FILTERS.items()
    }
    return {
        "id": f"{summary.plan.name} {summary.started}",
        "command": f"avbench view {shlex.quote(summary.folder)}",
        "models": [model.name for model in summary.ranked],
        "deciding": deciding_models(summary),
        "repeats": summary.plan.repeats,
        "facets": FACET_FILTERS,
        "options": options | {"outcome": list(OUTCOMES.items())},
    }


def _json_array(members: Iterator[bytes]) -> Iterator[str]:
    """Yield a JSON array. Several members go in each piece, since a template pays by the piece."""
    yield "["
    separator = b""
    while some := list(islice(members, _MEMBERS_A_PIECE)):
        yield _for_script(separator + b",\n".join(some))
        separator = b",\n"
    yield "]"


def _for_script(encoded: bytes) -> str:
    # Without a "<", nothing can close the script element or open a comment in it.
    return encoded.replace(b"<", rb"\u003c").decode()
