import io

import pytest
from PIL import Image

from avbench_async.case import image_name
from avbench_async.suites.files import images
from tests.suites.loading import case, load, picture, problem


@pytest.mark.parametrize("kind", ["png", "jpeg", "webp", "gif"])
def test_an_image_is_named_by_its_content_and_real_format(tmp_path, kind):
    (tmp_path / "chart.bmp").write_bytes(content := picture(kind))
    suite = load(tmp_path, {"c.json": [case(image="chart.bmp")]})
    assert (suite.cases[0].image, suite.cases[0].mode) == (image_name(content, kind), "image")
    assert suite.images[suite.cases[0].image].read_bytes() == content


@pytest.mark.parametrize("written", ["assets/a.png", "assets\\a.png", "../assets/a.png"])
def test_an_image_may_be_in_the_folder_above(tmp_path, written):
    (tmp_path / "assets").mkdir()
    (tmp_path / "assets/a.png").write_bytes(picture())
    assert len(load(tmp_path, {"cases/c.json": [case(image=written)]}).images) == 1


def test_one_question_on_two_images_gives_two_lasting_ids(tmp_path):
    for colour in ("red", "blue"):
        (tmp_path / f"{colour}.png").write_bytes(picture(colour=colour))
    both = load(tmp_path, {"q.csv": "content,answer,image\nQ?,1,red.png\nQ?,2,blue.png"})
    alone = load(tmp_path, {"q.csv": "content,answer,image\nQ?,2,blue.png"})
    assert alone.cases[0].id == both.cases[1].id != both.cases[0].id


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "not found"),
        (b"", "not an image"),
        (picture()[:-20], "damaged"),
        (picture("JPEG", (600, 600))[:-2000], "damaged"),
        (picture("BMP"), "Save it as PNG"),
    ],
    ids=["missing", "empty", "cut png", "cut jpeg", "bmp"],
)
def test_an_image_that_no_server_could_read_is_refused(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "chart.png").write_bytes(content)
    message = problem(tmp_path, {"c.json": [case(image="chart.png")]})
    assert "'c1'" in message and "chart.png" in message and cause in message


@pytest.mark.parametrize("limit", ["MOST_IMAGE_BYTES", "MOST_PIXELS"])
def test_an_image_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(images, limit, 10)
    (tmp_path / "a.png").write_bytes(picture())
    assert "Scale it down" in problem(tmp_path, {"c.json": [case(image="a.png")]})


def loaded_picture(folder, image, name, **saving):
    image.save(folder / name, **saving)
    (content,) = load(folder, {"c.json": [case(image=name)]}).images.values()
    return Image.open(io.BytesIO(content) if isinstance(content, bytes) else content)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp"])
def test_a_photo_is_turned_as_its_tag_says(tmp_path, name):
    photo, tags = Image.new("RGB", (64, 32), "white"), Image.Exif()
    photo.paste("black", (0, 0, 32, 32))
    tags[274] = 6  # the left edge is the top
    seen = loaded_picture(tmp_path, photo, name, exif=tags)
    assert (seen.size, seen.getexif().get(274)) == ((32, 64), None)
    assert seen.convert("L").getpixel((16, 8)) < 50 < seen.convert("L").getpixel((16, 56))


@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.webp"])
@pytest.mark.parametrize(("line", "background"), [(0, 255), (255, 105)])
def test_lines_on_a_clear_background_stay_visible(tmp_path, name, line, background):
    chart = Image.new("RGBA", (16, 16))
    chart.paste((line, line, line, 255), (0, 0, 8, 16))
    seen = loaded_picture(tmp_path, chart, name, lossless=True)
    assert [seen.getpixel((x, 0)) for x in (0, 15)] == [(line,) * 3, (background,) * 3]


def test_an_alpha_channel_that_hides_nothing_leaves_the_file_as_it_is(tmp_path):
    assert loaded_picture(tmp_path, Image.new("RGBA", (8, 8), "red"), "a.png").mode == "RGBA"
