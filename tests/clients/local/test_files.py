"""A local model's projector and chat template."""

import pytest

from avbench_async.clients.local.convert import convert
from avbench_async.clients.local.projector import projector_of
from avbench_async.config import Generation
from avbench_async.errors import UsageError
from tests.clients.local import tiny_llama

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("beside", "found"),
    [
        (["mmproj-Vis-4B-Q8_0.gguf", "mmproj-Vis-4B-f16.gguf"], "mmproj-Vis-4B-f16.gguf"),
        (["vis-4b.mmproj-Q8_0.gguf", "other.gguf"], "vis-4b.mmproj-Q8_0.gguf"),
        (["mmproj-F16.gguf", "Vis-4B-UD-IQ2_XXS.gguf"], "mmproj-F16.gguf"),
        (["mmproj-F16.gguf", "Vis-4B-MXFP4_MOE.gguf"], "mmproj-F16.gguf"),
        (["mmproj-model-f16.gguf"], "mmproj-model-f16.gguf"),
        (["mmproj-F16.gguf", "other.gguf"], None),
        (["mmproj-Vis-12B-f16.gguf"], None),
    ],
)
def test_a_projector_is_taken_only_if_it_is_clearly_the_models(beside, found):
    assert projector_of("Vis-4B-Q4_K_M.gguf", ["Vis-4B-Q4_K_M.gguf", *beside]) == found


async def test_the_projector_and_the_template_enter_the_digest(client, tmp_path):
    convert(tiny_llama.save(tmp_path / "tiny"), tmp_path / "tiny.gguf", lambda note: None)
    plain = await client.describe("tiny.gguf", Generation())
    tiny_llama.write_projector(tmp_path / "mmproj-tiny.gguf")
    seeing = await client.describe("tiny.gguf", Generation())
    assert (plain.vision, seeing.vision) == (False, True)
    assert await client.describe("tiny.gguf", Generation(mmproj=False)) == plain
    assert await client.describe("tiny.gguf", Generation(mmproj="mmproj-tiny.gguf")) == seeing

    digests = {plain.digest, seeing.digest}
    for opening in ("{{ tools }}", "Use {{ tools }}"):
        (tmp_path / "t.jinja").write_text(opening + tiny_llama.TEMPLATE)
        calling = await client.describe("tiny.gguf", Generation(chat_template="t.jinja"))
        digests.add(calling.digest)
    assert (plain.tools, calling.tools, len(digests)) == (False, True, 4)

    with pytest.raises(UsageError, match="not a projector"):
        await client.describe("tiny.gguf", Generation(mmproj="tiny.gguf"))
    with pytest.raises(UsageError, match="that is a projector"):
        await client.describe("mmproj-tiny.gguf", Generation())


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"chat_template": "absent.jinja"}, "there is no file"),
        ({"chat_template": "{{ messages }}"}, "in a file"),
        ({"mmproj": "absent.gguf"}, "mmproj 'absent.gguf'"),
        ({"mmproj": "acme/tiny"}, "not a GGUF file"),
    ],
)
async def test_a_wrong_file_is_named_before_any_download(client, settings, words):
    with pytest.raises(UsageError, match=words):
        await client.describe("acme/tiny", Generation(**settings))
