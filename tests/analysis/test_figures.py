from xml.etree import ElementTree

import pytest

from laconic.analysis import figures, fonts
from laconic.analysis.sheet import Sheet
from laconic.core.errors import LaconicError
from tests.services import missing

NAN = float("nan")


def draw(name, rows, observers, format, **options):
    return figures.draw(name, rows, dict(zip(observers, observers, strict=True)), [format], **options)[format]


def words(svg):
    return " ".join(ElementTree.fromstring(svg).itertext())


def box(observer, method, median, **fields):
    quantiles = {f"{name}_amount": median for name in ("p5", "q1", "median", "q3", "p95")}
    counts = {"recognised": 3, "attempts": 8, "at_most": False, "measure": "ratio", "unit": "ratio of bytes"}
    return {"reduction": "crop", "observer": observer, "method": method} | quantiles | counts | fields


def test_a_box_plot_carries_its_denominators_and_caveats():
    rows = [box("People", "people", 0.1, at_most=True), box("net.a", "minimal", NAN, recognised=0)]
    text = words(draw("information-without-blank-like", rows, ["People", "net.a"], "svg"))
    for expected in ["3/8", "0/8", "At most", "search knows the answer", "Blank-like results are left out"]:
        assert expected in text
    assert "At most" not in words(draw("information", rows[1:], ["People", "net.a"], "svg"))


def test_text_stays_text():
    names = ["net.a", "net.b", "$x^$ <b>猫"]
    text = words(
        draw("information", [box(name, "matched", 0.1) for name in names], ["People", *names], "svg", narrow=True)
    )
    assert all(name in text for name in names)


def test_long_column_names_leave_the_rows_of_kappa_room():
    network = "mobilenetv3_large_100"
    images = {"reduction": "crop", "maker": network, "method": "confident", "kappa": 0.1}
    rows = [images | {"a": "People", "b": b} for b in ("People", network)]
    svg = ElementTree.fromstring(draw("kappa", rows, ["People", network], "svg"))
    upper, lower = (float(text.get("y")) for text in svg.iterfind(".//{*}text") if "People &" in text.text)
    assert lower - upper > 9  # points, for text of 6.5


def test_the_same_table_gives_the_same_file():
    for format in ("svg", "pdf"):
        first, second = (draw("information", [box("People", "people", 0.1)], ["People"], format) for _ in range(2))
        assert first == second


def test_a_figure_for_print_is_the_pages_own_and_needs_no_font_for_its_svg():
    def for_print(name):
        return figures.draw_for_print(name="information", rows=[box(name, "people", 0.1)], observers={name: name})

    alone = {f"information.{x}": draw("information", [box("A", "people", 0.1)], ["A"], x) for x in ("svg", "pdf")}
    assert for_print("A") == (alone, "")
    files, trouble = for_print("\U00013000\U00030000")
    assert list(files) == ["information.svg"] and trouble.startswith("No information.pdf: No font")


def test_a_figure_keeps_the_spacing_that_it_asks_for():
    sheet = Sheet({"People": "People"}, narrow=False)
    sheet.figure.set_layout_engine("constrained", wspace=0.6)
    left, right = sheet.figure.subplots(1, 2)
    sheet.files(["svg"])
    assert right.get_position().x0 - left.get_position().x1 > 0.25


def test_a_pdf_has_chinese_japanese_and_korean_letters_or_is_refused():
    name = "猫 ねこ 고양이"
    if fonts.fallbacks(frozenset(name)).missing:
        missing("a font for these letters", "apt install fonts-noto-cjk")
    pdf = draw("information", [box(name, "matched", 0.1)], ["People", name], "pdf")
    assert b"CJK" in pdf and b"LastResort" not in pdf
    with pytest.raises(LaconicError, match="No font on this computer"):
        draw("information", [box("\U00013000\U00030000", "matched", 0.1)], ["People", "\U00013000\U00030000"], "pdf")
