import pytest
from playwright.sync_api import expect

from experiments.domain.design.starter import default_classes
from experiments.models import Action, Trial, languages
from tests.factories import make_class_set, make_collection, make_study, make_user

PAUSE_MS = 1300  # after which typing starts afresh


def begin(open_tab, study, **options):
    player = open_tab(study, **options)
    player.page.locator("[name=status][value=playing]").click()
    player.wait()
    return player


def in_language(language, class_set=None, **design):
    return make_study(collection=make_collection(2, class_set or default_classes()), language=language, **design)


def picked(page):
    return page.evaluate("document.querySelector('[name=choice]:checked')?.value")


def test_names_are_typed_with_accents_or_without(open_tab):
    class_set = make_class_set()
    for name, shown in {
        "bear": "Bär",
        "tree": "Baum",
        "potato": "papa",
        "dad": "papá",
        "school": "e\u0301cole",
        "boat": "łódź",
    }.items():
        class_set.classes.create(name=name, position=9, translations={"de": {"name": shown, "hint": ""}})
    page = begin(open_tab, in_language("de", class_set)).page
    # Each is a series of keys as a browser reports them. The times are given, so that a busy machine changes nothing.
    cases = [
        (["b", "ä"], "bear"),
        (["B", "a", "u"], "tree"),
        (["b", "a", "r"], "bear"),
        (["p", "a", "p", "Dead", "á"], "dad"),
        (["b", "a", "e"], "bear"),
        (["p", "a", "p", "a"], "potato"),
        (["p", "a", "p", "a", "\u0301"], "dad"),
        (["Dead", "É"], "school"),
        (["l", "o"], "boat"),
        (["e", "c"], "school"),
        ([{"key": "ł", "ctrlKey": True, "altKey": True, "modifierAltGraph": True}, "ó"], "boat"),
    ]
    for number, (keys, name) in enumerate(cases, 1):
        page.evaluate(
            """([keys, now]) => keys.forEach((key) => {
                const event = new KeyboardEvent("keydown", { bubbles: true, ...(key.key ? key : { key }) });
                document.body.dispatchEvent(Object.defineProperty(event, "timeStamp", { value: now }));
            })""",
            [keys, number * PAUSE_MS],
        )
        assert picked(page) == name, keys
    expect(page.locator("#confirm")).to_contain_text("Bestätigen: łódź")
    expect(page.locator("#typing")).to_be_hidden()


def test_an_input_method_picks_classes_and_its_keys_spend_nothing(open_tab):
    player = begin(open_tab, in_language("zh-hans"))
    page = player.page
    chromium = page.context.new_cdp_session(page)

    def press_within(key):
        chromium.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229})

    def compose(letters, word):
        chromium.send("Input.imeSetComposition", {"text": letters, "selectionStart": 0, "selectionEnd": 0})
        expect(page.locator("#typing")).to_have_css("opacity", "1")
        press_within(" ")
        chromium.send("Input.insertText", {"text": word})
        press_within("Enter")  # as Safari does, after the composition has ended
        return picked(page)

    assert compose("yu", "鱼") == "fish"
    assert compose("xiaogou", "小狗") == "dog"
    assert compose("hu", "虎") == "tiger"
    page.locator("[value=bear]").click()
    assert compose("shizi", "狮子") == "lion"
    chromium.send("Input.insertText", {"text": "？"})
    assert picked(page) == ""
    assert not Action.objects.exists()

    player.enhance()
    player.check_accessibility()
    label = Trial.objects.get().cell.label
    shown = languages.default_classes()[label]["zh-hans"]["name"]
    compose("x", shown)
    player.answer("")
    expect(page.locator("#verdict")).to_contain_text(f"答对了：{shown}")
    assert Trial.objects.get().answer == label
    player.carry_on()
    player.wait()
    assert compose("mao", "猫") == "cat"


@pytest.mark.parametrize("language", languages.SHIPPED)
def test_every_language_fits_a_phone(open_tab, language):
    study = in_language(
        language,
        kind="steered",
        may_shrink=True,
        practice_trials=1,
        time_limit=600,
        reductions=["combined"],
        trials_per_person=2,
    )
    page = begin(open_tab, study, size=(360, 640), has_touch=True, is_mobile=True).page
    expect(page.locator("#clock")).to_be_visible()
    expect(page.locator("#typing")).to_be_hidden()
    page.locator("[value=hippopotamus]").tap()
    assert (
        page.locator("#game, .status, #meter, .classes, .answers label, #game button:visible").evaluate_all(
            """all => all.filter(one => one.scrollWidth > one.clientWidth || one.scrollHeight > one.clientHeight + 1)
                     .map(one => one.textContent)"""
        )
        == []
    )


def test_the_editor_translates_classes(page, live_server, client):
    client.force_login(make_user(admin=True))
    page.context.add_cookies(
        [{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}]
    )
    class_set = make_class_set()
    page.goto(f"{live_server.url}/classes/{class_set.pk}/edit/")
    page.get_by_label("Translate into").select_option("fr")
    page.get_by_label("Name in French").first.fill("lionne")
    page.get_by_role("button", name="Fill in").click()
    page.get_by_role("button", name="Review changes").click()
    expect(page.locator(".changes")).to_contain_text("In French, “wolf” is “loup”.")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved.").wait_for()
    assert [each.shown_name for each in class_set.shown_in("fr")] == ["lionne", "tigre", "loup"]
