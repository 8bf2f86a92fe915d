"""A table's question asks for an `Answer:` line."""

import pytest

from avbench_async.suites.closing import ANSWER_LINE
from tests.suites.loading import case, lines, mapped

OPEN = {"question": "What is the night reserve?", "answer": "45 min"}
WITH_OPTIONS = {"question": "Which?", "choices": ["Vx", "Vy"], "answer": "B"}


def test_the_line_is_sent_unless_it_is_turned_off(project, serve):
    sent = []
    server = serve(lambda asked: sent.append(asked.messages[-1]["content"]) or "Answer: 45 min")
    project.write([OPEN], endpoints={"a": server.endpoint()}).run()
    project.write(answer_line=False).run()
    asked = [prompt for prompt in sent if "reserve" in prompt]
    assert asked == [OPEN["question"] + ANSWER_LINE, OPEN["question"]]


def test_without_the_setting_options_keep_the_line_that_stored_answers_have(tmp_path):
    (one,) = mapped(tmp_path, "q.jsonl", lines(WITH_OPTIONS)).suite.cases
    assert one.question == 'Which?\n\nA. Vx\nB. Vy\n\nEnd with "Answer: <letter>".'


def test_options_lose_their_closing_line_too_and_no_id_changes(tmp_path):
    text = lines(OPEN, WITH_OPTIONS)
    on, off = (mapped(tmp_path, "q.jsonl", text, answer_line=x).suite.cases for x in (True, False))
    assert [one.question.count("Answer:") for one in on + off] == [1, 1, 0, 0]
    assert "<" not in on[1].question and off[1].question.endswith("B. Vy")
    assert [one.id for one in on] == [one.id for one in off]


@pytest.mark.parametrize(
    "row", [case(), {"prompt": 'How far? End with "Answer: N NM".', "answer": 5}]
)
def test_a_question_with_its_own_checks_or_instruction_is_sent_as_it_stands(tmp_path, row):
    (one,) = mapped(tmp_path, "q.jsonl", lines(row), answer_line=True).suite.cases
    assert one.question == row["prompt"]
