"""A real vision model reads a number from a picture."""

from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.real import smolvlm
from tests.real.bench import Target

pytestmark = [pytest.mark.real, pytest.mark.timeout(900)]

OLLAMA_TEMPLATE = (
    "<|im_start|>{{ range .Messages }}User:{{ .Content }}<end_of_utterance>\n{{ end }}Assistant:"
)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The model's file and its projector's, side by side."""
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(
            smolvlm.HUB_NAME, allow_patterns=smolvlm.FILES, ignore_patterns="onnx/*"
        )
    except Exception as error:  # its client has no one class for a refusal or a lost connection
        pytest.skip(f"Hugging Face does not give {smolvlm.HUB_NAME}: {error}")
    if not (Path(folder) / "model.safetensors").exists():
        pytest.skip(f"Hugging Face does not give the weights of {smolvlm.HUB_NAME}")
    out = tmp_path_factory.mktemp("smolvlm")
    model, projector = out / "smolvlm-Q8_0.gguf", out / "mmproj-smolvlm-Q8_0.gguf"
    smolvlm.convert(Path(folder), model, projector)
    return model, projector


def read_number(bench, target, number, picture):
    image = Image.new("RGB", (512, 512), "white")
    font = ImageFont.load_default(size=170)
    ImageDraw.Draw(image).text((256, 256), number, fill="black", font=font, anchor="mm")
    image.save(bench.folder / picture)
    case = {"id": "n", "prompt": "What number is written in the image?", "image": picture}
    bench.write(target, [case | {"reference": number}], max_tokens=16)
    bench.run()
    return bench.results["n"]["answer"]


def test_the_embedded_server_finds_the_projector_and_sees(bench, files, monkeypatch):
    monkeypatch.setenv("AVBENCH_CACHE", str(bench.folder / "cache"))
    target = Target(str(files[0]), {"provider": "local", "concurrency": 1, "threads": 1})
    assert "7351" in read_number(bench, target, "7351", "number.png")


def test_ollama_sees_even_a_webp(bench, files, ollama):
    model, projector = files
    ollama.create_from(
        "seeing",
        f'FROM "{model}"\nFROM "{projector}"\nTEMPLATE """{OLLAMA_TEMPLATE}"""\n'
        "PARAMETER stop <end_of_utterance>\nPARAMETER num_thread 1\n",
    )
    target = Target("seeing", {"provider": "ollama", "base_url": ollama.url, "concurrency": 1})
    assert "2846" in read_number(bench, target, "2846", "number.webp")
